package kafkaops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/segmentio/kafka-go/compress"

	"github.com/ktrawl/ktrawl/kafkaops/produce"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// DefaultPatience outlasts the election of a new leader.
const DefaultPatience = 30 * time.Second

// Outgoing is one record to send. Its bytes may be reused once it was yielded.
type Outgoing struct {
	Record record.Record
	// Line is its place in the input. It must ascend; 0 means the next.
	Line int
	// Replayed says that Record was read from a topic, and has its place and timestamp there.
	Replayed bool
	// Origin is set for a record that may come from another cluster.
	Origin *Origin
}

// Origin is what a dump knows of a record's source.
type Origin struct{ Cluster, KeySchema, ValueSchema string }

// SendRequest asks for records to be written to a topic that exists.
type SendRequest struct {
	Topic string
	// Records runs on a goroutine of its own. An error from it ends the input.
	Records iter.Seq2[Outgoing, error]
	// CheckFirst reads Records twice, and sends nothing unless all are good.
	CheckFirst bool
	DryRun     bool

	Partition   *int32
	Partitioner string // for keys; by default the profile's, or else murmur2
	Compression string // none, gzip, snappy, lz4 or zstd

	// Subject and KeySubject encode JSON values and keys with a registry schema.
	Subject, KeySubject string
	Version             int    // of Subject; 0 is the latest
	Message             string // of Subject: a Protobuf message, or a record of an Avro union

	// These apply to replayed records.
	KeepPartitions, KeepTimestamps bool
	AnyOrder                       bool // allow a partition's records to come out of log order
	SchemaIDs                      SchemaIDs

	Patience time.Duration // how long to retry while nothing gets through
	Progress func(SendResult)
}

// SendResult says which lines were written, which were not, and which may have been.
type SendResult struct {
	produce.Result
	// Checked counts the good records that CheckFirst or DryRun read.
	Checked int64
	Elapsed time.Duration
}

// Send writes records, each once and each key's in order, and waits for all
// replicas. It never creates a topic or registers a schema. Once it has begun
// to read Records, it returns a result with any error.
func (c *Cluster) Send(ctx context.Context, r SendRequest) (*SendResult, error) {
	if c.ReadOnly() {
		return nil, ErrReadOnly
	}
	started := time.Now()
	plan, err := c.planSend(ctx, r)
	if err != nil {
		return nil, err
	}
	result := &SendResult{}
	defer func() { result.Notes, result.Elapsed = append(result.Notes, plan.notes()...), time.Since(started) }()
	report := func(so SendResult) {
		if so.Elapsed = time.Since(started); r.Progress != nil {
			r.Progress(so)
		}
	}
	if r.CheckFirst || r.DryRun {
		checked, err := produce.Count(ctx, plan.input(ctx), func(records, _ int64) { report(SendResult{Checked: records}) })
		if result.Checked = checked.Sent; err != nil || r.DryRun {
			result.NotWritten = produce.Lines{{From: 1, To: produce.End}}
			return result, err
		}
	}
	result.Result, err = produce.Run(ctx, c.client, produce.Options{
		Topic: r.Topic, MaxBatchBytes: plan.rules.MaxBatchBytes, Compression: plan.compression, Patience: cmp.Or(r.Patience, DefaultPatience),
		Progress: func(records, bytes int64) {
			report(SendResult{Result: produce.Result{Sent: records, Bytes: bytes}, Checked: result.Checked})
		},
	}, plan.input(ctx))
	return result, err
}

// check finds the mistakes that need no cluster to see.
func (r *SendRequest) check(hasRegistry bool) (compression compress.Compression, err error) {
	switch {
	case r.Topic == "" || isGlob(r.Topic):
		err = fmt.Errorf("%q is not the name of one topic", r.Topic)
	case r.Records == nil:
		err = errors.New("there is no input")
	case r.Partitioner != "" && partitioners(r.Partitioner) == nil:
		err = fmt.Errorf("--partitioner is murmur2, crc32 or fnv1a, not %q", r.Partitioner)
	case r.Subject == "" && (r.Version != 0 || r.Message != ""):
		err = errors.New("--subject-version and --message need --subject")
	case !hasRegistry && (r.Subject != "" || r.KeySubject != "" || r.SchemaIDs == MapSchemaIDs):
		err = errors.New("this needs a schema registry: set --registry")
	case r.Compression != "":
		err = compression.UnmarshalText([]byte(r.Compression))
	}
	if err != nil {
		return compression, &RequestError{err}
	}
	return compression, nil
}
