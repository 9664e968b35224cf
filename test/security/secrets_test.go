package security_test

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

// planted is part of every secret in these tests, whether right or wrong.
const planted = "Zq7-pl4nted"

func assertNoSecret(t *testing.T, text string) {
	t.Helper()
	forms := []string{planted}
	for shift := range 3 { // in base64, at each alignment
		encoded := base64.StdEncoding.EncodeToString([]byte("..."[:shift] + planted))
		forms = append(forms, encoded[4:12])
	}
	for _, form := range forms {
		if strings.Contains(text, form) {
			t.Fatalf("a secret shows as %q in:\n%s", form, text)
		}
	}
}

// keepsSecrets runs the commands that say most about a connection.
func (c client) keepsSecrets(t *testing.T, topic string) {
	t.Helper()
	for _, args := range [][]string{{"history", topic}, {"doctor", topic}} {
		assertNoSecret(t, c.run(t, append(args, "--debug", "--retries", "1")...).String())
	}
}

// plantedSites is a secured cluster and registry, and a client for every place that takes a secret.
type plantedSites struct {
	topic   string
	clients func(secret string) map[string]client
}

func plantSecrets(t *testing.T) plantedSites {
	cluster, topic, caFile := startSecuredFake(t, framedEvent, planted)
	open, _ := startFake(t, event, nil)
	acceptTokens(open.Fake, func(string) bool { return false })
	basicRegistry, bearerRegistry := registry(basic("bob", planted)), registry("Bearer "+planted)
	for _, server := range []interface {
		Start()
		Close()
	}{basicRegistry, bearerRegistry} {
		server.Start()
		t.Cleanup(server.Close)
	}
	tokens := startTokenServer(t, planted, time.Hour)
	ca := pki.NewCA(t, "ca")
	me := ca.Issue(t, "me")
	keyStore, err := pkcs12.Modern.Encode(me.Key, me.Cert, nil, planted)
	check(t, err)
	block, _ := pem.Decode([]byte(readFile(t, caFile)))
	root, err := x509.ParseCertificate(block.Bytes)
	check(t, err)
	trustStore, err := pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{root}, planted)
	check(t, err)
	key, err := pkcs8.MarshalPrivateKey(me.Key, []byte(planted), nil)
	check(t, err)
	keyFile := pki.File(t, me.CertPEM()+string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: key})))
	keyStoreFile, trustStoreFile := pki.File(t, keyStore), pki.File(t, trustStore)

	alice := func(flags ...string) client {
		return with(append([]string{"-b", cluster.Address(), "--tls-ca", caFile, "--username", "alice"}, flags...)...)
	}
	loggedIn := func(flags ...string) client { return alice(flags...).and("KTRAWL_PASSWORD=" + planted) }
	file := func(lines ...string) client {
		return with("-F", pki.File(t, "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nbootstrap.servers="+cluster.Address()+
			"\nssl.truststore.location="+caFile+"\n"+strings.Join(lines, "\n")))
	}
	profile := func(settings string) client {
		return with().and("KTRAWL_CONFIG=" + pki.File(t, fmt.Sprintf("version: 1\ndefault: a\nprofiles:\n  a:\n    brokers: %s\n    tls: {ca: %q}\n    %s\n",
			cluster.Address(), caFile, strings.ReplaceAll(settings, "\n", "\n    "))))
	}
	return plantedSites{topic, func(secret string) map[string]client {
		login := jaas("plain.PlainLoginModule", `username="alice"`, `password="`+planted+`"`)
		saved := "sasl: {username: alice, password: " + planted + "}\n"
		withUser := strings.Replace(basicRegistry.URL, "//", "//bob:"+secret+"@", 1)
		return map[string]client{
			"password variable":        alice().and("KTRAWL_PASSWORD=" + secret),
			"password file":            alice("--password-file", pki.File(t, secret)),
			"password command":         alice("--password-command", "echo "+secret),
			"failing command":          alice("--password-command", "echo "+secret+" && echo "+secret+" >&2 && exit 1"),
			"token variable":           with("-b", open.Address(), "--sasl-mechanism", "OAUTHBEARER").and("KTRAWL_TOKEN=" + secret),
			"token command":            with("-b", open.Address(), "--token-command", "echo "+secret),
			"client secret":            with("-b", open.Address(), "-F", pki.File(t, "security.protocol=SASL_PLAINTEXT\n"+tokens.settings(secret))),
			"key store variable":       loggedIn("--tls-cert", keyStoreFile).and("KTRAWL_TLS_PASSWORD=" + secret),
			"registry variable":        loggedIn("--registry", basicRegistry.URL, "--registry-username", "bob").and("KTRAWL_REGISTRY_PASSWORD=" + secret),
			"registry token variable":  loggedIn("--registry", bearerRegistry.URL).and("KTRAWL_REGISTRY_TOKEN=" + secret),
			"registry URL":             loggedIn().and("KTRAWL_REGISTRY=" + withUser),
			"broker URL":               with().and("KTRAWL_BROKERS=kafka://alice:" + secret + "@" + cluster.Address()),
			"JAAS":                     file(strings.Replace(login, planted, secret, 1)),
			"broken JAAS":              file(strings.Replace(login, planted, `a"`+secret, 1)),
			"librdkafka":               file("sasl.username=alice", "sasl.password="+secret),
			"trust store in a file":    file(login, "ssl.truststore.location="+trustStoreFile, "ssl.truststore.password="+secret),
			"key password in a file":   file(login, "ssl.keystore.location="+keyFile, "ssl.key.password="+secret),
			"registry login in a file": file(login, "schema.registry.url="+basicRegistry.URL, "basic.auth.user.info=bob:"+secret),
			"registry token in a file": file(login, "schema.registry.url="+bearerRegistry.URL, "bearer.auth.token="+secret),
			"profile password":         profile("sasl: {username: alice, password: " + secret + "}"),
			"profile command":          profile("sasl: {username: alice, password: {command: echo " + secret + "}}"),
			"profile registry URL":     profile(saved + fmt.Sprintf("registry: {url: %q}", withUser)),
			"profile registry header":  profile(saved + fmt.Sprintf("registry: {url: %q, headers: {Authorization: Bearer %s}}", bearerRegistry.URL, secret)),
			"broken profile":           profile("sasl: {username: alice, password: \"" + secret),
		}
	}}
}

func TestNoCommandShowsASecret(t *testing.T) {
	sites := plantSecrets(t)
	for outcome, secret := range map[string]string{"right": planted, "wrong": planted + "-wrong"} {
		for name, c := range sites.clients(secret) {
			t.Run(outcome+"/"+name, func(t *testing.T) {
				c.keepsSecrets(t, sites.topic)
				if len(c.flags) > 0 && c.flags[0] == "-F" {
					saved := filepath.Join(t.TempDir(), "config.yaml")
					imported := with().and("KTRAWL_CONFIG="+saved).run(t, "profile", "import", "a", c.flags[1])
					if assertNoSecret(t, imported.String()); imported.Code == 0 {
						assertNoSecret(t, readFile(t, saved))
					}
					c = with().and("KTRAWL_CONFIG=" + saved)
				}
				if len(c.flags) == 0 {
					assertNoSecret(t, c.run(t, "profile", "show").String()+c.run(t, "profile", "list").String())
				}
			})
		}
	}
	// The right secrets do open everything, so the output above was that of real sessions.
	for _, name := range []string{"registry URL", "registry token in a file", "profile registry header"} {
		expect(t, sites.clients(planted)[name].run(t, "history", sites.topic), 0, "decoded_by_schema")
	}
}
