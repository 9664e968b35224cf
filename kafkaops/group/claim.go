package group

import (
	"context"
	"fmt"
)

// ForeignError is the refusal to use another application's group.
type ForeignError struct {
	Group string
	// Topic is one on which it committed, or empty if it has live members.
	Topic string
}

func (e *ForeignError) Error() string {
	if e.Topic == "" {
		return fmt.Sprintf("group %q belongs to another application, which is running. Use a group of your own, "+
			"or --no-commit to read from its offsets without moving them. --take-over works only once it has no members.", e.Group)
	}
	return fmt.Sprintf("group %q belongs to another application: it has offsets on %s that ktrawl did not commit. Use a group of your own, "+
		"--no-commit to read from its offsets without moving them, or --take-over to move them.", e.Group, e.Topic)
}

// Claim checks that the group is new or ktrawl's, and returns its offsets.
// With takeOver it adopts another application's, if that has no members.
func (g *Group) Claim(ctx context.Context, takeOver bool) (Offsets, error) {
	description, err := g.Describe(ctx)
	if err != nil {
		return nil, err
	}
	if description.Protocol == shareProtocol {
		return nil, fmt.Errorf("group %q belongs to another application: it is a share group, so use a group of your own", g.name)
	}
	g.members = description.Members
	// A rebalancing group hides its protocol. If it is foreign, the coordinator
	// turns away our join and our commits without disturbing it.
	if description.Members > 0 && description.Protocol != mark && description.Protocol != "" {
		return nil, &ForeignError{Group: g.name}
	}
	offsets, foreignTopic, err := g.fetchOffsets(ctx)
	switch {
	case err != nil || foreignTopic == "":
		return offsets, err
	case description.Members > 0:
		return nil, &ForeignError{Group: g.name}
	case !takeOver:
		return nil, &ForeignError{Group: g.name, Topic: foreignTopic}
	}
	return offsets, g.Commit(ctx, offsets) // the same offsets, now marked as ours
}

// CheckEmpty fails if Claim found members.
func (g *Group) CheckEmpty() error {
	if g.members > 0 {
		return fmt.Errorf("cannot use group %q as a bookmark: %w", g.name, ErrHasMembers)
	}
	return nil
}
