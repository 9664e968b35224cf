package decode

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/twmb/franz-go/pkg/sr"
)

// RegistryConfig says how to reach a schema registry.
type RegistryConfig struct {
	URL      string
	HTTP     *http.Client // carries the login and TLS settings; may be nil
	Attempts int
	Log      *slog.Logger
}

// Registry fetches and compiles schemas for every Decoder of a cluster.
type Registry struct{ client *sr.Client }

// NewRegistry checks the settings. It does not use the network.
func NewRegistry(config RegistryConfig) (*Registry, error) {
	options := []sr.ClientOpt{sr.URLs(config.URL)}
	if config.HTTP != nil {
		options = append(options, sr.HTTPClient(config.HTTP))
	}
	client, err := sr.NewClient(options...)
	return &Registry{client}, err
}

// Ping checks that the registry answers and accepts the login.
func (r *Registry) Ping(ctx context.Context) error {
	_, err := r.client.SupportedTypes(ctx)
	return err
}
