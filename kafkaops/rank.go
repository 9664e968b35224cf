package kafkaops

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// rank is a message's place in "newest first".
//
// The rule is a merge: inside a partition the log decides, and between the
// fronts of partitions the timestamp does. That is the same as sorting by the
// lowest timestamp among a message and the matches above it in its partition,
// so messages can be ranked in whatever order partitions are read.
type rank struct {
	time   int64 // that lowest timestamp
	lane   int   // lanes are in topic and partition order
	offset int64
}

// compare is negative when r is the newer.
func (r rank) compare(other rank) int {
	if r.time != other.time {
		return cmp.Compare(other.time, r.time)
	}
	return cmp.Or(cmp.Compare(r.lane, other.lane), cmp.Compare(other.offset, r.offset))
}

// unreadRank is the best that a lane's unread messages can rank, if none has a time above ceiling.
func unreadRank(lane int, ceiling int64) rank { return rank{time: ceiling, lane: lane, offset: -1} }

type ranked struct {
	rank
	message *decode.Message
}

// OldestFirst returns messages in the reverse of the newest-first rule, so each
// partition's are in log order, whatever order they are given in.
func OldestFirst(messages []*decode.Message) []*decode.Message {
	ordered := slices.SortedFunc(slices.Values(messages), func(a, b *decode.Message) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition), cmp.Compare(b.Offset, a.Offset))
	})
	all := make([]ranked, len(ordered))
	for i, m := range ordered {
		all[i] = ranked{rank{m.Timestamp, i, m.Offset}, m}
		if above := all[max(i-1, 0)]; above.message.Partition == m.Partition && above.message.Topic == m.Topic {
			all[i].lane, all[i].time = above.lane, min(m.Timestamp, above.time)
		}
	}
	slices.SortFunc(all, func(a, b ranked) int { return b.compare(a.rank) })
	for i, item := range all {
		ordered[i] = item.message
	}
	return ordered
}

// rankHeap keeps its oldest element first, or with newestFirst, its newest.
type rankHeap struct {
	items       []ranked
	newestFirst bool
}

func (h *rankHeap) Len() int      { return len(h.items) }
func (h *rankHeap) Swap(i, j int) { h.items[i], h.items[j] = h.items[j], h.items[i] }
func (h *rankHeap) Less(i, j int) bool {
	return h.items[i].compare(h.items[j].rank) < 0 == h.newestFirst
}

// Push and Pop only complete heap.Interface: add and dropFirst avoid their allocations.
func (h *rankHeap) Push(item any) { h.items = append(h.items, item.(ranked)) }
func (h *rankHeap) Pop() any {
	h.items = h.items[:len(h.items)-1]
	return nil
}

func (h *rankHeap) add(item ranked) {
	h.items = append(h.items, item)
	heap.Fix(h, len(h.items)-1)
}

func (h *rankHeap) replaceFirst(item ranked) {
	h.items[0] = item
	heap.Fix(h, 0)
}

func (h *rankHeap) dropFirst() { heap.Pop(h) }
