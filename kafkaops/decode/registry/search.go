package registry

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"
)

// Search returns the ids of the schemas with a digest in the first subject that has
// any. Subjects that start with prefix come first.
func (c *Client) Search(ctx context.Context, prefix, digest string) ([]int, error) {
	var subjects []string
	err := c.retry(ctx, "subjects", func(ctx context.Context) (err error) {
		subjects, err = c.api.Subjects(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, preferred := range []bool{true, false} {
		for _, subject := range subjects {
			if strings.HasPrefix(subject, prefix) != preferred {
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
	const latest = -1
	for version := latest; version != 0; version-- {
		var found sr.SubjectSchema
		err := c.lookUp(ctx, describeVersion(subject, version), func(ctx context.Context) (err error) {
			found, err = c.api.SchemaByVersion(ctx, subject, version)
			return err
		})
		definition := &Definition{Text: found.Schema.Schema}
		if err == nil {
			err = c.addReferences(ctx, definition, found.References, map[sr.SchemaReference]bool{})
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
