package start

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const noLogin = "none"

// The forms keep what was typed, so that a failed attempt can be corrected.
type connectForm struct{ brokers, tls, ca, login, username, registry, name *widget.Field }

type importForm struct{ file, name *widget.Field }

func required(what string) func(string) error {
	return func(text string) error {
		if text == "" {
			return errors.New(what)
		}
		return nil
	}
}

func (s *Screen) nameField() *widget.Field {
	return &widget.Field{Label: "Save as", Hint: "a profile name, to come back to this cluster; no password is saved", Input: widget.Input{
		Placeholder: "do not save",
		Check: func(name string) error {
			if name != s.saved && slices.Contains(s.profiles, name) {
				return fmt.Errorf("there is a profile called %s already", name)
			}
			return nil
		},
	}}
}

func (s *Screen) newConnectForm() connectForm {
	return connectForm{
		brokers: &widget.Field{Label: "Brokers", Hint: "host:port, with commas between several",
			Input: widget.Input{Placeholder: "such as localhost:9092", Check: required("name at least one broker, as host:port")}},
		tls:      &widget.Field{Label: "TLS", Hint: "the brokers' certificates are verified", Options: []string{"off", "on"}},
		ca:       &widget.Field{Label: "CA file", Hint: "PEM, PKCS#12 or JKS; it turns TLS on", Input: widget.Input{Placeholder: "the system's"}},
		login:    &widget.Field{Label: "Login", Hint: "the SASL mechanism", Options: []string{noLogin, "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}},
		username: &widget.Field{Label: "Username", Hint: "the password is asked for next"},
		registry: &widget.Field{Label: "Registry", Hint: "the schema registry's URL, for Avro and Protobuf", Input: widget.Input{Placeholder: "none"}},
		name:     s.nameField(),
	}
}

func (s *Screen) newImportForm() importForm {
	return importForm{
		file: &widget.Field{Label: "File", Hint: "a Java client.properties, or a kcat or librdkafka file, as it is",
			Input: widget.Input{Placeholder: "such as ~/client.properties", Check: required("name the file")}},
		name: s.nameField(),
	}
}

func (s *Screen) editConnection() tea.Cmd {
	f := s.form
	return s.env.Edit("Connect to a cluster", "connect", func() tea.Cmd {
		flags := config.Flags{
			Brokers: strings.FieldsFunc(f.brokers.Value(), func(r rune) bool { return r == ',' || r == ' ' }),
			TLS:     f.tls.Value() == "on", TLSCA: config.ExpandHome(f.ca.Value()),
			Username: f.username.Value(), Registry: f.registry.Value(),
		}
		if f.login.Value() != noLogin {
			flags.SASLMechanism = f.login.Value()
		}
		return s.saveAndConnect(flags, f.name.Value())
	}, f.brokers, f.tls, f.ca, f.login, f.username, f.registry, f.name)
}

func (s *Screen) editImport() tea.Cmd {
	f := s.imported
	return s.env.Edit("Import a client file", "connect", func() tea.Cmd {
		return s.saveAndConnect(config.Flags{ClientConfig: config.ExpandHome(f.file.Value())}, f.name.Value())
	}, f.file, f.name)
}

func (s *Screen) saveAndConnect(flags config.Flags, name string) tea.Cmd {
	if name == "" {
		return s.Connect(flags)
	}
	replace := name == s.saved
	return s.connecting.Start(func(context.Context, app.Post) app.Finish {
		file, err := save(s.dial.Env, name, flags, replace)
		return func() tea.Cmd {
			if s.err = err; err != nil {
				return nil
			}
			s.saved = name
			s.list(file)
			return s.Connect(config.Flags{Profile: name})
		}
	})
}

func save(env config.Environment, name string, flags config.Flags, replace bool) (*config.File, error) {
	profile, err := flags.Settings()
	if err != nil {
		return nil, err
	}
	return config.Edit(env, func(file *config.File) error {
		if _, taken := file.Profiles[name]; taken && !replace {
			return fmt.Errorf("there is a profile called %s already", name)
		}
		return file.Set(name, profile)
	})
}
