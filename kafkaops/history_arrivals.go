package kafkaops

import (
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// arrivals is the last messages of each type in each lane, in log order.
type arrivals struct {
	request HistoryRequest
	kept    map[arrivalKey][]*decode.Message
	counts  map[string]int
	bytes   int64
}

type arrivalKey struct {
	lane int
	name string
}

// collectArrivals is History from the latest offsets: it reads forward until
// each type has come Max times.
func collectArrivals(r *reading, request HistoryRequest, limit *deadline) (*History, error) {
	run := startRun(r, r.followPlan(0, limit), request.Progress, func() collector[[]arrival] { return &arrivalCollector{asked: request.Filter.Types} })
	defer run.Close()
	seen := arrivals{request: request, kept: map[arrivalKey][]*decode.Message{}, counts: map[string]int{}}
	err := run.each(limit.ctx, func(chunk scan.Chunk[harvest[[]arrival]]) error {
		if chunk.Result.matched == 0 {
			return nil
		}
		seen.add(chunk.Lane, chunk.Result.found)
		if !slices.ContainsFunc(request.Filter.Types, func(name string) bool { return seen.counts[name] < request.Max }) {
			return errSettled
		}
		if request.Watch != nil {
			request.Watch(seen.history(run.coverage()))
		}
		return request.checkMemory(seen.bytes)
	})
	coverage, err := run.conclude(err)
	return seen.history(coverage), err
}

type arrival struct {
	name    string
	message *decode.Message
}

type arrivalCollector struct {
	asked []string
	found []arrival
}

func (c *arrivalCollector) add(view *decode.View) {
	c.found = append(c.found, arrival{string(listedType(view, c.asked)), view.Keep()})
}

func (c *arrivalCollector) finish() (found []arrival) {
	found, c.found = c.found, nil
	return found
}

func (a *arrivals) add(lane int, found []arrival) {
	for _, next := range found {
		key := arrivalKey{lane, next.name}
		a.kept[key] = append(a.kept[key], next.message)
		a.counts[next.name]++
		a.bytes += next.message.Footprint()
		if kept := a.kept[key]; len(kept) > a.request.Max {
			a.bytes -= kept[0].Footprint()
			a.kept[key] = kept[1:]
		}
	}
}

func (a *arrivals) history(coverage Coverage) *History {
	board := newLeaderboard(a.request)
	for key, messages := range a.kept {
		sighter := board.newSighter()
		for _, message := range slices.Backward(messages) {
			if seen, wanted := sighter.see([]byte(key.name), message.Timestamp); wanted {
				sighter.keep(seen, message)
			}
		}
		board.enter(key.lane, sighter.finish())
	}
	return board.history(coverage)
}
