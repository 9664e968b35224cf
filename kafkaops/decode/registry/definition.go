package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strconv"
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

// latest stands for a subject's newest version.
const latest = -1

// Definition is a schema with everything that it refers to.
type Definition struct {
	ID         int // set by BySubject
	Format     string
	Text       string
	References []Reference // direct or not, each after those that it uses
	Encrypts   bool        // a rule has producers encrypt fields or whole messages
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
	return c.fetch(ctx, fmt.Sprintf("schema with id %d", id), "/schemas/ids/"+strconv.Itoa(id))
}

// ByGUID fetches the schema with a GUID.
func (c *Client) ByGUID(ctx context.Context, guid string) (*Definition, error) {
	return c.fetch(ctx, "schema with GUID "+guid, "/schemas/guids/"+url.PathEscape(guid))
}

// BySubject fetches a version of a subject; version 0 is the latest.
func (c *Client) BySubject(ctx context.Context, subject string, version int) (*Definition, error) {
	what := describeVersion(subject, version)
	if version == 0 {
		what, version = fmt.Sprintf("subject %q", subject), latest
	}
	return c.fetch(ctx, what, versionPath(subject, version))
}

func describeVersion(subject string, version int) string {
	return fmt.Sprintf("version %d of subject %q", version, subject)
}

func versionPath(subject string, version int) string {
	path := "/subjects/" + url.PathEscape(subject) + "/versions/"
	if version == latest {
		return path + "latest"
	}
	return path + strconv.Itoa(version)
}

func (c *Client) fetch(ctx context.Context, what, path string) (*Definition, error) {
	root, err := c.lookUp(ctx, what, path)
	if err != nil {
		return nil, err
	}
	return c.define(ctx, root)
}

func (c *Client) define(ctx context.Context, root reply) (*Definition, error) {
	d := &Definition{ID: root.ID, Format: cmp.Or(strings.ToLower(root.Type), Avro), Text: *root.Schema, Encrypts: root.encrypts()}
	return d, c.addReferences(ctx, d, root, map[string]bool{})
}

// addReferences follows Confluent's serializers: of two references with one name,
// the first counts, and a plain subject is in the context of the one that uses it.
func (c *Client) addReferences(ctx context.Context, d *Definition, user reply, seen map[string]bool) error {
	for _, reference := range user.References {
		if seen[reference.Name] {
			continue
		}
		if seen[reference.Name] = true; len(seen) > maxReferences {
			return fmt.Errorf("the schema has more than %d references", maxReferences)
		}
		subject := reference.Subject
		if contextOf(subject) == "" {
			subject = contextOf(user.Subject) + subject
		}
		what := describeVersion(subject, reference.Version) + ", which the schema refers to"
		// Old messages outlive the soft deletion of their schemas.
		used, err := c.lookUp(sr.WithParams(ctx, sr.ShowDeleted), what, versionPath(subject, reference.Version))
		if err == nil {
			err = c.addReferences(ctx, d, used, seen)
		}
		if err != nil {
			return err
		}
		d.References = append(d.References, Reference{reference.Name, *used.Schema})
	}
	return nil
}

// contextOf returns the ":.name:" in front of a subject, if it has one.
func contextOf(subject string) string {
	end := strings.IndexByte(strings.TrimPrefix(subject, ":"), ':')
	if !strings.HasPrefix(subject, ":.") || end < 0 {
		return ""
	}
	return subject[:end+2]
}
