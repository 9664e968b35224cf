package registry

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Search returns the ids of the schemas with a digest in the first subject that has
// any. Subjects that start with prefix come first.
func (c *Client) Search(ctx context.Context, prefix, digest string) ([]int, error) {
	subjects, err := c.subjects(ctx)
	if err != nil {
		return nil, err
	}
	for _, preferred := range []bool{true, false} {
		for _, subject := range subjects {
			if strings.HasPrefix(strings.TrimPrefix(subject, contextOf(subject)), prefix) != preferred {
				continue
			}
			if ids, err := c.searchSubject(ctx, subject, digest); err != nil || len(ids) > 0 {
				return ids, err
			}
		}
	}
	return nil, nil
}

func (c *Client) searchSubject(ctx context.Context, subject, digest string) (ids []int, _ error) {
	for version := latest; version != 0; version-- {
		found, err := c.lookUp(ctx, describeVersion(subject, version), versionPath(subject, version))
		var definition *Definition
		if err == nil {
			definition, err = c.define(ctx, found)
		}
		// The list has the subjects of every context, and each context has its own ids.
		if err == nil && contextOf(subject) != "" && definition.Digest() == digest {
			definition, err = c.ByID(ctx, found.ID)
		}
		_, deleted := errors.AsType[*NotFoundError](err)
		if down, is := errors.AsType[*UnavailableError](err); err != nil && !deleted && (!is || !down.Forbidden) {
			return nil, err
		}
		if err == nil && definition.Digest() == digest && !slices.Contains(ids, found.ID) {
			ids = append(ids, found.ID)
		}
		if version == latest {
			version = max(found.Version, 1)
		}
	}
	return ids, nil
}
