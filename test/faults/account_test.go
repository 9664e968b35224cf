//go:build unix

package faults_test

import (
	"slices"
	"sync"
)

// account is what one reader, or one group's runs, made of a topic.
type account struct {
	mutex   sync.Mutex
	settled map[message]int  // how often each was printed for good
	printed map[message]bool // also by a run that failed, and so may not have committed
	lost    map[message]bool // reported as deleted; these have no keys
	repeats int
}

func newAccount() *account {
	return &account{settled: map[message]int{}, printed: map[message]bool{}, lost: map[message]bool{}}
}

func (a *account) add(p *process, forGood bool) *account {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, m := range p.messages() {
		if a.printed[m] {
			a.repeats++
		}
		if a.printed[m] = true; forGood {
			a.settled[m]++
		}
	}
	for _, place := range p.reportedLost() {
		a.lost[place] = true
	}
	return a
}

// missing lists those of the messages that were neither printed nor reported lost.
func (a *account) missing(messages []message) []message {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(messages), func(m message) bool {
		return a.printed[m] || a.lost[message{Partition: m.Partition, Offset: m.Offset}]
	})
}

// audit fails for a message that is missing or repeated, or was called lost and never trimmed.
func (a *account) audit(topic *ledger, expected []message, fail func(string, ...any)) {
	complain := func(what string, messages []message) {
		if len(messages) > 0 {
			fail("%d messages %s, among them %+v", len(messages), what, messages[:min(len(messages), 5)])
		}
	}
	var repeated, slandered []message
	for m, times := range a.settled {
		if times > 1 {
			repeated = append(repeated, m)
		}
	}
	for place := range a.lost {
		if !topic.mayBeTrimmed(place) {
			slandered = append(slandered, place)
		}
	}
	complain("were missed", a.missing(expected))
	complain("were repeated", repeated)
	complain("were reported deleted, and were not", slandered)
}

// close audits a finished reader, which can have printed only what was acknowledged.
func (a *account) close(r *trial, name string, topic *ledger, expected []message) {
	a.audit(topic, expected, func(format string, args ...any) { r.Errorf(name+": "+format, args...) })
	if known := len(expected) - len(slices.DeleteFunc(slices.Clone(expected), func(m message) bool { return a.printed[m] })); known != len(a.printed) {
		r.Errorf("%s printed %d messages that it should not have", name, len(a.printed)-known)
	}
	r.count(name+": messages printed", len(a.printed))
	r.count(name+": messages printed again", a.repeats)
	r.count(name+": offsets reported trimmed", len(a.lost))
}
