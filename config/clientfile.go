package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ReadClientFile reads a Java client.properties or a librdkafka file. Keys that
// do not concern connecting are ignored; a security setting that cannot be
// honoured is an error.
func ReadClientFile(path string) (Profile, error) {
	text, err := readText(path)
	if err != nil {
		return Profile{}, fmt.Errorf("reading the client file: %w", err)
	}
	p, err := parseClientFile(text)
	if err != nil {
		return Profile{}, fmt.Errorf("%s: %w", path, err)
	}
	// Java takes a relative path from the working folder. People who were sent
	// a folder of files run ktrawl from elsewhere, so look beside the file first.
	for _, store := range p.paths() {
		beside := anchor(*store, filepath.Dir(path))
		if _, err := os.Stat(beside); err == nil {
			*store = beside
		}
	}
	return p, nil
}

func parseClientFile(text string) (Profile, error) {
	s, err := parseSettings(text)
	if err != nil {
		return Profile{}, err
	}
	if len(s) == 0 {
		return Profile{}, errors.New("the file has no settings")
	}
	if err := s.refuseUnsupported(); err != nil {
		return Profile{}, err
	}
	p := Profile{Brokers: splitList(s.get("bootstrap.servers", "metadata.broker.list")), ClientID: s["client.id"]}
	protocol, err := s.protocol()
	if err != nil {
		return p, err
	}
	if strings.HasSuffix(protocol, "SSL") {
		p.TLS = s.tls()
		p.TLS.Enabled = true
	}
	if strings.HasPrefix(protocol, "SASL") {
		if p.SASL, err = s.sasl(); err != nil {
			return p, err
		}
	}
	if p.Registry, err = s.registry(p.SASL); err != nil {
		return p, err
	}
	return p, p.check()
}

func (s settings) protocol() (string, error) {
	protocol := strings.ToUpper(s["security.protocol"])
	switch protocol {
	case "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL":
		return protocol, nil
	case "":
		// Other clients would quietly connect in the clear, with no login.
		if len(s.under("sasl."))+len(s.under("ssl.")) > 0 {
			return "", errors.New("there are sasl or ssl settings but no security.protocol: set it to SASL_SSL, SSL, SASL_PLAINTEXT or PLAINTEXT")
		}
		return "PLAINTEXT", nil
	}
	return "", errors.New("security.protocol must be SASL_SSL, SSL, SASL_PLAINTEXT or PLAINTEXT, with no quotes and no comment after it")
}

// refuseUnsupported names the first setting that would otherwise be dropped at a cost in security.
func (s settings) refuseUnsupported() error {
	unsupported := []string{
		"ssl.crl.location", "ssl.cipher.suites", "ssl.engine.factory.class", "ssl.engine.location", "security.providers",
		"sasl.login.class", "sasl.oauthbearer.assertion.file", "sasl.oauthbearer.assertion.private.key.file",
	}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		name, value := strings.TrimPrefix(key, "schema.registry."), strings.ToUpper(s[key])
		switch {
		case value == "":
		case slices.Contains(unsupported, name):
			return fmt.Errorf("%s is not supported; remove it to connect without it", key)
		case (name == "ssl.keystore.type" || name == "ssl.truststore.type") && !slices.Contains([]string{"PEM", "JKS", "PKCS12"}, value):
			return fmt.Errorf("%s is not one that ktrawl reads: PEM, JKS or PKCS12", key)
		case isConnectionKey(key) && s["config.providers"] != "" && strings.Contains(value, "${"):
			return fmt.Errorf("%s uses a config provider, which ktrawl does not run: give the value, or use a profile", key)
		case isConnectionKey(withoutFirstWord(key)) && !isConnectionKey(key) && s.get("bootstrap.servers", "security.protocol", "metadata.broker.list") == "":
			return fmt.Errorf("its keys have a prefix, as in %s: remove the prefix", key)
		}
	}
	return nil
}

func withoutFirstWord(key string) string {
	_, rest, _ := strings.Cut(strings.TrimPrefix(key, "spring."), ".")
	return strings.TrimPrefix(rest, "properties.")
}

func (s settings) tls() TLS {
	t := TLS{
		CA:            s.get("ssl.truststore.location", "ssl.ca.location"),
		CAPassword:    s.secret("ssl.truststore.password"),
		Cert:          s.get("ssl.keystore.location", "ssl.certificate.location"),
		Key:           s["ssl.key.location"],
		StorePassword: s.secret("ssl.keystore.password"),
		KeyPassword:   s.secret("ssl.key.password"),
		caPEM:         inlinePEM(s.get("ssl.truststore.certificates", "ssl.ca.pem")),
		certPEM:       inlinePEM(s.get("ssl.keystore.certificate.chain", "ssl.certificate.pem")),
		keyPEM:        inlinePEM(s.get("ssl.keystore.key", "ssl.key.pem")),
	}
	if t.CA == "probe" { // librdkafka's word for the system's certificates
		t.CA = ""
	}
	algorithm, given := s["ssl.endpoint.identification.algorithm"]
	t.SkipHostname = given && (algorithm == "" || strings.EqualFold(algorithm, "none"))
	verify, given := parseBool(s["enable.ssl.certificate.verification"])
	t.Insecure = given && !verify
	if strings.EqualFold(s["ssl.enabled.protocols"], "TLSv1.3") {
		t.minVersion = tls.VersionTLS13
	}
	return t
}

// inlinePEM restores line ends that a librdkafka file had to write as \n.
func inlinePEM(text string) string { return strings.ReplaceAll(text, `\n`, "\n") }

func (s settings) registry(brokers SASL) (Registry, error) {
	urls := splitList(s["schema.registry.url"])
	if len(urls) == 0 {
		return Registry{}, nil
	}
	own := s.under("schema.registry.")
	s = union(s, own)
	r := Registry{URL: strings.Join(urls, ",")}
	if strings.HasPrefix(strings.ToLower(r.URL), "https:") {
		r.TLS = own.tls()
	}
	if strings.EqualFold(s["basic.auth.credentials.source"], "SASL_INHERIT") {
		r.Username, r.Password = brokers.Username, brokers.Password
	} else {
		r.Username, r.Password.Value, _ = strings.Cut(s["basic.auth.user.info"], ":")
	}
	switch strings.ToUpper(s["bearer.auth.credentials.source"]) {
	case "", "STATIC_TOKEN":
		r.Token = s.secret("bearer.auth.token")
	case "OAUTHBEARER":
		r.OAuth = OAuth{
			TokenURL: s["bearer.auth.issuer.endpoint.url"], ClientID: s["bearer.auth.client.id"],
			ClientSecret: s.secret("bearer.auth.client.secret"), Scope: s["bearer.auth.scope"],
		}
	case "SASL_OAUTHBEARER_INHERIT":
		r.Token, r.OAuth = brokers.Token, brokers.OAuth
	default:
		return r, errors.New("bearer.auth.credentials.source must be STATIC_TOKEN, OAUTHBEARER or SASL_OAUTHBEARER_INHERIT")
	}
	for header, value := range map[string]string{
		"target-sr-cluster":          s["bearer.auth.logical.cluster"],
		"Confluent-Identity-Pool-Id": cmp.Or(s["bearer.auth.identity.pool.id"], brokers.Extensions["identityPoolId"]),
	} {
		if value != "" && r.Username == "" {
			r.Headers = union(r.Headers, map[string]string{header: value})
		}
	}
	return r, nil
}
