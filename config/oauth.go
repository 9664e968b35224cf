package config

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/ktrawl/ktrawl/config/login"
)

const (
	clientSecretVariable = "KTRAWL_CLIENT_SECRET"
	tokenTimeout         = 15 * time.Second
)

// OAuth gets tokens with the client credentials grant.
type OAuth struct {
	TokenURL     string `yaml:"token_url,omitempty"`
	ClientID     string `yaml:"client_id,omitempty"`
	ClientSecret Secret `yaml:"client_secret,omitempty"`
	Scope        string `yaml:"scope,omitempty"`
	Audience     string `yaml:"audience,omitempty"`
	TLS          TLS    `yaml:"tls,omitempty"` // for the token endpoint
}

func (o OAuth) over(base OAuth) OAuth {
	return OAuth{
		TokenURL: cmp.Or(o.TokenURL, base.TokenURL), ClientID: cmp.Or(o.ClientID, base.ClientID),
		ClientSecret: cmp.Or(o.ClientSecret, base.ClientSecret), Scope: cmp.Or(o.Scope, base.Scope),
		Audience: cmp.Or(o.Audience, base.Audience), TLS: o.TLS.over(base.TLS),
	}
}

// tokenSource returns nil when neither a token nor an endpoint is given.
func tokenSource(ctx context.Context, env Environment, token Secret, oauth OAuth) (login.Source, error) {
	read := func(ctx context.Context) (string, error) { return token.read(ctx, env, "the token") }
	switch {
	case token.Command != "":
		return login.Reuse(func(ctx context.Context) (string, time.Time, error) {
			text, err := read(ctx)
			return text, time.Time{}, err
		}, time.Now), nil
	case !token.IsZero():
		_, err := read(ctx)
		return read, err
	case oauth.TokenURL != "":
		return oauth.source(ctx, env)
	}
	return nil, nil
}

func (o OAuth) source(ctx context.Context, env Environment) (login.Source, error) {
	endpoint, err := parseURL("the OAuth token endpoint", o.TokenURL)
	if err != nil {
		return nil, err
	}
	if o.ClientID == "" {
		return nil, errors.New("the OAuth token endpoint needs a client id")
	}
	secret, err := orVariable(o.ClientSecret, env, clientSecretVariable).require(ctx, env, "the OAuth secret of "+o.ClientID, clientSecretVariable)
	if err != nil {
		return nil, err
	}
	transport, err := o.TLS.transport(ctx, env)
	if err != nil {
		return nil, err
	}
	transport.DisableKeepAlives = true
	grant := &clientcredentials.Config{TokenURL: o.TokenURL, ClientID: o.ClientID, ClientSecret: secret, Scopes: strings.Fields(o.Scope)}
	if o.Audience != "" {
		grant.EndpointParams = url.Values{"audience": {o.Audience}}
	}
	client := &http.Client{Transport: transport, Timeout: tokenTimeout, CheckRedirect: stayOnServer}
	return login.Reuse(login.ClientCredentials(grant, client, endpoint.Host), time.Now), nil
}

func (t TLS) transport(ctx context.Context, env Environment) (*http.Transport, error) {
	config, err := t.config(ctx, env)
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, IdleConnTimeout: 30 * time.Second}, err
}

// stayOnServer refuses a redirect that would take credentials elsewhere.
func stayOnServer(next *http.Request, previous []*http.Request) error {
	first := previous[0].URL
	if next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return errors.New("it redirects to " + next.URL.Scheme + "://" + next.URL.Host + ": use that address if you trust it with the login")
	}
	if len(previous) >= 10 {
		return errors.New("it redirects in a circle")
	}
	return nil
}
