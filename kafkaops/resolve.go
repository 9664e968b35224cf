package kafkaops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// UnknownTopicError is a name or glob that no topic has.
type UnknownTopicError struct {
	Name    string
	Closest []string
}

func (e *UnknownTopicError) Error() string {
	switch {
	case isGlob(e.Name):
		return fmt.Sprintf("no topic matches %q. `ktrawl topics` lists them.", e.Name)
	case len(e.Closest) == 0:
		return fmt.Sprintf("there is no topic %q. `ktrawl topics` lists them.", e.Name)
	}
	return fmt.Sprintf("there is no topic %q. Did you mean %s?", e.Name, strings.Join(e.Closest, " or "))
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// resolve turns names and globs into topics, sorted by name.
func (c *Cluster) resolve(ctx context.Context, patterns []string) ([]broker.Topic, error) {
	asked := slices.Compact(slices.Sorted(slices.Values(patterns)))
	if slices.ContainsFunc(patterns, isGlob) {
		asked = nil
	}
	listed, err := c.client.Topics(ctx, asked)
	if err != nil {
		return nil, err
	}
	var found []broker.Topic
	for _, pattern := range patterns {
		before := len(found)
		for _, topic := range listed {
			hidden := topic.Internal && !strings.HasPrefix(pattern, "_")
			if hidden || !matches(pattern, topic.Name) || absent(topic) {
				continue
			}
			if refusal, ok := errors.AsType[*kerr.Error](topic.Err); ok && topic.Partitions == 0 {
				return nil, fmt.Errorf("topic %s: %w", topic.Name, broker.Refusal(topic.Name, refusal.Code))
			}
			found = append(found, topic)
		}
		if len(found) == before {
			return nil, &UnknownTopicError{pattern, c.closestTopics(ctx, pattern)}
		}
	}
	slices.SortFunc(found, func(a, b broker.Topic) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(found), nil
}

func absent(topic broker.Topic) bool {
	return errors.Is(topic.Err, kerr.UnknownTopicOrPartition) || errors.Is(topic.Err, kerr.InvalidTopicException)
}

func (c *Cluster) closestTopics(ctx context.Context, name string) []string {
	topics, _ := c.client.Refresh(ctx, nil) // without a list there are just no suggestions
	var names []string
	for _, topic := range topics {
		if !topic.Internal {
			names = append(names, topic.Name)
		}
	}
	return closest(name, names)
}

// closest finds up to three names that a mistyped one may have meant.
func closest(mistyped string, names []string) []string {
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		typed, candidate := strings.ToLower(mistyped), strings.ToLower(name)
		distance := levenshtein.ComputeDistance(typed, candidate)
		if distance <= max(2, len(typed)/3) || len(typed) > 2 && strings.Contains(candidate, typed) {
			near, distances[name] = append(near, name), distance
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(len(near), 3)]
}

func partitionsOf(topics []broker.Topic) []broker.Partition {
	var partitions []broker.Partition
	for _, topic := range topics {
		for id := range int32(topic.Partitions) {
			partitions = append(partitions, broker.Partition{Topic: topic.Name, ID: id})
		}
	}
	return partitions
}
