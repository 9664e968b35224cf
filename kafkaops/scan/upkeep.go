package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

const (
	// refreshEvery is how often an endless scan looks for new partitions and recreated topics.
	refreshEvery = 10 * time.Second
	// refreshLimit is how long one broker has to answer before another is asked.
	refreshLimit = 5 * time.Second
)

// upkeep keeps the scan's picture of the cluster fresh.
type upkeep struct {
	topics          map[string]broker.Topic
	deleted         map[[16]byte]bool // topic ids that a broker which is behind may still give
	refreshWanted   bool
	refreshing      bool
	refreshed       time.Time
	failedRefreshes int  // in a row
	doubtful        bool // the last answer did not help
}

func newUpkeep(topics []broker.Topic) upkeep {
	u := upkeep{topics: map[string]broker.Topic{}, deleted: map[[16]byte]bool{}, refreshed: time.Now()}
	for _, topic := range topics {
		u.topics[topic.Name] = topic
	}
	return u
}

// keepUp starts a refresh if one is due. It returns wake, or the time of the next one if sooner.
func (s *Scanner[T]) keepUp(wake time.Time) time.Time {
	if s.refreshing {
		return wake
	}
	due := s.refreshed.Add(refreshEvery)
	switch {
	case s.failedRefreshes > 0:
		due = s.refreshed.Add(broker.Backoff(s.failedRefreshes) / 2)
	case s.refreshWanted:
		due = s.refreshed.Add(hastyPause)
	case len(s.topics) == 0:
		return wake
	}
	if time.Now().Before(due) {
		return units.Earlier(wake, due)
	}
	s.startRefresh()
	return wake
}

func (s *Scanner[T]) startRefresh() {
	// A routine refresh asks around: a leader cut off from its cluster goes on saying that it leads.
	refresh, elsewhere := s.client.Refresh, s.doubtful || !s.refreshWanted
	if elsewhere {
		refresh = s.client.SecondOpinion
	}
	s.refreshing, s.refreshWanted, s.doubtful = true, false, false
	var all, lost []broker.Partition
	var lostLanes []*lane
	for _, l := range s.lanes {
		if all = append(all, l.Partition); l.outOfRange && !l.Done {
			lost, lostLanes = append(lost, l.Partition), append(lostLanes, l)
		}
	}
	limit := refreshLimit * time.Duration(1+s.failedRefreshes) // a slow link gets through in the end
	s.inBackground(func() func() {
		ctx, cancel := context.WithTimeout(s.ctx, limit)
		defer cancel()
		topics, err := refresh(ctx, broker.TopicsOf(all))
		var bounds []broker.Bounds
		if err == nil && len(lost) > 0 {
			bounds = s.client.Bounds(ctx, lost)
		}
		return func() {
			s.judgeRefresh(err, elsewhere)
			s.applyRefresh(topics, lostLanes, bounds)
		}
	})
}

func (s *Scanner[T]) judgeRefresh(err error, elsewhere bool) {
	s.refreshing, s.refreshed, s.due = false, time.Now(), true
	switch {
	case err == nil:
		s.failedRefreshes = 0
		s.leaveFormerLeaders()
	case broker.Retriable(err), errors.Is(err, context.DeadlineExceeded):
		s.failedRefreshes, s.doubtful = s.failedRefreshes+1, true
	case elsewhere: // the scan may not need that broker at all
		s.refreshWanted, s.doubtful = true, false
	default:
		s.fatal = err
	}
}

func (s *Scanner[T]) applyRefresh(topics []broker.Topic, lost []*lane, bounds []broker.Bounds) {
	noted := len(s.notes)
	for _, topic := range topics {
		if known, followed := s.topics[topic.Name]; followed && topic.Err == nil && !s.deleted[topic.ID] {
			s.trackTopic(known, topic)
		}
	}
	for i, l := range lost {
		switch {
		case !l.outOfRange || bounds == nil || bounds[i].Err != nil:
		case l.Err != nil:
			l.place(bounds[i])
		default:
			s.reposition(l, bounds[i])
		}
		l.outOfRange = l.Err != nil
	}
	if len(s.notes) > noted {
		s.endRound(func() {})
	}
}

// leaveFormerLeaders ends the fetches of partitions that have moved: a host that died would never end them.
func (s *Scanner[T]) leaveFormerLeaders() {
	for _, l := range s.lanes {
		if now := s.client.Leader(l.Partition); l.busy && now != l.askedOf && now != broker.NoLeader {
			s.leaders[l.askedOf].interrupt()
		}
	}
}

func (s *Scanner[T]) trackTopic(known, now broker.Topic) {
	s.topics[now.Name] = now
	if none := [16]byte{}; known.ID != now.ID && known.ID != none && now.ID != none {
		s.deleted[known.ID] = true
		s.notef("%s was deleted and created again: reading it from its new beginning.", now.Name)
		for _, l := range s.lanes {
			if l.Topic == now.Name && int(l.ID) >= now.Partitions {
				s.finish(l)
			} else if l.Topic == now.Name && l.endless() {
				l.restartAt(0)
			}
		}
	}
	for id := known.Partitions; s.plan.Discover && id < now.Partitions; id++ {
		added := broker.Partition{Topic: now.Name, ID: int32(id)}
		if !slices.ContainsFunc(s.lanes, func(l *lane) bool { return l.Partition == added && !l.Done }) {
			s.addLane(Range{Bounds: broker.Bounds{Partition: added}, To: Endless})
		}
	}
}

func (l *lane) restartAt(offset int64) {
	l.low, l.skipBelow, l.outOfRange, l.Err = offset, 0, false, nil
}

// place starts a lane whose bounds were not known when the scan began.
func (l *lane) place(log broker.Bounds) {
	l.Bounds, l.From = log, l.Late(log)
	l.Position, l.low, l.skipBelow = l.From, min(l.From, log.End), l.From
}

// reposition moves a lane whose next offset is no longer in the log.
func (s *Scanner[T]) reposition(l *lane, log broker.Bounds) {
	where := fmt.Sprintf("%s partition %d", l.Topic, l.ID)
	switch {
	case l.low < log.Start:
		s.notef("Offsets %d to %d of %s were deleted before they could be read.", l.low, min(log.Start, l.high)-1, where)
		if l.window = (window{}); !s.plan.Backward {
			s.enqueue(l, nil, l.low, min(log.Start, l.high))
		}
		l.low = min(log.Start, l.high)
		s.finishIfRead(l)
	case !l.endless() || l.low <= log.End:
		// The retry finds it back in range, or runs out of patience.
	case s.topics[l.Topic].ID != [16]byte{}:
		s.notef("%s was cut back from offset %d to %d: reading on from there.", where, l.low, log.End)
		l.restartAt(log.End)
	default:
		s.notef("%s was recreated or cut back from offset %d: reading it from its beginning.", where, l.low)
		l.restartAt(log.Start)
	}
}

func (s *Scanner[T]) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}
