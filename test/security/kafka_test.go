package security_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

func TestApacheKafka(t *testing.T) {
	k := startSecuredKafka(t)
	t.Run("mechanisms", k.testMechanisms)
	t.Run("stores", k.testStores)
	t.Run("diagnoses", k.testDiagnoses)
	t.Run("broker map", k.testBrokerMap)
	t.Run("least rights", k.testLeastRights)
	t.Run("expiring sessions", k.testExpiringSessions)
}

func login(mechanism, user string, more ...string) []string {
	return append([]string{"--sasl-mechanism", mechanism, "--username", user}, more...)
}

func (k *securedKafka) allRead(t *testing.T, clients map[string]client) {
	for name, c := range clients {
		t.Run(name, func(t *testing.T) {
			c.reads(t, k.topic)
			expect(t, c.run(t, "doctor", k.topic), 0)
		})
	}
}

func (k *securedKafka) testMechanisms(t *testing.T) {
	tokens := startTokenServer(t, "app-secret", time.Hour)
	clients := map[string]client{
		"Event Hubs style": k.file(t, "BOTH", "SASL_SSL", "ssl.truststore.location=@trust.jks", "sasl.mechanism=PLAIN",
			jaas("plain.PlainLoginModule", `username="$ConnectionString"`, `password="`+strings.ReplaceAll(awkwardPassword, `"`, `\\"`)+`"`)),
		"librdkafka file": k.file(t, "BOTH", "sasl_ssl", "ssl.ca.location=@ca.pem",
			"sasl.mechanisms=SCRAM-SHA-512", "sasl.username=alice", "sasl.password=alice-secret"),
		"OAuth client credentials": k.file(t, "BOTH", "SASL_SSL", "ssl.truststore.location=@trust.jks", tokens.settings("app-secret")),
		"OAuth token command":      k.at(t, "SASL", "--token-command", "echo "+unsignedToken("alice", time.Hour)),
	}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		clients[mechanism] = k.at(t, "SASL", login(mechanism, "alice")...).and("KTRAWL_PASSWORD=alice-secret")
		clients[mechanism+" over TLS"] = k.at(t, "BOTH", login(mechanism, "alice", "--tls-ca", k.store("ca.pem"), "--password-command", "echo alice-secret")...)
	}
	k.allRead(t, clients)
}

func (k *securedKafka) testStores(t *testing.T) {
	mutual := func(flags ...string) client {
		return k.at(t, "MUTUAL", append(flags, "--tls-ca", k.store("ca.pem"))...)
	}
	inline := func(name string) string { return strings.ReplaceAll(readFile(t, k.store(name)), "\n", " \\\n") }
	clients := map[string]client{
		"own CA":   k.at(t, "TLS", "--tls-ca", k.store("ca.pem")),
		"insecure": k.at(t, "TLS", "--tls-insecure"),
		"keytool JKS": k.file(t, "MUTUAL", "SSL", "ssl.truststore.location=@trust.jks", "ssl.truststore.password=trust-secret",
			"ssl.keystore.location=@keys.jks", "ssl.keystore.password=store-secret", "ssl.key.password=key-secret"),
		"keytool PKCS12": k.file(t, "MUTUAL", "SSL", "ssl.truststore.location=@trust.pkcs12", "ssl.truststore.password=trust-secret",
			"ssl.keystore.location=@keys.pkcs12", "ssl.keystore.password=store-secret"),
		"inline PEM": k.file(t, "MUTUAL", "SSL", "ssl.keystore.type=PEM", "ssl.truststore.certificates="+inline("ca.pem"),
			"ssl.keystore.certificate.chain="+inline("client.pem"), "ssl.keystore.key="+inline("aes.key"), "ssl.key.password=key-secret"),
		"librdkafka PEM": k.file(t, "MUTUAL", "ssl", "ssl.ca.location=@ca.pem", "ssl.certificate.location=@client.pem", "ssl.key.location=@client.key"),
	}
	for _, key := range []string{"client.key", "aes.key", "3des.key", "traditional.key"} {
		clients[key] = mutual("--tls-cert", k.store("client.pem"), "--tls-key", k.store(key)).and("KTRAWL_TLS_PASSWORD=key-secret")
	}
	for _, store := range []string{"client.p12", "legacy.p12"} {
		clients[store] = mutual("--tls-cert", k.store(store)).and("KTRAWL_TLS_PASSWORD=store-secret")
	}
	k.allRead(t, clients)
}

func (k *securedKafka) testDiagnoses(t *testing.T) {
	ca := k.store("ca.pem")
	wrong := func(mechanism string) client {
		return k.at(t, "SASL", login(mechanism, "alice")...).and("KTRAWL_PASSWORD=wrong")
	}
	for name, c := range map[string]struct {
		client
		words []string
	}{
		"plaintext to TLS":      {k.at(t, "TLS"), []string{"expects TLS", "--tls"}},
		"TLS to plaintext":      {k.at(t, "PLAINTEXT", "--tls"), []string{"plaintext port", "drop --tls"}},
		"unknown CA":            {k.at(t, "TLS", "--tls-ca", k.store("stranger.pem")), []string{"unknown authority", "--tls-ca"}},
		"no client certificate": {k.at(t, "MUTUAL", "--tls-ca", ca), []string{"client certificate", "--tls-cert"}},
		"untrusted client certificate": {k.at(t, "MUTUAL", "--tls-ca", ca, "--tls-cert", k.store("stranger.pem"), "--tls-key", k.store("stranger.key")),
			[]string{"client certificate", "--tls-cert"}},
		"no SASL":              {k.at(t, "SASL"), []string{"needs a SASL login", "--sasl-mechanism"}},
		"no SASL over TLS":     {k.at(t, "BOTH", "--tls-ca", ca), []string{"needs a SASL login"}},
		"SASL to an open port": {k.at(t, "PLAINTEXT", login("PLAIN", "alice")...).and("KTRAWL_PASSWORD=a"), []string{"does not use SASL"}},
		"mechanism not offered": {k.at(t, "EXPIRING", login("PLAIN", "alice")...).and("KTRAWL_PASSWORD=a"),
			[]string{"does not offer the SASL mechanism PLAIN", "SCRAM-SHA-512"}},
		"wrong PLAIN password": {wrong("PLAIN"), []string{"refused the SASL login", "password"}},
		"wrong SCRAM password": {wrong("SCRAM-SHA-256"), []string{"refused the SASL login", "password"}},
		"expired token": {k.at(t, "SASL", "--token-command", "echo "+unsignedToken("alice", -time.Hour)),
			[]string{"refused the SASL login", "token"}},
		"wrong client secret": {k.file(t, "SASL", "SASL_PLAINTEXT", startTokenServer(t, "right", time.Hour).settings("wrong")),
			[]string{"token endpoint", "401"}},
	} {
		t.Run(name, func(t *testing.T) { c.isTold(t, k.topic, c.words...) })
	}
}

func (k *securedKafka) testBrokerMap(t *testing.T) {
	reachable := k.address(t, "HIDDEN")
	k.at(t, "HIDDEN").isTold(t, k.topic, reachable, k.advertised, "advertised.listeners", "--broker-map")
	k.allRead(t, map[string]client{"mapped": k.at(t, "HIDDEN", "--broker-map", k.advertised+"="+reachable)})
}

func (k *securedKafka) testLeastRights(t *testing.T) {
	visible, hidden := k.Topic(t, 1), k.Topic(t, 1)
	k.ProduceValues(t, visible, event)
	for topic, rights := range map[string][]kadm.ACLOperation{k.topic: {kadm.OpRead, kadm.OpDescribe}, visible: {kadm.OpDescribe}} {
		_, err := k.Admin.CreateACLs(t.Context(), kadm.NewACLs().Allow("User:reader").Topics(topic).
			ResourcePatternType(kadm.ACLPatternLiteral).Operations(rights...))
		check(t, err)
	}
	reader := k.at(t, "SASL", login("PLAIN", "reader")...).and("KTRAWL_PASSWORD=reader-secret")
	kafkatest.Eventually(t, "the rights to apply", func() bool { return strings.Contains(reader.run(t, "doctor").Stdout, "topics visible: 2") })

	k.allRead(t, map[string]client{"history": reader})
	expect(t, reader.run(t, "wait", k.topic, "--from-beginning"), 0, "it-arrived")
	expect(t, reader.run(t, "batch", k.topic, "--from-beginning", "-n", "1"), 0, "it-arrived")
	expect(t, reader.run(t, "topics"), 0, k.topic)
	expect(t, reader.run(t, "batch", k.topic, "--group", "mine"), 1, "not authorized")
	reader.isTold(t, visible, "not authorized", "Read")
	reader.isTold(t, hidden, "not authorized", "Describe")
}

// waitsThroughExpiry runs wait until Kafka has ended its session three times, and then sends the match.
func (k *securedKafka) waitsThroughExpiry(t *testing.T, c client) {
	topic := k.Topic(t, 2)
	wait := c.startWait(t, topic, "--max-wait", "200ms")
	wait.untilLogged(t, "connected", 4)
	k.ProduceValues(t, topic, event)
	wait.findsTheEventOnce(t)
}

func (k *securedKafka) testExpiringSessions(t *testing.T) {
	t.Run("SCRAM", func(t *testing.T) {
		t.Parallel()
		password := filepath.Join(t.TempDir(), "password")
		check(t, os.WriteFile(password, []byte("alice-secret\n"), 0o600))
		k.waitsThroughExpiry(t, k.at(t, "EXPIRING", login("SCRAM-SHA-512", "alice", "--password-file", password)...))
	})
	t.Run("OAuth", func(t *testing.T) {
		t.Parallel()
		tokens := startTokenServer(t, "app-secret", 4*time.Second)
		k.waitsThroughExpiry(t, k.file(t, "EXPIRING", "SASL_PLAINTEXT", tokens.settings("app-secret")))
		if tokens.issued.Load() < 2 {
			t.Error("the token was never renewed")
		}
	})
}
