package login

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
)

func fixed(text string) Source { return func(context.Context) (string, error) { return text, nil } }

func TestTokensAreKeptForHalfTheirLife(t *testing.T) {
	now, issued := time.Unix(1000, 0), 0
	source := Reuse(func(context.Context) (string, time.Time, error) {
		issued++
		return "h." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, now.Unix()+60)) + ".s", time.Time{}, nil
	}, func() time.Time { return now })
	for _, step := range []struct{ seconds, issued int }{{0, 1}, {29, 1}, {1, 2}} {
		now = now.Add(time.Duration(step.seconds) * time.Second)
		if _, err := source(t.Context()); err != nil || issued != step.issued {
			t.Fatalf("at %d: %d tokens issued, error %v", now.Unix(), issued, err)
		}
	}
}

func TestBearerExchange(t *testing.T) {
	exchange, message, err := Bearer{fixed("t"), map[string]string{"b": "2", "a": "1"}}.Start(t.Context())
	if want := "n,,\x01auth=Bearer t\x01a=1\x01b=2\x01\x01"; err != nil || string(message) != want {
		t.Fatalf("sent %q, error %v", message, err)
	}
	if done, _, err := exchange.Next(t.Context(), nil); !done || err != nil {
		t.Errorf("an empty reply gave %v, %v", done, err)
	}
	if _, _, err := exchange.Next(t.Context(), []byte(`{"status":"invalid_token"}`)); !errors.Is(err, kafka.SASLAuthenticationFailed) {
		t.Errorf("a refusal gave %v", err)
	}
}

func TestUnusableCredentialsAreNotQuoted(t *testing.T) {
	for _, mechanism := range []sasl.Mechanism{Bearer{Token: fixed("Bearer hunter2")}, Password{ScramSHA512, "u", fixed("hunter2\a")}} {
		_, _, err := mechanism.Start(t.Context())
		if _, ok := errors.AsType[*CredentialError](err); !ok || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", mechanism.Name(), err)
		}
	}
}

func TestMSKSignsWithANamedProfile(t *testing.T) {
	file := t.TempDir() + "/credentials"
	if err := os.WriteFile(file, []byte("[dev]\naws_access_key_id=AKIDDEV\naws_secret_access_key=secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	token, _, err := MSK("eu-west-1", "dev", "")(t.Context())
	signed, _ := base64.RawURLEncoding.DecodeString(token)
	if u, _ := url.Parse(string(signed)); err != nil || !strings.HasPrefix(u.Query().Get("X-Amz-Credential"), "AKIDDEV/") {
		t.Errorf("signed %s, error %v", signed, err)
	}
}
