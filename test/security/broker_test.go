package security_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest"
	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

// makeStores makes one CA, a broker's store, and a client's identity in every format.
const makeStores = `set -e
request() { openssl req -nodes -newkey rsa:2048 -keyout "$1.key" -subj "/CN=$1" -out "$1.pem" -x509 -days 2 "${@:2}"; }
issue() { request "$1" -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE "${@:2}"; }
keytool() { command keytool -J-XX:TieredStopAtLevel=1 -noprompt "$@"; }
request ca
request stranger
issue broker -addext subjectAltName=IP:127.0.0.1
issue client
for name in broker client; do
	openssl pkcs12 -export -name me -in $name.pem -inkey $name.key -certfile ca.pem -passout pass:store-secret -out $name.p12
done
openssl pkcs12 -export -legacy -in client.pem -inkey client.key -passout pass:store-secret -out legacy.p12
openssl pkcs8 -topk8 -in client.key -v2 aes256 -passout pass:key-secret -out aes.key
openssl pkcs8 -topk8 -in client.key -v1 PBE-SHA1-3DES -passout pass:key-secret -out 3des.key
openssl rsa -in client.key -traditional -aes128 -passout pass:key-secret -out traditional.key
for type in jks pkcs12; do
	keytool -importcert -alias ca -file ca.pem -storetype $type -keystore trust.$type -storepass trust-secret
	keytool -importcert -alias ca -file ca.pem -storetype $type -keystore keys.$type -storepass store-secret
	keytool -importkeystore -srckeystore client.p12 -srcstorepass store-secret -srcalias me \
		-destkeystore keys.$type -deststoretype $type -deststorepass store-secret -destkeypass key-secret
done
`

// awkwardPassword is what Azure Event Hubs might hand out, with a quote added.
const awkwardPassword = `Endpoint=sb://a/;Key=${x}="b`

const serverProperties = `
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS;User:alice;User:CN=client;User:$ConnectionString
ssl.keystore.location=STORES/broker.p12
ssl.keystore.password=store-secret
ssl.truststore.location=STORES/trust.jks
ssl.truststore.password=trust-secret
listener.name.mutual.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER
listener.name.expiring.sasl.enabled.mechanisms=SCRAM-SHA-512,OAUTHBEARER
listener.name.expiring.scram-sha-512.connections.max.reauth.ms=1500
listener.name.expiring.oauthbearer.connections.max.reauth.ms=1500
`

// securedKafka is one Apache Kafka node with a listener for each kind of security.
type securedKafka struct {
	*kafkatest.Cluster
	dir, stores string
	advertised  string // what the listener HIDDEN advertises; nothing listens there
	topic       string // holds one event
}

func startSecuredKafka(t *testing.T) *securedKafka {
	kafkatest.NeedKafka(t)
	k := &securedKafka{dir: t.TempDir(), stores: t.TempDir(), advertised: closedPort(t)}
	stores := exec.Command("bash", "-c", makeStores)
	stores.Dir = k.stores
	succeed(t, stores)

	var properties strings.Builder
	properties.WriteString(strings.ReplaceAll(serverProperties, "STORES", k.stores))
	for _, listener := range []string{"sasl", "both", "expiring"} {
		for mechanism, entry := range map[string]string{
			"plain": jaas("plain.PlainLoginModule", `user_alice="alice-secret"`, `user_reader="reader-secret"`,
				`user_$ConnectionString='`+awkwardPassword+`'`),
			"scram-sha-256": jaas("scram.ScramLoginModule"),
			"scram-sha-512": jaas("scram.ScramLoginModule"),
			"oauthbearer":   jaas("oauthbearer.OAuthBearerLoginModule", `unsecuredLoginStringClaim_sub="broker"`),
		} {
			properties.WriteString("listener.name." + listener + "." + mechanism + "." + entry + "\n")
		}
	}
	version, err := os.ReadFile(filepath.Join(os.Getenv("KTRAWL_TEST_KAFKA"), "version"))
	check(t, err)
	t.Cleanup(func() { succeed(t, kafkatest.Launcher("stop", k.dir)) })
	succeed(t, kafkatest.Launcher("start", k.dir, "--version", strings.TrimSpace(string(version)), "--properties", pki.File(t, properties.String()),
		"--listener", "TLS:SSL", "--listener", "MUTUAL:SSL", "--listener", "SASL:SASL_PLAINTEXT", "--listener", "BOTH:SASL_SSL",
		"--listener", "EXPIRING:SASL_PLAINTEXT", "--listener", "HIDDEN:PLAINTEXT:"+k.advertised,
		"--scram", "SCRAM-SHA-256=[name=alice,password=alice-secret]", "--scram", "SCRAM-SHA-512=[name=alice,password=alice-secret]"))

	k.Cluster = kafkatest.Attach(t, []string{k.address(t, "PLAINTEXT")})
	k.topic = k.Topic(t, 2)
	k.ProduceValues(t, k.topic, event)
	return k
}

func succeed(t *testing.T, command *exec.Cmd) {
	t.Helper()
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func (k *securedKafka) address(t *testing.T, listener string) string {
	return strings.TrimSpace(readFile(t, filepath.Join(k.dir, "node-1", listener+".address")))
}

func (k *securedKafka) store(name string) string { return filepath.Join(k.stores, name) }

// at connects to a listener with flags.
func (k *securedKafka) at(t *testing.T, listener string, flags ...string) client {
	return with(append(flags, "-b", k.address(t, listener))...)
}

// file connects to a listener with a client file, in which @ stands for the folder of the stores.
func (k *securedKafka) file(t *testing.T, listener, protocol string, lines ...string) client {
	text := "bootstrap.servers=" + k.address(t, listener) + "\nsecurity.protocol=" + protocol + "\n" + strings.Join(lines, "\n")
	return with("-F", pki.File(t, strings.ReplaceAll(text, "@", k.stores+"/")))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}
