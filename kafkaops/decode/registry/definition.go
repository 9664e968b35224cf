package registry

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"
)

// The formats of schema.
const (
	Avro     = "avro"
	Protobuf = "protobuf"
	JSON     = "json"
)

// maxReferences stops a registry that invents references without end.
const maxReferences = 1000

// Definition is a schema with everything that it refers to.
type Definition struct {
	ID         int // set by BySubject
	Format     string
	Text       string
	References []Reference // direct or not, each after those that it uses
}

// Reference is a schema under the name that another knows it by.
type Reference struct{ Name, Text string }

// Digest is the SHA-256, in hex, of the text followed by each reference's name and text, with a NUL before each.
func (d *Definition) Digest() string {
	hashed := []byte(d.Text)
	for _, reference := range d.References {
		hashed = fmt.Appendf(hashed, "\x00%s\x00%s", reference.Name, reference.Text)
	}
	return fmt.Sprintf("%x", sha256.Sum256(hashed))
}

// ByID fetches the schema with a numeric id.
func (c *Client) ByID(ctx context.Context, id int) (*Definition, error) {
	return c.fetch(ctx, fmt.Sprintf("schema with id %d", id), func(ctx context.Context) (sr.SubjectSchema, error) {
		schema, err := c.api.SchemaByID(ctx, id)
		return sr.SubjectSchema{Schema: schema}, err
	})
}

// ByGUID fetches the schema with a GUID.
func (c *Client) ByGUID(ctx context.Context, guid string) (*Definition, error) {
	return c.fetch(ctx, "schema with GUID "+guid, func(ctx context.Context) (sr.SubjectSchema, error) {
		return c.api.SchemaByGUID(ctx, guid)
	})
}

// BySubject fetches a version of a subject; version 0 is the latest.
func (c *Client) BySubject(ctx context.Context, subject string, version int) (*Definition, error) {
	what := describeVersion(subject, version)
	if version == 0 {
		what, version = fmt.Sprintf("subject %q", subject), -1
	}
	return c.fetch(ctx, what, func(ctx context.Context) (sr.SubjectSchema, error) {
		return c.api.SchemaByVersion(ctx, subject, version)
	})
}

func describeVersion(subject string, version int) string {
	return fmt.Sprintf("version %d of subject %q", version, subject)
}

func (c *Client) fetch(ctx context.Context, what string, get func(context.Context) (sr.SubjectSchema, error)) (*Definition, error) {
	var root sr.SubjectSchema
	err := c.lookUp(ctx, what, func(ctx context.Context) (err error) {
		root, err = get(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	d := &Definition{ID: root.ID, Format: strings.ToLower(root.Type.String()), Text: root.Schema.Schema}
	return d, c.addReferences(ctx, d, root.References, map[sr.SchemaReference]bool{})
}

func (c *Client) addReferences(ctx context.Context, d *Definition, references []sr.SchemaReference, seen map[sr.SchemaReference]bool) error {
	for _, reference := range references {
		if seen[reference] {
			continue
		}
		if seen[reference] = true; len(seen) > maxReferences {
			return fmt.Errorf("the schema has more than %d references", maxReferences)
		}
		var used sr.SubjectSchema
		what := describeVersion(reference.Subject, reference.Version) + ", which the schema refers to"
		err := c.lookUp(ctx, what, func(ctx context.Context) (err error) {
			// Old messages outlive the soft deletion of their schemas.
			used, err = c.api.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), reference.Subject, reference.Version)
			return err
		})
		if err == nil {
			err = c.addReferences(ctx, d, used.References, seen)
		}
		if err != nil {
			return err
		}
		d.References = append(d.References, Reference{reference.Name, used.Schema.Schema})
	}
	return nil
}
