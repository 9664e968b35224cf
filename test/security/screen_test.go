package security_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

// explorer opens the explorer with the client's flags and variables.
func (c client) explorer(t *testing.T, topic string) *uitest.Session {
	setup := uitest.Setup{Topic: topic, Width: 200, Env: map[string]string{}, Files: map[string]string{}}
	f := &setup.Flags
	fields := map[string]*string{
		"-F": &f.ClientConfig, "--tls-ca": &f.TLSCA, "--tls-cert": &f.TLSCert, "--username": &f.Username, "--sasl-mechanism": &f.SASLMechanism,
		"--password-file": &f.PasswordFile, "--password-command": &f.PasswordCommand, "--token-command": &f.TokenCommand,
		"--registry": &f.Registry, "--registry-username": &f.RegistryUsername,
	}
	for i := 0; i < len(c.flags); i += 2 {
		if c.flags[i] == "-b" {
			f.Brokers = []string{c.flags[i+1]}
		} else {
			*fields[c.flags[i]] = c.flags[i+1]
		}
	}
	for _, variable := range c.variables {
		name, value, _ := strings.Cut(variable, "=")
		if setup.Env[name] = value; name == "KTRAWL_CONFIG" {
			setup.Files["config.yaml"] = readFile(t, value)
		}
	}
	return uitest.Start(t, setup)
}

func TestNoScreenShowsASecret(t *testing.T) {
	sites := plantSecrets(t)
	settled := regexp.MustCompile(`Found \d|✗`)
	for outcome, secret := range map[string]string{"right": planted, "wrong": planted + "-wrong"} {
		for name, c := range sites.clients(secret) {
			if name == "broker URL" { // refused before the explorer opens
				continue
			}
			t.Run(outcome+"/"+name, func(t *testing.T) {
				c.explorer(t, sites.topic).WaitUntil("a result or an error", func(screen string) bool {
					assertNoSecret(t, strings.Join(strings.Fields(screen), "")) // also where lines wrap
					return settled.MatchString(screen)
				})
			})
		}
	}
}

func TestTypedPasswordIsNotShown(t *testing.T) {
	cluster, topic, ca := startSecuredFake(t, event, planted)
	session := uitest.Start(t, uitest.Setup{Topic: topic, Flags: config.Flags{Brokers: cluster.Brokers, TLSCA: ca, Username: "alice"}})
	session.WaitFor("password of alice")
	session.Type(planted)
	assertNoSecret(t, session.WaitFor(strings.Repeat("•", len(planted))))
	session.Press("enter")
	assertNoSecret(t, session.WaitFor("it-arrived"))
}
