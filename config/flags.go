// Package config turns flags, variables, profiles and client files into the
// settings of one connection.
package config

import (
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// Flags are the connection flags of the command line. None holds a secret.
type Flags struct {
	Brokers                    []string
	Profile, ClientConfig      string
	ClientID                   string
	SASLMechanism, Username    string
	TokenCommand               string // prints an OAUTHBEARER token
	PasswordFile               string
	PasswordCommand            string
	TLS, TLSInsecure           bool
	TLSCA, TLSCert, TLSKey     string
	Registry, RegistryUsername string
	RegistryCA                 string
	BrokerMap                  []string // each ADVERTISED=REACHABLE
	Demo                       bool
}

// Environment is what the process can ask of its surroundings.
type Environment struct {
	Getenv func(string) string                // nil is os.Getenv
	Prompt func(label string) (string, error) // asks for a secret; nil when nobody can be asked
}

func (e Environment) get(name string) string {
	if e.Getenv == nil {
		return os.Getenv(name)
	}
	return e.Getenv(name)
}

// UsageError is a mistake in flags or variables.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

func usagef(format string, args ...any) error {
	return &UsageError{fmt.Errorf(format, args...)}
}

// Unset reports that nothing at all says where to connect.
func (f Flags) Unset(env Environment) bool {
	if f.Demo || f.Profile != "" || f.ClientConfig != "" || len(f.Brokers) > 0 {
		return false
	}
	if env.get("KTRAWL_BROKERS")+env.get("KTRAWL_PROFILE")+env.get("KTRAWL_CLIENT_CONFIG") != "" {
		return false
	}
	file, err := Load(env)
	return err == nil && file.Default == ""
}

// variables reads the KTRAWL_* variables that stand for flags.
func (e Environment) variables() (Flags, error) {
	get := func(name string) string { return strings.TrimSpace(e.get("KTRAWL_" + name)) }
	f := Flags{
		Brokers: splitList(get("BROKERS")), BrokerMap: splitList(get("BROKER_MAP")),
		Profile: get("PROFILE"), ClientConfig: get("CLIENT_CONFIG"), ClientID: get("CLIENT_ID"),
		SASLMechanism: get("SASL_MECHANISM"), Username: get("USERNAME"),
		TLSCA: get("TLS_CA"), TLSCert: get("TLS_CERT"), TLSKey: get("TLS_KEY"),
		Registry: get("REGISTRY"), RegistryUsername: get("REGISTRY_USERNAME"), RegistryCA: get("REGISTRY_CA"),
	}
	for name, into := range map[string]*bool{"TLS": &f.TLS, "TLS_INSECURE": &f.TLSInsecure} {
		if get(name) == "" {
			continue
		}
		var err error
		if *into, err = strconv.ParseBool(strings.ToLower(get(name))); err != nil {
			return f, usagef("KTRAWL_%s is %q: use true or false", name, get(name))
		}
	}
	return f, nil
}

// Settings returns what the flags say, as a profile that can be saved.
func (f Flags) Settings() (Profile, error) {
	if u, err := url.Parse(f.Registry); err == nil {
		if _, has := u.User.Password(); has { // it would show in the process list and the shell's history
			return Profile{}, usagef("take the password out of the registry's URL: set %s, or type it when asked", registryPasswordVariable)
		}
	}
	return f.settings()
}

func (f Flags) settings() (Profile, error) {
	p := Profile{
		ClientConfig: f.ClientConfig, Brokers: splitList(f.Brokers...), ClientID: f.ClientID,
		TLS: TLS{Enabled: f.TLS, Insecure: f.TLSInsecure, CA: f.TLSCA, Cert: f.TLSCert, Key: f.TLSKey},
		SASL: SASL{
			Mechanism: f.SASLMechanism, Username: f.Username,
			Password: Secret{File: f.PasswordFile, Command: f.PasswordCommand},
			Token:    Secret{Command: f.TokenCommand},
		},
		Registry: Registry{URL: f.Registry, Username: f.RegistryUsername, TLS: TLS{CA: f.RegistryCA}},
	}
	if f.PasswordFile != "" && f.PasswordCommand != "" {
		return p, usagef("give --password-file or --password-command, not both")
	}
	for _, pair := range splitList(f.BrokerMap...) {
		from, to, _ := strings.Cut(pair, "=")
		from, to = strings.TrimSpace(from), strings.TrimSpace(to)
		if from == "" || to == "" {
			return p, usagef("--broker-map %q: write ADVERTISED=REACHABLE, as in kafka:9092=localhost:19092", pair)
		}
		p.BrokerMap = union(p.BrokerMap, map[string]string{from: to})
	}
	if err := p.check(); err != nil {
		return p, &UsageError{err}
	}
	dir, _ := os.Getwd() // in a deleted folder, only a relative path need fail
	p.anchorPaths(dir)
	return p, nil
}

// splitList splits at commas and white space, and drops empty items.
func splitList(texts ...string) []string {
	items := strings.Fields(strings.ReplaceAll(strings.Join(texts, " "), ",", " "))
	if len(items) == 0 {
		return nil
	}
	return items
}
