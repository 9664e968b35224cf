package security_test

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/ktrawl/ktrawl/test/kafkatest"
	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

// startFake returns a kfake whose one topic holds a value. client says how to reach it.
func startFake(t *testing.T, value string, server []kfake.Opt, client ...kgo.Opt) (*kafkatest.Cluster, string) {
	fake, err := kfake.NewCluster(server...)
	check(t, err)
	t.Cleanup(fake.Close)
	cluster := kafkatest.Attach(t, fake.ListenAddrs(), client...)
	cluster.Fake = fake
	topic := cluster.Topic(t, 3)
	cluster.ProduceValues(t, topic, value)
	return cluster, topic
}

// startSecuredFake needs TLS and alice's password. It also returns the file of its CA.
func startSecuredFake(t *testing.T, value, password string) (cluster *kafkatest.Cluster, topic, caFile string) {
	ca := pki.NewCA(t, "ca")
	cluster, topic = startFake(t, value,
		[]kfake.Opt{kfake.TLS(ca.Issue(t, "127.0.0.1").Server()), kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", password)},
		kgo.DialTLSConfig(&tls.Config{RootCAs: ca.Pool()}), kgo.SASL(plain.Auth{User: "alice", Pass: password}.AsMechanism()))
	return cluster, topic, pki.File(t, ca.CertPEM())
}

func TestDiagnosesOnAMock(t *testing.T) {
	secured, topic, ca := startSecuredFake(t, event, "right")
	at := func(flags ...string) client { return with(append(flags, "-b", secured.Address())...) }
	at("--tls-ca", ca, "--username", "alice").and("KTRAWL_PASSWORD=right").reads(t, topic)
	at("--tls-ca", ca, "--username", "alice").and("KTRAWL_PASSWORD=wrong").isTold(t, topic, "SASL login", "password")
	at("--tls-ca", ca).isTold(t, topic, "needs a SASL login")
	at("--tls").isTold(t, topic, "unknown authority", "--tls-ca")
	at().isTold(t, topic, "expect", "--tls")
	with("-b", unresolvable).isTold(t, topic, "does not resolve")
	with("-b", closedPort(t)).isTold(t, topic, "refused", "--brokers")

	web := httptest.NewUnstartedServer(http.NotFoundHandler())
	web.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew { // Go's server would wait for the end of a line
			fmt.Fprint(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		}
	}
	web.Start()
	defer web.Close()
	with("-b", web.Listener.Addr().String()).isTold(t, topic, "not Kafka's")
}

func TestSilentBrokerIsNamedAtTheDeadline(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	c := with("-b", silent.Addr().String(), "--username", "a", "--sasl-mechanism", "PLAIN").and("KTRAWL_PASSWORD=b")
	expect(t, c.run(t, "wait", "orders", "--timeout", "300ms"), 1, silent.Addr().String(), "did not answer in time")
}

func TestFirstBootstrapBrokerIsDown(t *testing.T) {
	cluster, topic := startFake(t, event, nil)
	c := with("-b", closedPort(t)+","+unresolvable+","+cluster.Brokers[0], "--retries", "1")
	for range 5 { // the addresses are tried in a random order
		c.reads(t, topic)
	}
	expect(t, c.run(t, "doctor", topic), 0, "warning", "refused")
}

func TestServiceWithOnlyOldFetchVersions(t *testing.T) {
	versions := kversion.V1_0_0() // as Azure Event Hubs began
	cluster, topic := startFake(t, event, []kfake.Opt{kfake.MaxVersions(versions)})
	var fetched atomic.Int32
	cluster.Fake.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		fetched.Store(int32(request.GetVersion()))
		return nil, nil, false
	})
	c := with("-b", cluster.Address())
	c.reads(t, topic)
	expect(t, c.run(t, "wait", topic, "--from-beginning"), 0, "it-arrived")
	expect(t, c.run(t, "batch", topic, "--from-beginning", "-n", "1"), 0, "it-arrived")
	expect(t, c.run(t, "doctor", topic), 0)
	if version := fetched.Load(); version < 4 || version > 6 {
		t.Errorf("fetched with version %d", version)
	}
}

// acceptTokens makes an open kfake answer OAUTHBEARER logins.
func acceptTokens(fake *kfake.Cluster, valid func(token string) bool) {
	fake.ControlKey(kmsg.SASLHandshake.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		response := request.ResponseKind().(*kmsg.SASLHandshakeResponse)
		if request.(*kmsg.SASLHandshakeRequest).Mechanism != "OAUTHBEARER" {
			response.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		}
		return response, nil, true
	})
	fake.ControlKey(kmsg.SASLAuthenticate.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		response := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		sent := string(request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes)
		if !valid(strings.TrimSuffix(strings.TrimPrefix(sent, "n,,\x01auth=Bearer "), "\x01\x01")) {
			response.ErrorCode, response.ErrorMessage = kerr.SaslAuthenticationFailed.Code, new("refused "+sent)
		}
		return response, nil, true
	})
}

func TestMSKIAM(t *testing.T) {
	ca := pki.NewCA(t, "ca")
	cluster, topic := startFake(t, event, []kfake.Opt{kfake.TLS(ca.Issue(t, "127.0.0.1").Server())}, kgo.DialTLSConfig(&tls.Config{RootCAs: ca.Pool()}))
	acceptTokens(cluster.Fake, func(token string) bool {
		text, _ := base64.RawURLEncoding.DecodeString(token)
		signed, err := url.Parse(string(text))
		return err == nil && signed.Host == "kafka.eu-west-1.amazonaws.com" && signed.Query().Get("Action") == "kafka-cluster:Connect" &&
			strings.HasPrefix(signed.Query().Get("X-Amz-Credential"), "AKIDGOOD/") && len(signed.Query().Get("X-Amz-Signature")) == 64
	})
	file := pki.File(t, "security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM\n"+
		"sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;\n"+
		"sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler\n")
	c := with("-F", file, "-b", cluster.Address(), "--tls-ca", pki.File(t, ca.CertPEM())).and("AWS_REGION=eu-west-1", "AWS_PROFILE=",
		"AWS_SECRET_ACCESS_KEY="+planted, "AWS_SESSION_TOKEN="+planted, "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull)
	c.and("AWS_ACCESS_KEY_ID=AKIDGOOD").reads(t, topic)
	c.and("AWS_ACCESS_KEY_ID=AKIDBAD").isTold(t, topic, "refused the SASL login")
	c.and("AWS_ACCESS_KEY_ID=AKIDBAD").keepsSecrets(t, topic)
}

// framedEvent is an Avro string under schema 1. Its text shows only once decoded.
const framedEvent = "\x00\x00\x00\x00\x01\x00"

// registry serves the one schema to requests with the right Authorization, and
// is careless enough to repeat a wrong one.
func registry(authorization string) *httptest.Server {
	const schema = `{"type":"record","name":"Ping","fields":[{"name":"decoded_by_schema","type":"long"}]}`
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch given := r.Header.Get("Authorization"); {
		case given != authorization:
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error_code":401,"message":%q}`, given+" "+password)
		case strings.HasPrefix(r.URL.Path, "/schemas/ids/1"):
			fmt.Fprintf(w, `{"schema":%q}`, schema)
		default:
			fmt.Fprint(w, "[]")
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	return server
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func TestRegistryLogins(t *testing.T) {
	cluster, topic := startFake(t, framedEvent, nil)
	ca := pki.NewCA(t, "ca")
	me := ca.Issue(t, "me")
	for name, c := range map[string]struct {
		authorization, settings, advice string
		clientCAs                       []pki.Identity
	}{
		"basic":  {authorization: basic("K1", "a/b+c:d@e"), advice: "--registry-username", settings: "basic.auth.user.info=K1:a/b+c:d@e"},
		"bearer": {authorization: "Bearer a.b.c", advice: "login", settings: "bearer.auth.token=a.b.c"},
		"mutual TLS": {clientCAs: []pki.Identity{ca}, advice: "registry.tls.cert",
			settings: "schema.registry.ssl.keystore.location=" + pki.File(t, me.CertPEM()+me.KeyPEM(t))},
	} {
		t.Run(name, func(t *testing.T) {
			server := registry(c.authorization)
			server.TLS = ca.Issue(t, "127.0.0.1").Server(c.clientCAs...)
			server.StartTLS()
			defer server.Close()
			anonymous := fmt.Sprintf("bootstrap.servers=%s\nschema.registry.url=%s\nschema.registry.ssl.truststore.location=%s\n",
				cluster.Address(), server.URL, pki.File(t, ca.CertPEM()))
			known := with("-F", pki.File(t, anonymous+c.settings))
			expect(t, known.run(t, "history", topic), 0, "decoded_by_schema")
			expect(t, known.run(t, "doctor", topic), 0, server.URL)
			with("-F", pki.File(t, anonymous)).isTold(t, topic, "registry", c.advice)
			with("-b", cluster.Address(), "--registry", server.URL).isTold(t, topic, "unknown authority", "--registry-ca")
		})
	}
}

func TestBrokerMapVerifiesTheAdvertisedName(t *testing.T) {
	ca := pki.NewCA(t, "ca")
	cluster, topic := startFake(t, event, []kfake.Opt{kfake.NumBrokers(1), kfake.TLS(ca.Issue(t, "127.0.0.1").Server())},
		kgo.DialTLSConfig(&tls.Config{RootCAs: ca.Pool()}))
	through := func(name string) client {
		return with("-b", name, "--broker-map", name+"="+cluster.Address(), "--tls-ca", pki.File(t, ca.CertPEM()))
	}
	through(closedPort(t)).reads(t, topic)
	through(unresolvable).isTold(t, topic, "certificate is not valid")
}
