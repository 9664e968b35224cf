package config

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ktrawl/ktrawl/config/certs"
)

const (
	caPasswordVariable    = "KTRAWL_TLS_CA_PASSWORD"
	storePasswordVariable = "KTRAWL_TLS_PASSWORD"
	keyPasswordVariable   = "KTRAWL_TLS_KEY_PASSWORD"
)

// TLS says whom to trust and who we are. Any setting turns TLS on.
type TLS struct {
	Enabled       bool   `yaml:"enabled,omitempty"`
	CA            string `yaml:"ca,omitempty"` // PEM, a folder of PEM files, PKCS#12 or JKS
	CAPassword    Secret `yaml:"ca_password,omitempty"`
	Cert          string `yaml:"cert,omitempty"` // PEM, PKCS#12 or JKS
	Key           string `yaml:"key,omitempty"`  // PEM, when Cert does not hold the key
	StorePassword Secret `yaml:"store_password,omitempty"`
	KeyPassword   Secret `yaml:"key_password,omitempty"`
	SkipHostname  bool   `yaml:"skip_hostname,omitempty"` // verify the chain but not the name
	Insecure      bool   `yaml:"insecure,omitempty"`

	// Only client files set these.
	caPEM, certPEM, keyPEM string
	minVersion             uint16
}

func (t TLS) hasIdentity() bool { return t.Cert+t.certPEM+t.Key+t.keyPEM != "" }

func (t TLS) over(base TLS) TLS {
	if t.CA+t.caPEM == "" {
		t.CA, t.caPEM = base.CA, base.caPEM
	}
	if t.Cert+t.certPEM == "" {
		t.Cert, t.certPEM = base.Cert, base.certPEM
		if t.Key+t.keyPEM == "" {
			t.Key, t.keyPEM = base.Key, base.keyPEM
		}
	}
	t.CAPassword = cmp.Or(t.CAPassword, base.CAPassword)
	t.StorePassword = cmp.Or(t.StorePassword, base.StorePassword)
	t.KeyPassword = cmp.Or(t.KeyPassword, base.KeyPassword)
	t.Enabled = t.Enabled || base.Enabled
	t.SkipHostname = t.SkipHostname || base.SkipHostname
	t.Insecure = t.Insecure || base.Insecure
	t.minVersion = max(t.minVersion, base.minVersion)
	return t
}

func (t TLS) config(ctx context.Context, env Environment) (*tls.Config, error) {
	config := &tls.Config{MinVersion: max(tls.VersionTLS12, t.minVersion), InsecureSkipVerify: t.Insecure}
	var err error
	if t.CA+t.caPEM != "" {
		if config.RootCAs, err = t.authorities(ctx, env); err != nil {
			return nil, fmt.Errorf("TLS CA %s: %w", cmp.Or(t.CA, "in the client file"), err)
		}
	}
	if t.hasIdentity() {
		identity, err := t.identity(ctx, env)
		if err != nil {
			return nil, fmt.Errorf("TLS client certificate %s: %w", cmp.Or(t.Cert, t.Key, "in the client file"), err)
		}
		config.Certificates = []tls.Certificate{identity}
	}
	if t.SkipHostname && !t.Insecure {
		config.InsecureSkipVerify = true
		config.VerifyConnection = verifyChain(config.RootCAs)
	}
	return config, nil
}

// verifyChain does all of the usual verification except that of the host name.
func verifyChain(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, cert := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(cert)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
}

func (t TLS) authorities(ctx context.Context, env Environment) (*x509.CertPool, error) {
	data, err := readStore(t.CA, t.caPEM)
	if err != nil {
		return nil, err
	}
	return certs.Authorities(data, passwordOf(ctx, env, t.CAPassword, "the password of the trust store", caPasswordVariable))
}

func (t TLS) identity(ctx context.Context, env Environment) (tls.Certificate, error) {
	if t.Cert+t.certPEM == "" {
		return tls.Certificate{}, errors.New("a key needs its certificate: add --tls-cert")
	}
	cert, err := readStore(t.Cert, t.certPEM)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := readStore(t.Key, t.keyPEM)
	if err != nil {
		return tls.Certificate{}, err
	}
	// Most stores have one password for both, so either stands in for the other.
	store, own := orVariable(t.StorePassword, env, storePasswordVariable), orVariable(t.KeyPassword, env, keyPasswordVariable)
	storePassword := passwordOf(ctx, env, cmp.Or(store, own), "the password of the client key", storePasswordVariable)
	keyPassword := storePassword
	if !own.IsZero() {
		keyPassword = passwordOf(ctx, env, own, "the password of the client key", keyPasswordVariable)
	}
	return certs.Identity(cert, key, storePassword, keyPassword)
}

func orVariable(secret Secret, env Environment, variable string) Secret {
	if secret.IsZero() && env.get(variable) != "" {
		return Secret{Env: variable}
	}
	return secret
}

// passwordOf reads or asks for a password once, and only if a store needs it.
func passwordOf(ctx context.Context, env Environment, secret Secret, what, variable string) certs.Password {
	secret = orVariable(secret, env, variable)
	var known string
	return func(needed bool) (_ string, err error) {
		if known == "" && (needed || !secret.IsZero()) {
			known, err = secret.require(ctx, env, what, variable)
		}
		return known, err
	}
}

// readStore returns a file, the PEM files of a folder, or else the inline text.
func readStore(path, inline string) ([]byte, error) {
	if path == "" {
		return []byte(inline), nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return readFile(path)
	}
	var all []byte
	for _, entry := range entries {
		if data, err := readFile(filepath.Join(path, entry.Name())); err == nil && certs.IsPEM(data) {
			all = append(append(all, data...), '\n')
		}
	}
	return all, nil
}
