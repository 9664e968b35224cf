package certs

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/youmark/pkcs8"
)

// IsPEM reports whether data has a PEM block.
func IsPEM(data []byte) bool { return bytes.Contains(data, []byte("-----BEGIN ")) }

func readPEM(data []byte, keyPassword Password) (contents, error) {
	// Java takes a block on one line, which is what a continued property becomes.
	data = regexp.MustCompile(`\s*(-----(?:BEGIN|END) [A-Z0-9 ]+-----)\s*`).ReplaceAll(data, []byte("\n$1\n"))
	var found contents
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		switch {
		case block.Type == "CERTIFICATE":
			cert, err := x509.ParseCertificate(block.Bytes)
			if err != nil {
				return found, fmt.Errorf("a certificate cannot be read: %w", err)
			}
			found.certs = append(found.certs, cert)
		case strings.HasSuffix(block.Type, "PRIVATE KEY") && keyPassword != nil:
			key, err := readKey(block, keyPassword)
			if err != nil {
				return found, err
			}
			found.keys = append(found.keys, key)
		}
	}
	return found, nil
}

func readKey(block *pem.Block, password Password) (crypto.PrivateKey, error) {
	if block.Headers["DEK-Info"] == "" && block.Type != "ENCRYPTED PRIVATE KEY" {
		return parseKey(block.Bytes)
	}
	secret, err := password(true)
	if err != nil {
		return nil, err
	}
	key, err := decryptKey(block, secret)
	if err != nil && strings.Contains(err.Error(), "supported") {
		return nil, fmt.Errorf("%w: encrypt the key anew with `openssl pkcs8 -topk8 -v2 aes256`", err)
	}
	if err != nil {
		return nil, errPassword
	}
	return key, nil
}

func decryptKey(block *pem.Block, password string) (crypto.PrivateKey, error) {
	var der []byte
	var err error
	if key, ok := parseTripleDESKey(block.Bytes); ok {
		der, err = key.decrypt(password)
	} else if block.Type == "ENCRYPTED PRIVATE KEY" {
		return pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(password))
	} else {
		der, err = x509.DecryptPEMBlock(block, []byte(password)) //nolint:staticcheck // weak, but users have such keys
	}
	if err != nil {
		return nil, err
	}
	return parseKey(der)
}

func parseKey(der []byte) (crypto.PrivateKey, error) {
	if key, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key, nil
	}
	return nil, errors.New("the private key is not an RSA, ECDSA or Ed25519 key")
}
