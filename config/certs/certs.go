// Package certs reads certificates and keys from PEM, PKCS#12 and JKS stores.
// A store's content decides its format, since names and declared types often
// do not: keytool writes PKCS#12 into files called .jks.
package certs

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
)

// Password returns a store's password. Unless needed is true, it may return ""
// rather than ask for one.
type Password func(needed bool) (string, error)

var (
	errPassword = errors.New("the password is wrong")
	errFormat   = errors.New("not a PEM, PKCS#12 or JKS file")
)

// contents is what a store holds.
type contents struct {
	certs []*x509.Certificate
	keys  []crypto.PrivateKey
}

// Authorities returns the certificates of a trust store.
func Authorities(data []byte, password Password) (*x509.CertPool, error) {
	found, err := read(data, password, nil)
	if err != nil {
		return nil, err
	}
	if len(found.certs) == 0 {
		return nil, errors.New("it holds no certificate")
	}
	pool := x509.NewCertPool()
	for _, cert := range found.certs {
		pool.AddCert(cert)
	}
	return pool, nil
}

// Identity returns a client certificate with its key, which is in the store
// itself or else in keyFile.
func Identity(store, keyFile []byte, storePassword, keyPassword Password) (tls.Certificate, error) {
	found, err := read(store, storePassword, keyPassword)
	if err != nil {
		return tls.Certificate{}, err
	}
	if len(keyFile) > 0 {
		more, err := read(keyFile, storePassword, keyPassword)
		if err != nil {
			return tls.Certificate{}, err
		}
		found.keys = more.keys
	}
	if len(found.keys) == 0 {
		return tls.Certificate{}, errors.New("there is no private key: name its file with --tls-key")
	}
	for _, key := range found.keys {
		if leaf := slices.IndexFunc(found.certs, func(c *x509.Certificate) bool { return certifies(c, key) }); leaf >= 0 {
			return tls.Certificate{Certificate: chain(found.certs[leaf], found.certs), PrivateKey: key, Leaf: found.certs[leaf]}, nil
		}
	}
	return tls.Certificate{}, errors.New("the private key does not belong to the certificate")
}

// read leaves keys alone when keyPassword is nil.
func read(data []byte, storePassword, keyPassword Password) (contents, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xfe\xed\xfe\xed")):
		return readJKS(data, storePassword, keyPassword)
	case IsPEM(data):
		return readPEM(data, keyPassword)
	case !bytes.HasPrefix(data, []byte{0x30}): // a DER sequence
		return contents{}, errFormat
	}
	if certs, err := x509.ParseCertificates(data); err == nil {
		return contents{certs: certs}, nil
	}
	return readPKCS12(data, storePassword)
}

func certifies(cert *x509.Certificate, key crypto.PrivateKey) bool {
	signer, ok := key.(crypto.Signer)
	public, known := cert.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
	return ok && known && public.Equal(signer.Public())
}

// chain orders leaf and its issuers. Stores keep them in any order, and among others.
func chain(leaf *x509.Certificate, all []*x509.Certificate) [][]byte {
	ordered := [][]byte{leaf.Raw}
	for len(ordered) < len(all) && !bytes.Equal(leaf.RawIssuer, leaf.RawSubject) {
		issuer := slices.IndexFunc(all, func(c *x509.Certificate) bool { return bytes.Equal(c.RawSubject, leaf.RawIssuer) })
		if issuer < 0 {
			break
		}
		leaf = all[issuer]
		ordered = append(ordered, leaf.Raw)
	}
	return ordered
}
