package certs

import (
	"bytes"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func known(text string) Password { return func(bool) (string, error) { return text, nil } }

func unknown(needed bool) (string, error) {
	if needed {
		return "", errors.New("asked for a password")
	}
	return "", nil
}

func jks(ca pki.Identity, client *pki.Identity) []byte {
	entry := func(id pki.Identity) keystore.Certificate {
		return keystore.Certificate{Type: "X509", Content: id.Cert.Raw}
	}
	store, out := keystore.New(), new(bytes.Buffer)
	err := store.SetTrustedCertificateEntry("ca", keystore.TrustedCertificateEntry{Certificate: entry(ca)})
	if client != nil {
		err = errors.Join(err, store.SetPrivateKeyEntry("me", keystore.PrivateKeyEntry{
			PrivateKey: must(x509.MarshalPKCS8PrivateKey(client.Key)), CertificateChain: []keystore.Certificate{entry(*client)},
		}, []byte("secret")))
	}
	return must(out, errors.Join(err, store.Store(out, []byte("secret")))).Bytes()
}

func TestIdentityInEveryFormat(t *testing.T) {
	ca := pki.NewCA(t, "ca")
	client := ca.Issue(t, "client")
	certs := []byte(ca.CertPEM() + client.CertPEM())
	sec1 := must(x509.MarshalECPrivateKey(client.Key))
	legacy := must(x509.EncryptPEMBlock(rand.Reader, "EC PRIVATE KEY", sec1, []byte("secret"), x509.PEMCipherAES256)) //nolint:staticcheck // as old openssl wrote them
	for name, c := range map[string]struct {
		store, key []byte
		encrypted  bool
	}{
		"PEM":             {certs, []byte(client.KeyPEM(t)), false},
		"PEM on one line": {[]byte(strings.ReplaceAll(string(certs)+client.KeyPEM(t), "\n", " ")), nil, false},
		"PEM with CRLF":   {[]byte("\ufeff" + strings.ReplaceAll(string(certs)+client.KeyPEM(t), "\n", "\r\n")), nil, false},
		"legacy PEM":      {certs, pem.EncodeToMemory(legacy), true},
		"PKCS#8": {certs, pem.EncodeToMemory(&pem.Block{
			Type: "ENCRYPTED PRIVATE KEY", Bytes: must(pkcs8.MarshalPrivateKey(client.Key, []byte("secret"), nil))}), true},
		"PKCS#12": {must(pkcs12.Modern.Encode(client.Key, client.Cert, []*x509.Certificate{ca.Cert}, "secret")), nil, true},
		"JKS":     {jks(ca, &client), nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Identity(c.store, c.key, known("secret"), known("secret"))
			if err != nil || !got.Leaf.Equal(client.Cert) || len(got.Certificate) != 2 || !client.Key.Equal(got.PrivateKey) {
				t.Fatalf("got a chain of %d, error %v", len(got.Certificate), err)
			}
			if _, err := Identity(c.store, c.key, unknown, unknown); (err != nil) != c.encrypted {
				t.Errorf("with no password: %v", err)
			}
			if _, err := Identity(c.store, c.key, known("wrong"), known("wrong")); errors.Is(err, errPassword) != c.encrypted {
				t.Errorf("with a wrong password: %v", err)
			}
		})
	}
}

func TestAuthoritiesInEveryFormat(t *testing.T) {
	ca := pki.NewCA(t, "ca")
	for name, c := range map[string]struct {
		data     []byte
		password Password
	}{
		"PEM":                  {[]byte(ca.CertPEM()), unknown},
		"DER":                  {ca.Cert.Raw, unknown},
		"PKCS#12":              {must(pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{ca.Cert}, "secret")), known("secret")},
		"JKS":                  {jks(ca, nil), known("secret")},
		"JKS with no password": {jks(ca, nil), unknown},
	} {
		if pool, err := Authorities(c.data, c.password); err != nil || !pool.Equal(ca.Pool()) {
			t.Errorf("%s: wrong pool, error %v", name, err)
		}
	}
}

func TestWrongFiles(t *testing.T) {
	ca := pki.NewCA(t, "ca")
	for want, store := range map[string]string{
		"not a PEM":       "hello",
		"no private key":  ca.CertPEM(),
		"does not belong": ca.CertPEM() + ca.Issue(t, "other").KeyPEM(t),
		"damaged JKS":     string(jks(ca, nil)[:40]),
	} {
		if _, err := Identity([]byte(store), nil, unknown, unknown); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Authorities([]byte(ca.KeyPEM(t)), unknown); err == nil {
		t.Error("a key passed for a certificate")
	}
}

// The file is a throwaway identity, made with `openssl pkcs8 -topk8 -v1 PBE-SHA1-3DES`.
func TestTripleDESKey(t *testing.T) {
	store := must(os.ReadFile("testdata/3des.pem"))
	if _, err := Identity(store, nil, unknown, known("secret")); err != nil {
		t.Error(err)
	}
	if _, err := Identity(store, nil, unknown, known("wrong")); !errors.Is(err, errPassword) {
		t.Errorf("with a wrong password: %v", err)
	}
}
