package security_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// unsignedToken is a JSON web token that Kafka's default validator accepts.
func unsignedToken(subject string, life time.Duration) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"sub":%q,"exp":%.3f}`, subject, float64(time.Now().Add(life).UnixMilli())/1000)
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + "."
}

// tokenServer issues tokens for alice to the client "app".
type tokenServer struct {
	url    string
	issued atomic.Int32
}

func startTokenServer(t *testing.T, secret string, life time.Duration) *tokenServer {
	tokens := &tokenServer{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, given, _ := r.BasicAuth(); id != "app" || given != secret || r.FormValue("grant_type") != "client_credentials" {
			http.Error(w, "refused: "+given+r.Form.Encode(), http.StatusUnauthorized)
			return
		}
		tokens.issued.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":%.0f}`, unsignedToken("alice", life), life.Seconds())
	}))
	t.Cleanup(server.Close)
	tokens.url = server.URL
	return tokens
}

// settings returns the lines of a Java client file that logs in through the server.
func (s *tokenServer) settings(secret string) string {
	return "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=" + s.url + "\n" +
		jaas("oauthbearer.OAuthBearerLoginModule", `clientId="app"`, `clientSecret="`+secret+`"`)
}
