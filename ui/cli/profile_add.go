package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// profileOptions are the settings of a new profile that no connection flag gives.
type profileOptions struct {
	readOnly, replace                bool
	color, maxBytes                  string
	passwordEnv, registryPasswordEnv string
}

func (o *profileOptions) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.readOnly, "read-only", false, "refuse to send or commit through this profile")
	flags.StringVar(&o.color, "color", "", "colour the explorer's header with `COLOR`, a name such as red or #rrggbb")
	flags.StringVar(&o.maxBytes, "max-bytes", "", "stop any read after fetching `SIZE`")
	flags.StringVar(&o.passwordEnv, "password-env", "", "read the password from the variable `NAME`")
	flags.StringVar(&o.registryPasswordEnv, "registry-password-env", "", "read the registry's password from the variable `NAME`")
	flags.BoolVar(&o.replace, "replace", false, "replace a profile of the same name")
}

func newProfileAddCommand(s *session) *cobra.Command {
	var o profileOptions
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Save the connection flags as a profile",
		Example: `  ktrawl profile add local -b localhost:9092
  ktrawl profile add prod -b kafka:9093 --tls --sasl-mechanism SCRAM-SHA-512 \
    --username alice --password-command 'pass show kafka' --read-only`,
		Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return addProfile(s, args[0], s.flags, o) },
	}
	section(cmd, ownSection, o.addFlags)
	return cmd
}

func newProfileImportCommand(s *session) *cobra.Command {
	var o profileOptions
	cmd := &cobra.Command{
		Use:   "import NAME FILE",
		Short: "Make a profile of a Java or librdkafka client file",
		Long: "Make a profile that refers to a Java or librdkafka client file. The file is read on every use, " +
			"so its secrets are not copied: keep it where it is.",
		Example: "  ktrawl profile import prod ~/kafka/client.properties --read-only --color red",
		Args:    arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			flags := s.flags
			flags.ClientConfig = args[1]
			return addProfile(s, args[0], flags, o)
		},
	}
	section(cmd, ownSection, o.addFlags)
	return cmd
}

func (o profileOptions) profile(flags config.Flags) (config.Profile, error) {
	p, err := flags.Settings()
	switch {
	case err != nil:
		return p, err
	case flags.Demo || flags.Profile != "":
		return p, errors.New("--demo and --profile cannot be saved in a profile")
	case o.passwordEnv != "" && !p.SASL.Password.IsZero():
		return p, errors.New("give one of --password-env, --password-file and --password-command")
	}
	p.ReadOnly, p.Color, p.MaxBytes = o.readOnly, o.color, o.maxBytes
	p.SASL.Password.Env, p.Registry.Password.Env = o.passwordEnv, o.registryPasswordEnv
	if _, known := themes.ForTerminal(true).Banner(o.color); o.color != "" && !known {
		return p, fmt.Errorf("--color: %q is not a colour: use a name such as red, orange, green or blue, or #rrggbb", o.color)
	}
	if o.maxBytes != "" {
		if _, err := units.ParseSize(o.maxBytes); err != nil {
			return p, fmt.Errorf("--max-bytes: %w", err)
		}
	}
	return p, nil
}

func addProfile(s *session, name string, flags config.Flags, o profileOptions) error {
	p, err := o.profile(flags)
	if err != nil {
		return usageError{err}
	}
	file, err := config.Edit(s.environment(), func(file *config.File) error {
		if _, exists := file.Profiles[name]; exists && !o.replace {
			return fmt.Errorf("there is a profile %s already: add --replace, or choose another name", name)
		}
		return file.Set(name, p)
	})
	if isA[*config.UsageError](err) {
		return usageError{err}
	}
	if err != nil {
		return err
	}
	if file.Default == name {
		s.status.say(table.Plain, fmt.Sprintf("saved %s in %s, as the default", name, file.Path()))
	} else {
		s.status.say(table.Plain, fmt.Sprintf("saved %s in %s; `ktrawl profile use %[1]s` makes it the default", name, file.Path()))
	}
	if p.ClientConfig != "" {
		s.status.say(table.Faint, "it reads "+p.ClientConfig+" on every use, so keep that file")
	}
	return nil
}
