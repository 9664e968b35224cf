package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

func newProfileCommand(s *session) *cobra.Command {
	list := func(*cobra.Command, []string) error { return listProfiles(s) }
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
		&cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the profiles", Args: noArguments, RunE: list},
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

func listProfiles(s *session) error {
	file, err := config.Load(s.environment())
	if err != nil {
		return err
	}
	if len(file.Profiles) == 0 {
		s.status.say(table.Faint, "no profiles yet: make one with `ktrawl profile add` or `ktrawl profile import`")
		return nil
	}
	var rows [][]table.Cell
	for _, name := range file.Names() {
		p, _ := file.Profile(name)
		var notes []string
		if name == file.Default {
			notes = append(notes, "default")
		}
		if p.ReadOnly {
			notes = append(notes, "read-only")
		}
		if p, err = p.Expanded(); err != nil {
			notes = append(notes, "its client file cannot be used")
		}
		rows = append(rows, []table.Cell{table.Text(name), table.Text(strings.Join(p.Masked().Brokers, ",")), table.Text(p.SASL.Username), table.Text(strings.Join(notes, ", "))})
	}
	columns := []table.Column{{Title: "NAME", Style: table.Accent, Whole: true}, {Title: "BROKERS"}, {Title: "USER", Sparse: true}, {Title: "NOTES", Sparse: true}}
	_, err = s.stdout().Write(s.page(s.OutWidth).Append(nil, columns, rows))
	return err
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
