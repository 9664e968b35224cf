package kafkaops

import (
	"context"
	"errors"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// SchemaIDs says what to do with the schema ids of records from another cluster.
type SchemaIDs string

// The zero value verifies.
const (
	VerifySchemaIDs SchemaIDs = "verify" // refuse an id that means another schema here
	KeepSchemaIDs   SchemaIDs = "keep"   // send the bytes as they are
	MapSchemaIDs    SchemaIDs = "map"    // replace it with the id of the same schema here
)

// schemaGuard keeps a replay from writing ids that its readers would take for other schemas.
type schemaGuard struct {
	mode           SchemaIDs
	cluster, topic string
	registry       *decode.Registry
	matches        map[foreignSchema]decode.SchemaRef
}

type foreignSchema struct {
	ref    decode.SchemaRef
	digest string
}

func (c *Cluster) newSchemaGuard(r *SendRequest) *schemaGuard {
	return &schemaGuard{mode: r.SchemaIDs, cluster: c.client.ClusterID(), topic: r.Topic, registry: c.registry, matches: map[foreignSchema]decode.SchemaRef{}}
}

// admit checks a record, and rewrites its ids if asked to.
func (g *schemaGuard) admit(ctx context.Context, o *Outgoing) error {
	from := o.Origin
	if from == nil || g.mode == KeepSchemaIDs || g.mode != MapSchemaIDs && from.Cluster == g.cluster && g.cluster != "" {
		return nil
	}
	// The dump had a registry, which found that this long or UUID only starts like a frame.
	plainKey := from.KeySchema == "" && from.ValueSchema != "" && decode.MayBePlainKey(o.Record.Key)
	if ref, framed := decode.Framing(&o.Record, true); framed && !plainKey {
		if err := g.admitPart(ctx, o, true, foreignSchema{ref, from.KeySchema}); err != nil {
			return fmt.Errorf("the key names schema %v of another cluster, but %w", ref, err)
		}
	}
	if ref, framed := decode.Framing(&o.Record, false); framed {
		if err := g.admitPart(ctx, o, false, foreignSchema{ref, from.ValueSchema}); err != nil {
			return fmt.Errorf("the value names schema %v of another cluster, but %w", ref, err)
		}
	}
	return nil
}

func (g *schemaGuard) admitPart(ctx context.Context, o *Outgoing, key bool, schema foreignSchema) (err error) {
	match, known := g.matches[schema]
	if !known {
		if match, err = g.find(ctx, schema); err != nil {
			return fmt.Errorf("%w; --schema-ids keep sends the bytes unchecked", err)
		}
		g.matches[schema] = match
	}
	if match != schema.ref {
		decode.Reframe(&o.Record, key, match.ID)
	}
	return nil
}

func (g *schemaGuard) find(ctx context.Context, schema foreignSchema) (none decode.SchemaRef, _ error) {
	switch {
	case schema.digest == "":
		return none, errors.New("the dump does not say which schema that is: make it again with --registry")
	case g.registry == nil:
		return none, errors.New("there is no registry to check it against: set --registry")
	}
	digest, err := g.registry.Digest(ctx, schema.ref)
	switch {
	case digest == schema.digest:
		return schema.ref, nil
	case err != nil && !decode.IsNotFound(err):
		return none, err
	case g.mode == MapSchemaIDs:
		return g.registry.Find(ctx, schema.digest, g.topic)
	case err != nil:
		return none, errors.New("this registry has no such id: --schema-ids map uses its id for the same schema")
	}
	return none, errors.New("in this registry that is a different schema: --schema-ids map uses its id for the same schema")
}
