package certs

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

func readPKCS12(data []byte, password Password) (contents, error) {
	var found contents
	for _, needed := range []bool{false, true} {
		secret, err := password(needed)
		if err != nil {
			return found, err
		}
		if found, err = decodePKCS12(data, secret); !errors.Is(err, pkcs12.ErrIncorrectPassword) {
			return found, err
		}
	}
	return found, errPassword
}

func decodePKCS12(data []byte, password string) (contents, error) {
	if certs, err := pkcs12.DecodeTrustStore(data, password); err == nil {
		return contents{certs: certs}, nil
	}
	key, first, others, err := pkcs12.DecodeChain(data, password)
	if err != nil {
		return contents{}, fmt.Errorf("%w: `openssl pkcs12 -in FILE -out FILE.pem` turns it into PEM", err)
	}
	return contents{certs: append(others, first), keys: []crypto.PrivateKey{key}}, nil
}

func readJKS(data []byte, storePassword, keyPassword Password) (contents, error) {
	var found contents
	secret, err := storePassword(false)
	if err != nil {
		return found, err
	}
	// The password guards only the closing digest. As in Java, that goes
	// unchecked when there is no password.
	store := keystore.New(keystore.WithOrderedAliases())
	if err := store.Load(bytes.NewReader(data), []byte(secret)); err != nil {
		if !strings.Contains(err.Error(), "invalid digest") {
			return found, fmt.Errorf("a damaged JKS store: %w", err)
		}
		if secret != "" {
			return found, errPassword
		}
	}
	for _, alias := range store.Aliases() {
		if err := found.addEntry(store, alias, keyPassword); err != nil {
			return found, fmt.Errorf("entry %q: %w", alias, err)
		}
	}
	return found, nil
}

func (c *contents) addEntry(store keystore.KeyStore, alias string, keyPassword Password) error {
	certs, _ := store.GetPrivateKeyEntryCertificateChain(alias) // none for a trusted certificate
	if trusted, err := store.GetTrustedCertificateEntry(alias); err == nil {
		certs = append(certs, trusted.Certificate)
	}
	if keyPassword == nil {
		certs = certs[:min(1, len(certs))] // Java trusts a key's own certificate, not its issuers
	}
	for _, raw := range certs {
		// A copy of Java's cacerts has old roots that Go refuses; they must not spoil the rest.
		if cert, err := x509.ParseCertificate(raw.Content); err == nil {
			c.certs = append(c.certs, cert)
		}
	}
	if keyPassword == nil || !store.IsPrivateKeyEntry(alias) {
		return nil
	}
	secret, err := keyPassword(true)
	if err != nil {
		return err
	}
	entry, err := store.GetPrivateKeyEntry(alias, []byte(secret))
	if err != nil {
		return errPassword
	}
	key, err := parseKey(entry.PrivateKey)
	c.keys = append(c.keys, key)
	return err
}
