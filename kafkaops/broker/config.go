// Package broker talks to Kafka brokers: connections, metadata, offsets,
// fetches and retries.
package broker

import (
	"crypto/tls"
	"log/slog"

	"github.com/segmentio/kafka-go/sasl"
)

// Config says how to reach a cluster. Only Brokers is required.
type Config struct {
	Brokers  []string // bootstrap addresses, as host:port
	ClientID string
	TLS      *tls.Config
	// SASL is started again for every connection, so it can renew its credentials.
	SASL sasl.Mechanism
	// BrokerMap replaces advertised addresses, each a host:port or a bare host.
	BrokerMap map[string]string
	Attempts  int          // connection attempts; 0 means 3
	Log       *slog.Logger // receives one line for each request
}
