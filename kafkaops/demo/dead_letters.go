package demo

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
)

func deadLetterTopic() topic {
	types := map[string]maker{}
	for name, original := range orderTopic().types {
		types[name] = func(w *world) *kgo.Record { return w.deadLetter(original(w), w.someFailure()) }
	}
	types[untyped] = (*world).malformedDeadLetter
	return topic{DeadLetters, 1, types}
}

type failure struct{ class, message, retries string }

func (w *world) someFailure() failure {
	failures := [...]failure{
		{"TimeoutException", "tax service did not answer within 2000 ms", "3"},
		{"CustomerNotFoundException", "the customer is not in the warehouse's copy yet", "5"},
		{"DeadlockException", "deadlock detected while updating daily_totals", "2"},
	}
	return failures[w.skewed(len(failures))]
}

// deadLetter keeps the original's key, value and headers, so it can be replayed.
func (w *world) deadLetter(original *kgo.Record, cause failure) *kgo.Record {
	letter := w.record(DeadLetters, string(original.Key), original.Value)
	letter.Headers = slices.Clone(original.Headers)
	return withHeaders(letter, "error.class", cause.class, "error.message", cause.message, "retry", cause.retries,
		"original.topic", Orders, "original.group", HealthyGroup)
}

func (w *world) malformedDeadLetter() *kgo.Record {
	return w.deadLetter(w.malformedOrder(), failure{"SerializationException", "Unknown magic byte!", "0"})
}
