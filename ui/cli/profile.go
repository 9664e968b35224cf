package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/report"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

func newProfileCommand(s *session) *cobra.Command {
	var output outputOptions
	list := func(*cobra.Command, []string) error { return listProfiles(s, output) }
	listCommand := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the profiles", Args: noArguments, RunE: list}
	section(listCommand, ownSection, func(flags *pflag.FlagSet) { output.addKindFlag(flags, format.JSON) })
	cmd := &cobra.Command{
		Use:        "profile",
		Short:      "Save connections, and choose the default",
		SuggestFor: []string{"config", "context"},
		Example: `  ktrawl profile import prod client.properties --read-only --color red
  ktrawl profile add local -b localhost:9092
  ktrawl profile use local`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("profile has no command %q: it has add, import, list, use, show and remove", args[0])
			}
			return nil
		},
		RunE: list,
	}
	cmd.AddCommand(
		newProfileAddCommand(s),
		newProfileImportCommand(s),
		listCommand,
		editProfileCommand(s, "use", "Make a profile the default", (*config.File).Use, "%s is now the default"),
		&cobra.Command{
			Use: "show [NAME]", Short: "Print a profile's settings, with its secrets masked",
			Args: arguments(0, 1), ValidArgsFunction: s.completeProfile,
			RunE: func(_ *cobra.Command, args []string) error { return showProfile(s, args) },
		},
		editProfileCommand(s, "remove", "Delete a profile", (*config.File).Remove, "removed %s"),
	)
	return cmd
}

func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usagef("write it as: %s %s", cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}

func editProfileCommand(s *session, name, short string, edit func(*config.File, string) error, done string) *cobra.Command {
	return &cobra.Command{
		Use: name + " NAME", Short: short, Args: arguments(1, 1), ValidArgsFunction: s.completeProfile,
		RunE: func(_ *cobra.Command, args []string) error {
			_, err := config.Edit(s.environment(), func(file *config.File) error { return edit(file, args[0]) })
			if err == nil {
				s.status.say(table.Plain, fmt.Sprintf(done, args[0]))
			}
			return err
		},
	}
}

func listProfiles(s *session, output outputOptions) error {
	file, err := config.Load(s.environment())
	if err != nil {
		return err
	}
	if len(file.Profiles) == 0 {
		s.status.say(table.Faint, "no profiles yet: make one with `ktrawl profile add` or `ktrawl profile import`")
	}
	var profiles []report.Profile
	for _, name := range file.Names() {
		p, _ := file.Profile(name)
		listed := report.Profile{Name: name, Default: name == file.Default, ReadOnly: p.ReadOnly}
		if p, err = p.Expanded(); err != nil {
			listed.Problem = "its client file cannot be used"
		}
		listed.Brokers, listed.User = append([]string{}, p.Masked().Brokers...), p.SASL.Username
		profiles = append(profiles, listed)
	}
	return s.printer(output).Profiles(profiles)
}

func showProfile(s *session, args []string) error {
	file, err := config.Load(s.environment())
	if err != nil {
		return err
	}
	name := append(args, file.Default)[0]
	if name == "" {
		return usagef("there is no default profile: name one")
	}
	p, err := file.Profile(name)
	if err != nil {
		return err
	}
	p, unreadable := p.Expanded()
	text, err := p.Masked().YAML()
	if err != nil {
		return err
	}
	if _, err := fmt.Fprint(s.stdout(), format.SafeLines(fmt.Sprintf("# %s, in %s\n%s", name, file.Path(), text))); err != nil {
		return err
	}
	return unreadable
}

func (s *session) completeProfile(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	file, err := config.Load(s.environment())
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return file.Names(), cobra.ShellCompDirectiveNoFileComp
}
