package demo

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
)

// serveRegistry starts a schema registry that holds the topics' schemas.
func (c *Cluster) serveRegistry(port int) (orderSchemas, error) {
	registry, schemas := srfake.NewRegistry(), orderSchemas{}
	for i, definition := range orderDefinitions() {
		name, text, id := definition[0], definition[1], i+1
		parsed, err := avro.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("schema %s: %w", name, err)
		}
		schemas[name] = registeredSchema{parsed, id}
		registry.SeedSchema(Orders+"-"+name, 1, id, sr.Schema{Schema: text})
	}
	registry.SeedSchema(Payments+"-value", 1, paymentSchemaID, sr.Schema{Schema: paymentSchema, Type: sr.TypeProtobuf})

	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("the registry cannot listen: %w", err)
	}
	server := &http.Server{Handler: registry.Handler(), ReadHeaderTimeout: time.Minute}
	c.registryURL = "http://" + listener.Addr().String()
	c.running.Go(func() { _ = server.Serve(listener) })
	c.onClose(func() { _ = server.Close() })
	return schemas, nil
}
