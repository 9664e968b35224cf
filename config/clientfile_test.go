package config

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

const javaFile = `# from the platform team
bootstrap.servers=one:9093, two:9093
security.protocol=SASL_SSL
sasl.mechanism=PLAIN
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \
    username="$ConnectionString" \
    password="Endpoint=sb://a/;Key=${HOME}=\\"q'\\\\";
session.timeout.ms : 45000
schema.registry.url=https://registry,https://second
basic.auth.credentials.source=USER_INFO
basic.auth.user.info=K1:a/b+c:d@e
`

func TestJavaFileAsPeopleSaveIt(t *testing.T) {
	want := Profile{
		Brokers: List{"one:9093", "two:9093"}, TLS: TLS{Enabled: true},
		SASL:     SASL{Mechanism: "PLAIN", Username: "$ConnectionString", Password: Secret{Value: `Endpoint=sb://a/;Key=${HOME}="q'\`}},
		Registry: Registry{URL: "https://registry,https://second", Username: "K1", Password: Secret{Value: "a/b+c:d@e"}},
	}
	for name, text := range map[string]string{
		"clean":           javaFile,
		"CRLF":            strings.ReplaceAll(javaFile, "\n", "\r\n"),
		"trailing spaces": strings.ReplaceAll(javaFile, "\n", " \t\n"),
		"byte order mark": "\ufeff" + javaFile,
		"no last newline": strings.TrimSpace(javaFile),
		"lower case":      strings.NewReplacer("SASL_SSL", "sasl_ssl", "=PLAIN", "=plain").Replace(javaFile),
		"Latin-1 comment": "# caf\xe9\n" + javaFile,
	} {
		t.Run(name, func(t *testing.T) { equal(t, must(ReadClientFile(pki.File(t, text)))(t), want) })
	}
}

func TestClientFileDialects(t *testing.T) {
	const bearer = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\n"
	oauth := OAuth{TokenURL: "https://id/token", ClientID: "app", ClientSecret: Secret{Value: "s"}, Scope: "kafka"}
	withCA := oauth
	withCA.TLS.CA = "id.pem"
	for name, c := range map[string]struct {
		text string
		want Profile
	}{
		"librdkafka keeps backslashes": {
			"metadata.broker.list=a:1\nsecurity.protocol=sasl_ssl\nsasl.mechanisms=SCRAM-SHA-256\nsasl.username=u\nsasl.password=a\\tb#\\\n" +
				"ssl.ca.location=C:\\users\\ca.pem\nenable.ssl.certificate.verification=false\n",
			Profile{Brokers: List{"a:1"}, TLS: TLS{Enabled: true, CA: `C:\users\ca.pem`, Insecure: true},
				SASL: SASL{Mechanism: "SCRAM-SHA-256", Username: "u", Password: Secret{Value: `a\tb#\`}}},
		},
		"Java stores": {
			"security.protocol=SSL\nssl.truststore.location=t.jks\nssl.truststore.password=a\nssl.keystore.location=k.p12\nssl.keystore.type=PKCS12\n" +
				"ssl.keystore.password=b\nssl.key.password=c\nssl.endpoint.identification.algorithm=\nssl.enabled.protocols=TLSv1.3",
			Profile{TLS: TLS{Enabled: true, CA: "t.jks", CAPassword: Secret{Value: "a"}, Cert: "k.p12", StorePassword: Secret{Value: "b"},
				KeyPassword: Secret{Value: "c"}, SkipHostname: true, minVersion: tls.VersionTLS13}},
		},
		"JAAS with comments, single quotes and bare words": {
			"security.protocol=SASL_PLAINTEXT\nsasl.jaas.config=PlainLoginModule required /* why */ username = bob password='a//b\\\\101';",
			Profile{SASL: SASL{Mechanism: "PLAIN", Username: "bob", Password: Secret{Value: "a//bA"}}},
		},
		"Kafka OAuth": {
			bearer + "sasl.oauthbearer.token.endpoint.url=https://id/token\n" +
				"sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler\n" +
				`sasl.jaas.config=OAuthBearerLoginModule required clientId="app" clientSecret="s" scope="kafka" extension_identityPoolId="p";` +
				"\nschema.registry.url=http://r\nbearer.auth.credentials.source=SASL_OAUTHBEARER_INHERIT\nbearer.auth.logical.cluster=lsrc",
			Profile{SASL: SASL{Mechanism: "OAUTHBEARER", OAuth: oauth, Extensions: map[string]string{"identityPoolId": "p"}},
				Registry: Registry{URL: "http://r", OAuth: oauth, Headers: map[string]string{"target-sr-cluster": "lsrc", "Confluent-Identity-Pool-Id": "p"}}},
		},
		"Strimzi OAuth": {
			bearer + `sasl.jaas.config=OAuthBearerLoginModule required oauth.client.id="app" oauth.client.secret="s" oauth.scope="kafka" ` +
				`oauth.token.endpoint.uri="https://id/token" oauth.ssl.truststore.location="id.pem";`,
			Profile{SASL: SASL{Mechanism: "OAUTHBEARER", OAuth: withCA}},
		},
		"librdkafka OAuth": {
			bearer + "sasl.oauthbearer.method=oidc\nsasl.oauthbearer.client.id=app\nsasl.oauthbearer.client.secret=s\nsasl.oauthbearer.scope=kafka\n" +
				"sasl.oauthbearer.token.endpoint.url=https://id/token\nsasl.oauthbearer.extensions=a=1,B=2",
			Profile{SASL: SASL{Mechanism: "OAUTHBEARER", OAuth: oauth, Extensions: map[string]string{"a": "1", "B": "2"}}},
		},
		"a token file": {
			bearer + "sasl.oauthbearer.token.endpoint.url=file:///run/token",
			Profile{SASL: SASL{Mechanism: "OAUTHBEARER", Token: Secret{File: "/run/token"}}},
		},
		"MSK": {
			"security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM\nsasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler\n" +
				`sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required awsProfileName="dev";`,
			Profile{TLS: TLS{Enabled: true}, SASL: SASL{Mechanism: mskIAM, AWS: AWS{Profile: "dev"}}},
		},
		"registry token and stores": {
			"schema.registry.url=https://r\nschema.registry.bearer.auth.token=t\nschema.registry.ssl.truststore.location=r.jks",
			Profile{Registry: Registry{URL: "https://r", Token: Secret{Value: "t"}, TLS: TLS{CA: "r.jks"}}},
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, must(parseClientFile(c.text))(t), c.want) })
	}
}

func TestClientFileNeverDowngrades(t *testing.T) {
	const sasl = "security.protocol=SASL_SSL\n"
	for text, want := range map[string]string{
		sasl + "sasl.mechanism=GSSAPI":                                      `"GSSAPI" is not supported`,
		sasl + "sasl.jaas.config=Krb5LoginModule required useKeyTab=true;":  `"GSSAPI" is not supported`,
		sasl + "sasl.username=a":                                            "means GSSAPI",
		"security.protocl=SASL_SSL\nsasl.password=hunter2":                  "no security.protocol",
		"security.protocol=SSL # hunter2":                                   "security.protocol must be",
		"security.protocol=SSL\nssl.crl.location=a":                         "ssl.crl.location is not supported",
		"security.protocol=SSL\nssl.keystore.type=PKCS11":                   "ssl.keystore.type",
		"spring.kafka.security.protocol=SSL":                                "have a prefix",
		"bootstrap.servers=a:1 # prod":                                      "put comments on lines of their own",
		"# nothing\n":                                                       "no settings",
		"consumer.security.protocol=SSL":                                    "have a prefix",
		sasl + "config.providers=file\nssl.key.password=${file:a:hunter2}":  "config provider",
		sasl + "sasl.mechanism=PLAIN\nsasl.login.callback.handler.class=My": "cannot run",
		sasl + `sasl.jaas.config=M required password="hunter2"`:             "must end with ;",
		sasl + `sasl.jaas.config=M required password="a\"hunter2";`:         "a quote inside a value",
		sasl + `sasl.jaas.config=M password="hunter2";`:                     "one entry",
		sasl + "sasl.mechanism=PLAIN\nsasl.password=hunter2\xe9":            "sasl.password is not UTF-8",
		"a=\\uhunter2": "not a properties file",
		"schema.registry.url=https://u:hunter2/x@r":                                                    "registry's address",
		sasl + "sasl.mechanism=SCRAM-SHA-256\nsasl.jaas.config=M required tokenauth=true;":             "delegation tokens",
		sasl + "sasl.jaas.config=OAuthBearerLoginModule required unsecuredLoginStringClaim_sub=alice;": "client credentials",
	} {
		_, err := parseClientFile(text)
		failsWith(t, err, want)
	}
	_, err := ReadClientFile(pki.File(t, make([]byte, maxFileSize+1)))
	failsWith(t, err, "larger than 4 MiB")
}

func TestImportLeavesSecretsInTheirFile(t *testing.T) {
	path := pki.File(t, javaFile+"ssl.truststore.location=ca.pem\n")
	ca := filepath.Join(filepath.Dir(path), "ca.pem")
	equal(t, os.WriteFile(ca, nil, 0o600), nil)
	imported := must(Flags{ClientConfig: path}.Settings())(t)
	equal(t, imported, Profile{ClientConfig: path})
	equal(t, must(imported.Expanded())(t).TLS.CA, ca)
}

func FuzzClientFile(f *testing.F) {
	f.Add(javaFile)
	f.Add("security.protocol=ssl\nssl.ca.location=a\\b")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parseClientFile(text)
		s, _ := parseSettings(text)
		if err == nil && strings.Contains(strings.ToUpper(s["security.protocol"]), "SSL") && !p.TLS.Enabled {
			t.Error("TLS was dropped")
		}
	})
}
