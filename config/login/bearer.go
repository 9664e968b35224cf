package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
)

// OAuthBearer is the name of the mechanism of RFC 7628.
const OAuthBearer = "OAUTHBEARER"

// Bearer logs in with a token.
type Bearer struct {
	Token      Source
	Extensions map[string]string
}

// Name implements sasl.Mechanism.
func (Bearer) Name() string { return OAuthBearer }

// Start implements sasl.Mechanism.
func (b Bearer) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	token, err := b.Token(ctx)
	if err == nil && strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' }) {
		err = errors.New("the token has white space in it: its source must give the bare token")
	}
	if err != nil {
		return nil, nil, &CredentialError{err}
	}
	message := []byte("n,,\x01auth=Bearer " + token + "\x01")
	for _, name := range slices.Sorted(maps.Keys(b.Extensions)) {
		message = fmt.Appendf(message, "%s=%s\x01", name, b.Extensions[name])
	}
	return b, append(message, 1), nil
}

// Next implements sasl.StateMachine. Only a refusal has a challenge.
func (Bearer) Next(_ context.Context, challenge []byte) (bool, []byte, error) {
	if len(challenge) == 0 {
		return true, nil, nil
	}
	var refusal struct{ Status string }
	if err := json.Unmarshal(challenge, &refusal); err != nil {
		return false, nil, kafka.SASLAuthenticationFailed
	}
	return false, nil, fmt.Errorf("%w (%.40q)", kafka.SASLAuthenticationFailed, refusal.Status)
}
