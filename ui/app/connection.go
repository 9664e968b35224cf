package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/demo"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// Dial says which cluster to reach.
type Dial struct {
	Flags    config.Flags
	Env      config.Environment
	Attempts int
	Log      *slog.Logger
}

// Connection is an open cluster, with what the interface knows about it.
type Connection struct {
	*kafkaops.Cluster
	Color string
	Args  []string      // flags that reach the same cluster, with no secret
	Demo  *demo.Cluster // nil unless this is the demo
}

// Connect starts a private demo if asked to, and otherwise does not use the
// network. A mistake in the flags is a *kafkaops.RequestError.
func Connect(ctx context.Context, dial Dial) (*Connection, error) {
	settings, err := config.Resolve(ctx, dial.Flags, dial.Env)
	if _, usage := errors.AsType[*config.UsageError](err); usage {
		return nil, &kafkaops.RequestError{Err: err}
	}
	if err != nil {
		return nil, err
	}
	conn := &Connection{Color: settings.Color, Args: settings.Args}
	if dial.Flags.Demo {
		if conn.Demo, err = demo.Start(ctx, demo.Options{}); err != nil {
			return nil, err
		}
		settings.Brokers, settings.RegistryURL = conn.Demo.Brokers(), conn.Demo.RegistryURL()
	}
	options, err := dial.options(settings)
	if err == nil {
		conn.Cluster, err = kafkaops.Open(options)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("%s: %w", settings.Name, err)
	}
	return conn, nil
}

func (d Dial) options(settings *config.Connection) (kafkaops.Options, error) {
	options := kafkaops.Options{
		Name: settings.Name, ReadOnly: settings.ReadOnly, Redact: settings.Redact, Topics: map[string]kafkaops.TopicSettings{},
		Broker: broker.Config{
			Brokers: settings.Brokers, ClientID: settings.ClientID, TLS: settings.TLS, SASL: settings.SASL,
			BrokerMap: settings.BrokerMap, Attempts: d.Attempts, Log: d.Log,
		},
		Registry: decode.RegistryConfig{URL: settings.RegistryURL, HTTP: settings.RegistryHTTP, Attempts: d.Attempts, Log: d.Log},
	}
	for name, topic := range settings.Topics {
		options.Topics[name] = kafkaops.TopicSettings{
			Decode:      decode.Options{TypeFrom: topic.TypeFrom, KeyFormat: topic.KeyFormat, ValueFormat: topic.ValueFormat, Redact: topic.Redact},
			Partitioner: topic.Partitioner,
		}
	}
	if settings.MaxBytes != "" {
		var err error
		if options.MaxBytes, err = units.ParseSize(settings.MaxBytes); err != nil {
			return options, fmt.Errorf("max_bytes: %w", err)
		}
	}
	return options, nil
}

// Close ends the connections, and the demo if there is one.
func (c *Connection) Close() {
	if c.Cluster != nil {
		c.Cluster.Close()
	}
	if c.Demo != nil {
		c.Demo.Close()
	}
}
