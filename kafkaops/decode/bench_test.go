package decode

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// benchmarkRecords are messages of 15 fields, about 280 bytes as JSON.
func benchmarkRecords(b *testing.B, f *fixture, format string) []*record.Record {
	var avroFields, protoFields []string
	for i, name := range strings.Fields("type id device site unit note seq ts battery rssi value low high ok on") {
		kind := []string{"string", "long", "double", "boolean"}[min(i/6, 1)+i/10+i/13]
		avroFields = append(avroFields, fmt.Sprintf(`{"name":%q,"type":%q}`, name, kind))
		protoFields = append(protoFields, fmt.Sprintf("%s %s = %d;", strings.NewReplacer("long", "int64", "boolean", "bool").Replace(kind), name, i+1))
	}
	f.SeedSchema("avro", 1, 10, sr.Schema{Schema: `{"type":"record","name":"R","fields":[` + strings.Join(avroFields, ",") + `]}`})
	f.SeedSchema("protobuf", 1, 11, sr.Schema{Schema: `syntax="proto3"; message R {` + strings.Join(protoFields, "") + `}`, Type: sr.TypeProtobuf})
	encoder, _ := f.client.Encoder(b.Context(), format, 0, "")
	random := rand.New(rand.NewPCG(1, 1))
	records := make([]*record.Record, 1000)
	for i := range records {
		value := fmt.Appendf(nil, `{"type":%q,"id":"%016x%016x","device":"sensor-%03d","site":"plant-2","unit":"celsius","note":"within the normal range",`+
			`"seq":%d,"ts":%d,"battery":%d,"rssi":-%d,"value":%.2f,"low":-10.5,"high":85.25,"ok":true,"on":false}`,
			[]string{"temperature", "humidity", "motion"}[random.IntN(3)], random.Uint64(), random.Uint64(), random.IntN(200),
			random.IntN(2e6), 1640995200000+i, random.IntN(100), random.IntN(90)+1, random.Float64()*40)
		if encoder != nil {
			var err error
			if value, err = encoder.Append(nil, value); err != nil {
				b.Fatal(err)
			}
		}
		records[i] = &record.Record{Key: []byte("sensor-017"), Value: value}
	}
	return records
}

func BenchmarkView(b *testing.B) {
	for _, format := range []string{"json", "avro", "protobuf"} {
		f := newFixture(b)
		records := benchmarkRecords(b, f, format)
		for _, job := range []struct {
			name string
			run  func(*View)
		}{
			{"type", func(v *View) { v.Type() }},
			{"shape", func(v *View) { v.Type(); v.Shape() }},
			{"message", func(v *View) { v.Borrow() }},
		} {
			b.Run(format+"/"+job.name, func(b *testing.B) {
				v := newView(b, Options{}, f.client)
				for i := 0; b.Loop(); i++ {
					v.Reset(records[i%len(records)])
					job.run(v)
				}
			})
		}
	}
}
