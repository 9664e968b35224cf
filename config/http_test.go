package config

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

// echo answers with the login that it was given. It is also a token endpoint for app:hunter2.
func echo(w http.ResponseWriter, r *http.Request) {
	switch id, secret, _ := r.BasicAuth(); {
	case r.URL.Path != "/token":
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("X-Tenant"))
	case id == "app" && secret == "hunter2":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"for-%s","expires_in":60}`, r.FormValue("scope"))
	default:
		http.Error(w, "wrong secret "+cmp.Or(secret, r.FormValue("client_secret")), http.StatusUnauthorized)
	}
}

func askRegistry(t *testing.T, flags Flags, registry string, variables ...string) (string, error) {
	t.Helper()
	env := environment(t, "version: 1\ndefault: a\nprofiles:\n  a:\n    brokers: a:1\n    registry: {"+registry+"}", variables...)
	conn, err := Resolve(t.Context(), flags, env)
	if err != nil {
		return "", err
	}
	defer conn.RegistryHTTP.CloseIdleConnections()
	response, err := conn.RegistryHTTP.Get(conn.RegistryURL)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestRegistryLogins(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(echo))
	defer server.Close()
	at := fmt.Sprintf("url: %q, ", server.URL)
	oauth := fmt.Sprintf(`oauth: {token_url: "%s/token", client_id: app, scope: read, client_secret: `, server.URL)
	for settings, want := range map[string]string{
		at + "username: u": "Basic dTpw",
		at + "token: {command: echo t}, headers: {X-Tenant: x}":                "Bearer tx",
		at + oauth + "hunter2}":                                                "Bearer for-read",
		fmt.Sprintf("url: %q", strings.Replace(server.URL, "//", "//u:q@", 1)): "Basic dTpx",
	} {
		equal(t, must(askRegistry(t, Flags{}, settings, "KTRAWL_REGISTRY_PASSWORD=p"))(t), want)
	}
	_, err := askRegistry(t, Flags{}, at+oauth+"hunter2x}")
	failsWith(t, err, "answered 401 Unauthorized: check the OAuth client id")
	_, err = askRegistry(t, Flags{}, at+"tls: {insecure: true}")
	failsWith(t, err, "use https")
}

func TestARegistryMayHaveSeveralAddresses(t *testing.T) {
	resolve := func(list string) (*Connection, error) {
		return Resolve(t.Context(), Flags{}, environment(t, "version: 1\ndefault: a\nprofiles:\n  a:\n    brokers: a:1\n    registry: {url: '"+list+"'}"))
	}
	equal(t, must(resolve("http://u:hunter,2@a:8081/, http://u:hunter,2@b:8081,"))(t).RegistryURL, "http://a:8081,http://b:8081")
	_, err := resolve("https://a,http://b")
	failsWith(t, err, "all https or all http")
}

func TestRegistryLoginGoesNowhereElse(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(echo))
	defer other.Close()
	redirecting := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	saved := fmt.Sprintf("url: %q, username: u, password: p", redirecting.URL)

	equal(t, must(askRegistry(t, Flags{Registry: other.URL}, saved))(t), "")
	equal(t, must(askRegistry(t, Flags{}, saved, "KTRAWL_REGISTRY="+other.URL))(t), "")
	equal(t, must(askRegistry(t, Flags{Registry: other.URL, Profile: "a"}, saved))(t), "Basic dTpw")
	_, err := askRegistry(t, Flags{}, saved)
	failsWith(t, err, "it redirects to "+other.URL)
}

func TestTLSVerification(t *testing.T) {
	ca, stranger := pki.NewCA(t, "ca"), pki.NewCA(t, "stranger")
	client := ca.Issue(t, "client")
	server := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	server.TLS, server.Config.ErrorLog = ca.Issue(t, "another-name").Server(ca), log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	identity := fmt.Sprintf("cert: %q, key: %q", pki.File(t, client.CertPEM()), pki.File(t, client.KeyPEM(t)))
	trusting := func(id pki.Identity) string { return fmt.Sprintf("ca: %q, ", pki.File(t, id.CertPEM())) }
	folder := strings.Replace(trusting(ca), `file"`, `"`, 1)
	for settings, want := range map[string]string{
		trusting(ca) + identity:                                 "cannot validate certificate for 127.0.0.1",
		trusting(ca) + "skip_hostname: true, " + identity:       "",
		folder + "skip_hostname: true, " + identity:             "",
		trusting(stranger) + "skip_hostname: true, " + identity: "unknown authority",
		"insecure: true, " + identity:                           "",
		"key: somewhere":                                        "a key needs its certificate",
		"ca: missing.pem":                                       "missing.pem",
	} {
		_, err := askRegistry(t, Flags{}, fmt.Sprintf("url: %q, tls: {%s}", server.URL, settings))
		if want != "" || err != nil {
			failsWith(t, err, cmp.Or(want, "no error at all"))
		}
	}
}

func TestMSKRegion(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	flags := Flags{Brokers: []string{"b-1.shop.abc.c2.kafka.eu-west-1.amazonaws.com:9098"}, SASLMechanism: "aws-msk-iam"}
	conn := must(Resolve(t.Context(), flags, environment(t, "")))(t)
	equal(t, conn.SASL.Name(), "OAUTHBEARER")
	equal(t, conn.TLS != nil, true)
	flags.Brokers = []string{"tunnel:9098"}
	_, err := Resolve(t.Context(), flags, environment(t, ""))
	failsWith(t, err, "set AWS_REGION")
}
