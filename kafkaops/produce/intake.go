package produce

import (
	"sync"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// intake is the round that the input is filling while another is being sent.
type intake struct {
	batchBytes int // 0 only counts the records
	// changed has a value once the round has begun or filled, or the input has ended.
	changed chan struct{}

	mutex   sync.Mutex
	room    sync.Cond
	open    *round
	ended   bool
	err     error // why the input ended early
	stopped bool
}

func newIntake(batchBytes int) *intake {
	in := &intake{batchBytes: batchBytes, changed: make(chan struct{}, 1), open: newRound()}
	in.room.L = &in.mutex
	return in
}

// fill reads the whole input, or until the intake is stopped.
func (in *intake) fill(input Input) {
	err := input(in.add)
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.ended, in.err = true, err
	in.signal()
}

func (in *intake) add(line int, message *record.Record) bool {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for in.open.full() && !in.stopped {
		in.room.Wait()
	}
	if in.stopped {
		return false
	}
	if r := in.open; in.batchBytes > 0 {
		r.add(line, message, in.batchBytes)
	} else {
		r.count(line, message)
	}
	if in.open.records == 1 || in.open.full() {
		in.signal()
	}
	return true
}

func (in *intake) signal() {
	select {
	case in.changed <- struct{}{}:
	default:
	}
}

type intakeState struct {
	records     int
	full, ended bool
	err         error
}

func (in *intake) state() intakeState {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return intakeState{in.open.records, in.open.full(), in.ended, in.err}
}

// swap takes the open round in exchange for an empty one.
func (in *intake) swap(empty *round) *round {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	taken := in.open
	in.open = empty
	in.room.Signal()
	return taken
}

func (in *intake) stop() {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.stopped = true
	in.room.Signal()
}
