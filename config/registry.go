package config

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/ktrawl/ktrawl/config/login"
)

const (
	registryPasswordVariable = "KTRAWL_REGISTRY_PASSWORD"
	registryTokenVariable    = "KTRAWL_REGISTRY_TOKEN"
)

// Registry says how to reach a schema registry.
type Registry struct {
	URL      string            `yaml:"url,omitempty"`
	Username string            `yaml:"username,omitempty"`
	Password Secret            `yaml:"password,omitempty"`
	Token    Secret            `yaml:"token,omitempty"`
	OAuth    OAuth             `yaml:"oauth,omitempty"`
	Headers  map[string]string `yaml:"headers,omitempty"`
	TLS      TLS               `yaml:"tls,omitempty"`
}

func (r Registry) over(base Registry) Registry {
	if r.Username == "" || base.Username == "" || r.Username == base.Username {
		r.Password = cmp.Or(r.Password, base.Password)
	}
	r.URL = cmp.Or(r.URL, base.URL)
	r.Username = cmp.Or(r.Username, base.Username)
	if r.OAuth.TokenURL == "" {
		r.Token = cmp.Or(r.Token, base.Token)
	}
	r.OAuth = r.OAuth.over(base.OAuth)
	r.Headers = union(base.Headers, r.Headers)
	r.TLS = r.TLS.over(base.TLS)
	return r
}

// splitURL moves a user and password out of the addresses, which are shown in errors.
func (r Registry) splitURL() (Registry, error) {
	var addresses []string
	for _, text := range registryAddresses(r.URL) {
		u, err := parseURL("the registry's address", text)
		if err != nil {
			return r, err
		}
		if u.RawQuery != "" {
			return r, errors.New("the registry's address cannot have a query")
		}
		if len(addresses) > 0 && !strings.HasPrefix(addresses[0], u.Scheme+":") {
			return r, errors.New("the registry's addresses must be all https or all http")
		}
		if u.User != nil && (r.Username == "" || r.Username == u.User.Username()) {
			password, _ := u.User.Password()
			r.Username, r.Password = u.User.Username(), cmp.Or(Secret{Value: password}, r.Password)
		}
		u.User = nil
		addresses = append(addresses, strings.TrimRight(u.String(), "/"))
	}
	r.URL = strings.Join(addresses, ",")
	return r, nil
}

// maskedURL masks each address. A list that does not parse is masked whole, since a password may span its parts.
func (r Registry) maskedURL() string {
	if _, err := r.splitURL(); err != nil {
		return maskURL(r.URL)
	}
	addresses := registryAddresses(r.URL)
	for i, address := range addresses {
		addresses[i] = maskURL(address)
	}
	return strings.Join(addresses, ",")
}

// registryAddresses splits a list only where a URL starts, since a password may hold a comma.
func registryAddresses(list string) (addresses []string) {
	for part := range strings.SplitSeq(strings.Trim(list, ", "), ",") {
		if last := len(addresses) - 1; last >= 0 && !strings.Contains(part, "://") {
			addresses[last] += "," + part
		} else if part != "" {
			addresses = append(addresses, strings.TrimSpace(part))
		}
	}
	return addresses
}

// client returns the registry's URL and a client that logs in to it.
func (r Registry) client(ctx context.Context, env Environment) (string, *http.Client, error) {
	r, err := r.splitURL()
	if r.URL == "" || err != nil {
		return "", nil, err
	}
	if r.TLS != (TLS{}) && !strings.HasPrefix(r.URL, "https:") {
		return "", nil, fmt.Errorf("the registry has TLS settings, but its address is %s: use https", r.URL)
	}
	transport := &registryTransport{headers: r.Headers}
	if transport.Transport, err = r.TLS.transport(ctx, env); err == nil {
		transport.authorization, err = r.authorization(ctx, env)
	}
	if err != nil {
		return "", nil, fmt.Errorf("registry: %w", err)
	}
	return r.URL, &http.Client{Transport: transport, CheckRedirect: stayOnServer}, nil
}

// authorization returns the source of the Authorization header, or nil.
func (r Registry) authorization(ctx context.Context, env Environment) (login.Source, error) {
	if r.Username != "" {
		password, err := passwordSource(ctx, env, r.Password, "the registry password of "+r.Username, registryPasswordVariable)
		return func(ctx context.Context) (string, error) {
			text, err := password(ctx)
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(r.Username+":"+text)), err
		}, err
	}
	token, err := tokenSource(ctx, env, r.Token, r.OAuth)
	if token == nil {
		return nil, err
	}
	return func(ctx context.Context) (string, error) {
		text, err := token(ctx)
		return "Bearer " + text, err
	}, err
}

type registryTransport struct {
	*http.Transport
	headers       map[string]string
	authorization login.Source
}

func (t *registryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	if t.authorization != nil {
		value, err := t.authorization(request.Context())
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", value)
	}
	response, err := t.Transport.RoundTrip(request)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		err = fmt.Errorf("%w; pass its CA certificate with --registry-ca", err)
	} else if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		err = fmt.Errorf("%w; it may want a client certificate: set registry.tls.cert in a profile", err)
	}
	return response, err
}
