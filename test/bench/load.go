package main

import (
	"errors"
	"fmt"
	"log"
	"runtime"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sr"
	"golang.org/x/sync/errgroup"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/test/storedlog"
)

const avroSchema = `{"type":"record","name":%q,"fields":[{"name":"seq","type":"long"},{"name":"id","type":"string"},
{"name":"device","type":{"type":"record","name":"Device","fields":[{"name":"name","type":"string"},{"name":"site","type":"string"},{"name":"firmware","type":"string"}]}},
{"name":"reading","type":{"type":"record","name":"Reading","fields":[{"name":"value","type":"double"},{"name":"unit","type":"string"}]}},
{"name":"battery","type":"int"},{"name":"ok","type":"boolean"},{"name":"note","type":["null","string"]}]}`

const protobufSchema = `syntax = "proto3";
message %s { int64 seq = 1; string id = 2; Device device = 3; Reading reading = 4; int32 battery = 5; bool ok = 6; string note = 7; }
message Device { string name = 1; string site = 2; string firmware = 3; }
message Reading { double value = 1; string unit = 2; }`

// encoders registers a schema for each type, named after it.
func (b *bench) encoders(format string) (map[string]*decode.Encoder, error) {
	registry, err := decode.NewRegistry(decode.RegistryConfig{URL: b.registry.URL()})
	if format == "" || err != nil {
		return nil, err
	}
	encoders := map[string]*decode.Encoder{}
	for i, name := range append([]string{rareType}, commonTypes...) {
		id, schema := 100+i, sr.Schema{Schema: fmt.Sprintf(avroSchema, name)}
		if format == "protobuf" {
			id, schema = 200+i, sr.Schema{Schema: fmt.Sprintf(protobufSchema, name), Type: sr.TypeProtobuf}
		}
		b.registry.SeedSchema(format+name, 1, id, schema)
		if encoders[name], err = registry.Encoder(b.ctx, format+name, 0, ""); err != nil {
			return nil, err
		}
	}
	return encoders, nil
}

// load writes the dataset, unless an earlier run did.
func (b *bench) load(d dataset) error {
	encoders, err := b.encoders(d.format)
	if err != nil {
		return err
	}
	admin := kadm.NewClient(b.client)
	_, err = admin.CreateTopic(b.ctx, int32(d.partitions), 1, nil, d.topic())
	if errors.Is(err, kerr.TopicAlreadyExists) {
		return b.checkStored(d.topic(), d.messages)
	}
	if err != nil {
		return err
	}
	log.Printf("generating %s", d.topic())
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for partition := range d.partitions {
		writers.Go(func() error { return b.loadPartition(d, partition, encoders) })
	}
	return writers.Wait()
}

func (b *bench) checkStored(topic string, want int) error {
	ends, err := kadm.NewClient(b.client).ListEndOffsets(b.ctx, topic)
	stored := 0
	ends.Each(func(end kadm.ListedOffset) { stored += int(end.Offset) })
	if err == nil && stored != want {
		return fmt.Errorf("%s holds %d messages, not %d: after an interrupted run, delete %s", topic, stored, want, b.dir)
	}
	return err
}

// loadPartition builds the batches itself, so that their size is exact.
// Messages take turns among the partitions, a millisecond apart.
func (b *bench) loadPartition(d dataset, partition int, encoders map[string]*decode.Encoder) (err error) {
	batch, size := storedlog.Batch{Codec: d.codec}, 0
	for seq := partition; seq < d.messages; seq += d.partitions {
		value := d.appendJSON(make([]byte, 0, d.valueSize+16), seq)
		if encoders != nil {
			if value, err = encoders[d.typeOf(seq)].Append(nil, value); err != nil {
				return err
			}
		}
		batch.Last = int64(len(batch.Records))
		batch.Records = append(batch.Records, storedlog.Record{Offset: batch.Last, Timestamp: storedlog.Epoch + int64(seq), Key: []byte(d.keyOf(seq)), Value: value})
		if size += len(value) + 20; size+len(value) > d.batchBytes || seq+d.partitions >= d.messages {
			if err := b.produce(d.topic(), partition, batch.Encode()); err != nil {
				return err
			}
			batch.Records, size = batch.Records[:0], 0
		}
	}
	return nil
}

func (b *bench) produce(topic string, partition int, batch []byte) error {
	for failures := 1; ; failures++ {
		request := &kmsg.ProduceRequest{Acks: -1, TimeoutMillis: 30_000, Topics: []kmsg.ProduceRequestTopic{
			{Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: int32(partition), Records: batch}}}}}
		reply, err := broker.Call[*kmsg.ProduceResponse](b.ctx, b.raw, broker.AnyNode, request, 0)
		if err != nil {
			return err
		}
		// A new partition takes a moment to get its leader.
		if err = kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode); !kerr.IsRetriable(err) || failures > 20 {
			return err
		}
		if err := broker.Sleep(b.ctx, broker.Backoff(failures)); err != nil {
			return err
		}
	}
}
