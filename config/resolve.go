package config

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net/http"

	"github.com/segmentio/kafka-go/sasl"
)

// Connection is everything needed to reach one cluster and its registry.
type Connection struct {
	Name, Color  string
	ReadOnly     bool
	Brokers      []string
	ClientID     string
	TLS          *tls.Config
	SASL         sasl.Mechanism
	Username     string // who SASL logs in as, where that is known
	BrokerMap    map[string]string
	RegistryURL  string       // never holds a password
	RegistryHTTP *http.Client // carries the registry's login and TLS
	MaxBytes     string       // a size, as the user wrote it
	Redact       []string
	Topics       map[string]Topic
	Args         []string // flags that reach the same cluster, with no secret
}

// Resolve works out the connection, and reads or asks for its secrets. It does
// not use the network. For the demo it returns no brokers.
func Resolve(ctx context.Context, flags Flags, env Environment) (*Connection, error) {
	if flags.Demo {
		if len(flags.Brokers) > 0 || flags.Profile+flags.ClientConfig+flags.Registry != "" {
			return nil, usagef("--demo is a cluster of its own: leave out --brokers, --profile, --client-config and --registry")
		}
		return &Connection{Name: "demo", ClientID: flags.ClientID, Args: []string{"--demo"}}, nil
	}
	chosen, err := choose(flags, env)
	if err != nil {
		return nil, err
	}
	conn, err := chosen.settings.connection(ctx, env)
	if err != nil {
		if chosen.profile != "" {
			err = fmt.Errorf("profile %s: %w", chosen.profile, err)
		}
		return nil, err
	}
	conn.Name = cmp.Or(chosen.profile, conn.Brokers[0])
	conn.Args = chosen.args()
	return conn, nil
}

func (p Profile) connection(ctx context.Context, env Environment) (*Connection, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	brokers, secure, err := parseBrokers(p.Brokers)
	if err != nil {
		return nil, err
	}
	conn := &Connection{
		Brokers: brokers, ClientID: p.ClientID, BrokerMap: p.BrokerMap, Username: p.SASL.Username,
		Color: p.Color, ReadOnly: p.ReadOnly, MaxBytes: p.MaxBytes, Redact: p.Redact, Topics: p.Topics,
	}
	if secure || p.TLS != (TLS{}) || p.SASL.usesIAM() {
		if conn.TLS, err = p.TLS.config(ctx, env); err != nil {
			return nil, err
		}
	}
	if conn.SASL, err = p.SASL.mechanism(ctx, env, conn); err != nil {
		return nil, err
	}
	conn.RegistryURL, conn.RegistryHTTP, err = p.Registry.client(ctx, env)
	return conn, err
}
