package login

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// unknownLifetime is assumed for a token that does not say when it expires:
// long enough for a burst of connections to share it.
const unknownLifetime = 10 * time.Second

var errClientRefused = errors.New("check the OAuth client id, secret and scope")

// Issuer returns a new token, and when it expires if it knows.
type Issuer func(context.Context) (token string, expiry time.Time, err error)

// Reuse keeps each token for half of its life, so that a session never starts
// on one that is about to expire.
func Reuse(issue Issuer, now func() time.Time) Source {
	var token string
	var renew time.Time
	turn := make(chan struct{}, 1)
	return func(ctx context.Context) (string, error) {
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return "", ctx.Err()
		}
		if now().Before(renew) {
			return token, nil
		}
		fresh, expiry, err := issue(ctx)
		if err != nil {
			return "", err
		}
		if expiry.IsZero() {
			expiry = claimedExpiry(fresh, now().Add(unknownLifetime))
		}
		token, renew = fresh, now().Add(expiry.Sub(now())/2)
		return token, nil
	}
}

// claimedExpiry reads the exp claim of a JSON web token.
func claimedExpiry(token string, otherwise time.Time) time.Time {
	var claims struct{ Exp float64 }
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, err := base64.RawURLEncoding.DecodeString(parts[1])
		if err == nil && json.Unmarshal(payload, &claims) == nil && claims.Exp > 0 {
			return time.UnixMilli(int64(claims.Exp * 1000))
		}
	}
	return otherwise
}

// ClientCredentials asks an OAuth token endpoint.
func ClientCredentials(config *clientcredentials.Config, client *http.Client, host string) Issuer {
	return func(ctx context.Context) (string, time.Time, error) {
		token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its body may echo the request
			status := refusal.Response.StatusCode
			err = fmt.Errorf("the token endpoint at %s answered %d %s", host, status, http.StatusText(status))
			if status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
				err = fmt.Errorf("%w: %w", err, errClientRefused)
			}
			return "", time.Time{}, err
		}
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		if err != nil {
			return "", time.Time{}, fmt.Errorf("no token from the endpoint at %s: %w", host, err)
		}
		return token.AccessToken, token.Expiry, nil
	}
}

// MSK signs a token for Amazon MSK with the credentials of a role, of a named
// AWS profile, or else of the AWS SDK's default chain.
func MSK(region, profile, roleARN string) Issuer {
	return func(ctx context.Context) (token string, _ time.Time, err error) {
		var expiry int64
		switch {
		case roleARN != "":
			token, expiry, err = signer.GenerateAuthTokenFromRole(ctx, region, roleARN, "ktrawl")
		case profile != "":
			token, expiry, err = signer.GenerateAuthTokenFromProfile(ctx, region, profile)
		default:
			token, expiry, err = signer.GenerateAuthToken(ctx, region)
		}
		if err != nil {
			return "", time.Time{}, fmt.Errorf("no AWS credentials for MSK IAM: %w", err)
		}
		// Temporary credentials may end before the signature does.
		return token, time.UnixMilli(min(expiry, time.Now().Add(2*time.Minute).UnixMilli())), nil
	}
}
