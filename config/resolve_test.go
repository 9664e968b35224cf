package config

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

const twoProfiles = `version: 1
default: prod
profiles:
  prod:
    brokers: prod:9092
    read_only: true
    sasl: {mechanism: plain, username: alice, password: hunter2}
    registry: {url: "http://registry", username: alice, password: hunter2}
  dev:
    brokers: dev:9092
    sasl: {mechanism: plain, username: dev}
`

func TestPrecedence(t *testing.T) {
	clientFile := pki.File(t, "bootstrap.servers=file:9092")
	for name, c := range map[string]struct {
		flags     Flags
		variables []string
		want      string // brokers, login, copied flags
	}{
		"the default profile":              {want: "prod:9092 |alice|hunter2 --profile prod"},
		"a flag drops the default's login": {flags: Flags{Brokers: []string{"a"}}, want: "a:9092  --brokers a"},
		"so does a variable":               {variables: []string{"KTRAWL_BROKERS=a:1, b:2"}, want: "a:1,b:2  --brokers a:1,b:2"},
		"a flag beats a variable":          {Flags{Brokers: []string{"a:1"}}, []string{"KTRAWL_BROKERS=b:2"}, "a:1  --brokers a:1"},
		"and a profile in a variable":      {Flags{Brokers: []string{"a:1"}}, []string{"KTRAWL_PROFILE=prod"}, "a:1  --brokers a:1"},
		"a profile in a variable stays put": {
			variables: []string{"KTRAWL_PROFILE=prod", "KTRAWL_BROKERS=b:2"}, want: "prod:9092 |alice|hunter2 --profile prod"},
		"a variable beats the default's password": {variables: []string{"KTRAWL_PASSWORD=p"}, want: "prod:9092 |alice|p --profile prod"},
		"an explicit profile ignores variables": {
			Flags{Profile: "prod"}, []string{"KTRAWL_BROKERS=b:2", "KTRAWL_PASSWORD=p", "KTRAWL_BROKER_MAP=prod=b"}, "prod:9092 |alice|hunter2 --profile prod"},
		"but takes a password that it lacks": {Flags{Profile: "dev"}, []string{"KTRAWL_PASSWORD=p"}, "dev:9092 |dev|p --profile dev"},
		"a flag redirects an explicit profile": {
			flags: Flags{Profile: "prod", Brokers: []string{"a:1"}}, want: "a:1 |alice|hunter2 --profile prod --brokers a:1"},
		"a client file ignores both": {Flags{ClientConfig: clientFile}, []string{"KTRAWL_BROKERS=b:2"}, "file:9092  --client-config " + clientFile},
		"so does the demo":           {Flags{Demo: true}, []string{"KTRAWL_BROKERS=b:2"}, "  --demo"},
		"variables become flags": {
			variables: []string{"KTRAWL_BROKERS=[::1]", "KTRAWL_TLS=True", "KTRAWL_USERNAME=u", "KTRAWL_PASSWORD=p", "KTRAWL_REGISTRY=http://r:hunter2@host/", "KTRAWL_BROKER_MAP=a=b:1"},
			want:      "[::1]:9092 |u|p --brokers [::1] --username u --registry http://host --registry-username r --tls --broker-map a=b:1"},
	} {
		t.Run(name, func(t *testing.T) {
			conn := must(Resolve(t.Context(), c.flags, environment(t, twoProfiles, c.variables...)))(t)
			equal(t, fmt.Sprint(strings.Join(conn.Brokers, ","), " ", firstLogin(t, conn), " ", strings.Join(conn.Args, " ")), c.want)
			equal(t, conn.ReadOnly, conn.Name == "prod")
		})
	}
	equal(t, must(Resolve(t.Context(), Flags{}, environment(t, "")))(t).Brokers, []string{"localhost:9092"})
}

func TestWrongFlagsAreUsageErrors(t *testing.T) {
	one := []string{"a:1"}
	for want, flags := range map[string]Flags{
		"add --profile prod":        {BrokerMap: []string{"prod=elsewhere"}},
		"ADVERTISED=REACHABLE":      {Brokers: one, BrokerMap: []string{"a"}},
		"port from 1 to 65535":      {Brokers: []string{"a:99999"}},
		"no user or password":       {Brokers: []string{"u:hunter2@a:1"}},
		"needs --sasl-mechanism":    {Brokers: one, Username: "u"},
		"add --username":            {Brokers: one, SASLMechanism: "scram_sha_512"},
		`"gssapi" is not supported`: {Brokers: one, SASLMechanism: "gssapi"},
		"needs a token":             {Brokers: one, SASLMechanism: "oauthbearer"},
		"a password needs a user":   {Brokers: one, PasswordCommand: "echo hunter2"},
		"http:// or https://":       {Brokers: one, Registry: "u:hunter2@registry"},
		"take the password out":     {Brokers: one, Registry: "http://u:hunter2@registry"},
		"a cluster of its own":      {Brokers: one, Demo: true},
		"not both":                  {Profile: "dev", ClientConfig: "file"},
		"no bootstrap.servers":      {ClientConfig: pki.File(t, "client.id=a")},
	} {
		_, err := Resolve(t.Context(), flags, environment(t, twoProfiles))
		failsWith(t, err, want)
		if _, ok := errors.AsType[*UsageError](err); !ok {
			t.Errorf("%v is not a usage error", err)
		}
	}
}

func TestListenerPrefixTurnsOnTLS(t *testing.T) {
	conn := must(Resolve(t.Context(), Flags{Brokers: []string{"SASL_SSL://a:9093"}}, environment(t, "")))(t)
	equal(t, conn.Brokers, []string{"a:9093"})
	equal(t, conn.TLS != nil && !conn.TLS.InsecureSkipVerify, true)
}

func TestSecretSources(t *testing.T) {
	resolve := func(flags Flags, prompt func(string) (string, error)) (*Connection, error) {
		env := environment(t, twoProfiles)
		env.Prompt = prompt
		return Resolve(t.Context(), flags, env)
	}
	typed := func(label string) (string, error) { return label, nil }
	equal(t, firstLogin(t, must(resolve(Flags{Profile: "dev"}, typed))(t)), "|dev|Enter the password of dev")
	equal(t, firstLogin(t, must(resolve(Flags{Username: "eve"}, typed))(t)), "|eve|Enter the password of eve")
	equal(t, firstLogin(t, must(resolve(Flags{PasswordCommand: "echo printed"}, nil))(t)), "|alice|printed")
	equal(t, firstLogin(t, must(resolve(Flags{Brokers: []string{"a"}, TokenCommand: "echo t"}, nil))(t)), "n,,|auth=Bearer t||")

	file := pki.File(t, "\ufefffirst\r\n")
	conn := must(resolve(Flags{PasswordFile: file}, nil))(t)
	equal(t, firstLogin(t, conn), "|alice|first")
	equal(t, os.WriteFile(file, []byte("rotated"), 0o600), nil)
	equal(t, firstLogin(t, conn), "|alice|rotated")

	for want, flags := range map[string]Flags{
		"set KTRAWL_PASSWORD": {Profile: "dev"},
		"its command failed":  {PasswordCommand: "echo hunter2 >&2 && exit 3"},
		"is empty":            {PasswordFile: pki.File(t, "\n")},
	} {
		_, err := resolve(flags, nil)
		failsWith(t, err, want)
	}
}

func TestMaskedShowsNoSecret(t *testing.T) {
	p := Profile{
		SASL:     SASL{OAuth: OAuth{TokenURL: "https://id/token?key=hunter2"}},
		Registry: Registry{URL: "https://u:a/hunter2@r", Headers: map[string]string{"Key": "hunter2"}, OAuth: OAuth{TokenURL: "hunter2@id"}},
		TLS:      TLS{keyPEM: "hunter2"},
	}
	for _, secret := range []Secret{{Value: "hunter2"}, {Command: "echo hunter2"}, {Command: "A=hunter2 get"}} {
		for _, slot := range p.secrets() {
			*slot = secret
		}
		if text := string(must(p.Masked().YAML())(t)); strings.Contains(text, "hunter2") || !strings.Contains(text, "@r") {
			t.Error(text)
		}
	}
	equal(t, p.Registry.Headers["Key"], "hunter2")
}

func TestMaskedShowsEachRegistryAddress(t *testing.T) {
	for list, want := range map[string]string{
		"http://u:hunter,2@a:1,http://u:hunter2@b:2": "http://********@a:1,http://********@b:2",
		"http://u:hunter,2://@a:1":                   "http://********@a:1",
	} {
		if got := (Profile{Registry: Registry{URL: list}}).Masked().Registry.URL; got != want {
			t.Errorf("%s is shown as %s", list, got)
		}
	}
}
