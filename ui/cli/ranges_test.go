package cli_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestATopicsOwnOffsetsBeatThoseForAll(t *testing.T) {
	k := startKafka(t)
	k.produceNumbers(5)
	k.run(0, "search", "one", "three", "--offset", "0:0-1", "--offset", "one:0:3-3", "-o", "raw").printsOnly("3\n")
}

func TestANewGroupCannotAwaitATimeThatHasPassed(t *testing.T) {
	startKafka(t).run(2, "wait", "one", "--group", "g", "--until", "1h").says("has passed")
}

func TestFollowingKeepsToAnOffsetThatIsStillToCome(t *testing.T) {
	for _, command := range []string{"tail -n 2", "history --follow"} {
		k := startKafka(t)
		k.produceValues("early")
		j := k.start(append(strings.Fields(command), "one", "--offset", "0:3", "-o", "raw")...)
		j.stderr.await(t, "following")
		k.produceValues("1", "2", "3", "last")
		j.stdout.await(t, "last")
		j.interrupt()
		j.exits(130).printsOnly("3\nlast\n")
	}
}

func TestFollowingFromTheLatestLeavesNoGap(t *testing.T) {
	k := startKafka(t)
	j := k.start("history", "one", "--from", "latest", "--types", "a", "-n", "1", "--follow")
	j.stderr.await(t, "following")
	k.produceValues(`{"type":"a","n":1}`, `{"type":"a","n":2}`, `{"type":"a","n":3}`)
	j.stdout.await(t, `"n":3`)
	j.interrupt()
	j.exits(130).prints(`"n":1`, `"isHistorical":false`, `"n":2`)
}

func TestATailWhoseLookBackWasCutShortIsIncomplete(t *testing.T) {
	k := startKafka(t)
	k.produceValues(strings.Repeat("x", 2000))
	k.run(1, "tail", "one", "-n", "5", "--max-memory", "1KiB", "--since", "1h", "--until", "0s", "--lateness", "0").says("--max-memory")
}

func TestAWaitSaysWhatATransactionHoldsBack(t *testing.T) {
	t.Parallel()
	k := startKafka(t)
	producer, err := kgo.NewClient(kgo.SeedBrokers(k.fake.ListenAddrs()...), kgo.TransactionalID("open"), kgo.DefaultProduceTopic("one"))
	if err != nil {
		t.Fatal(err)
	}
	defer producer.Close()
	j := k.start("wait", "one", "--timeout", "5s")
	j.stderr.await(t, "waiting")
	if err := errors.Join(producer.BeginTransaction(), producer.ProduceSync(t.Context(), &kgo.Record{}).FirstErr()); err != nil {
		t.Fatal(err)
	}
	j.exits(124).says("A transaction is still open: 1 offsets")
}
