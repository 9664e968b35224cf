// Package login has the SASL mechanisms whose credentials can change while the
// program runs. Each new connection logs in with current ones.
package login

import (
	"context"
	"errors"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
)

// Source returns the current password or token.
type Source func(context.Context) (string, error)

// CredentialError is a failure to obtain credentials, before a broker saw any.
type CredentialError struct{ Err error }

func (e *CredentialError) Error() string { return e.Err.Error() }
func (e *CredentialError) Unwrap() error { return e.Err }

// CredentialsRefused reports that asking again cannot help. Callers also
// recognise the error by this method, without importing the package.
func (e *CredentialError) CredentialsRefused() bool { return errors.Is(e.Err, errClientRefused) }

// The mechanisms that take a user name and a password.
const (
	Plain       = "PLAIN"
	ScramSHA256 = "SCRAM-SHA-256"
	ScramSHA512 = "SCRAM-SHA-512"
)

// Password is PLAIN or SCRAM.
type Password struct {
	Mechanism, Username string
	Password            Source
}

// Name implements sasl.Mechanism.
func (p Password) Name() string { return p.Mechanism }

// Start implements sasl.Mechanism.
func (p Password) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	password, err := p.Password(ctx)
	if err != nil {
		return nil, nil, &CredentialError{err}
	}
	if p.Mechanism == Plain {
		return plain.Mechanism{Username: p.Username, Password: password}.Start(ctx)
	}
	algorithm := scram.SHA256
	if p.Mechanism == ScramSHA512 {
		algorithm = scram.SHA512
	}
	mechanism, err := scram.Mechanism(algorithm, p.Username, password)
	if err != nil { // its text would quote the password
		return nil, nil, &CredentialError{errors.New("the user name or password has a character that SCRAM does not allow")}
	}
	return mechanism.Start(ctx)
}
