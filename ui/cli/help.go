package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/ui/format/table"
)

const (
	sectionAnnotation = "section"
	ownSection        = "Options"
	groupSection      = "Consumer group"
	connectSection    = "Connecting"
	helpWidth         = 100
)

// section adds flags that help shows under one title.
func section(cmd *cobra.Command, title string, define func(*pflag.FlagSet)) {
	flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
	flags.SortFlags = false
	define(flags)
	cmd.Flags().SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) {
		_ = flags.SetAnnotation(flag.Name, sectionAnnotation, []string{title})
		cmd.Flags().AddFlag(flag)
	})
}

// FlagSection is a titled part of a command's flags.
type FlagSection struct {
	Title  string
	Flags  *pflag.FlagSet
	Shared bool // the same in every command that has it
}

// FlagSections returns a command's flags as its help groups them, without those that it inherits.
func FlagSections(cmd *cobra.Command) []FlagSection {
	var sections []FlagSection
	add := func(title string, flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		at := slices.IndexFunc(sections, func(s FlagSection) bool { return s.Title == title })
		if at < 0 {
			at, sections = len(sections), append(sections, FlagSection{title, pflag.NewFlagSet(title, pflag.ContinueOnError), title != ownSection && title != groupSection})
			sections[at].Flags.SortFlags = false
		}
		sections[at].Flags.AddFlag(flag)
	}
	shared := cmd.Root().PersistentFlags()
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if shared.Lookup(flag.Name) != flag {
			add(cmp.Or(strings.Join(flag.Annotations[sectionAnnotation], ""), ownSection), flag)
		}
	})
	if !cmd.HasParent() {
		shared.VisitAll(func(flag *pflag.Flag) { add(connectSection, flag) })
	}
	return sections
}

// newHelpCommand replaces cobra's, which takes any unknown word for the root's TOPIC.
func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "help [COMMAND]", Short: "Explain a command",
		RunE: func(help *cobra.Command, args []string) error {
			cmd, rest, _ := help.Root().Find(args) // rest holds whatever is not a command
			if len(rest) == 0 {
				return cmd.Help()
			}
			if meant := cmd.SuggestionsFor(rest[0]); len(meant) > 0 {
				return usagef("unknown command %q: did you mean %s?", rest[0], alternatives(meant))
			}
			return usagef("unknown command %q: `%s --help` lists them", rest[0], cmd.CommandPath())
		},
		ValidArgsFunction: func(help *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			parent, _, _ := help.Root().Find(args)
			for _, cmd := range parent.Commands() {
				if cmd.IsAvailableCommand() {
					names = append(names, cobra.CompletionWithDesc(cmd.Name(), cmd.Short))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
}

func helpText(cmd *cobra.Command, page table.Page) string {
	var text strings.Builder
	block := func(title, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
			fmt.Fprintf(&text, "\n%s\n%s\n", page.Paint(table.Strong, title), body)
		}
	}
	width := min(cmp.Or(page.Width, helpWidth), helpWidth)
	for i, paragraph := range strings.Split(cmp.Or(cmd.Long, cmd.Short), "\n\n") {
		text.WriteString(strings.Repeat("\n", min(i, 1)) + wrap(paragraph, width))
	}
	block("Usage", usageLines(cmd))
	for _, group := range cmd.Groups() {
		block(group.Title, commandList(cmd, group.ID))
	}
	block("Commands", commandList(cmd, ""))
	block("Examples", cmd.Example)
	for _, section := range FlagSections(cmd) {
		block(section.Title, section.Flags.FlagUsagesWrapped(width))
	}
	if cmd.HasParent() {
		block(connectSection, "  -b HOST:PORT, --profile NAME, -F FILE or --demo; more in 'ktrawl --help'.")
	}
	return text.String()
}

// wrap breaks lines only at spaces, so that a flag's name stays whole.
func wrap(paragraph string, width int) (lines string) {
	line := ""
	for word := range strings.FieldsSeq(paragraph) {
		if line != "" && len(line)+1+len(word) > width {
			lines, line = lines+line+"\n", ""
		}
		line = strings.TrimSpace(line + " " + word)
	}
	return lines + line + "\n"
}

func usageLines(cmd *cobra.Command) string {
	use := cmd.Use
	if cmd.HasParent() {
		use = cmd.Parent().CommandPath() + " " + use
	}
	before, child, hasChild := strings.Cut(use, " [--")
	lines := "  " + before + " [flags]"
	if hasChild {
		lines += " [--" + child
	}
	if cmd.HasAvailableSubCommands() && !strings.HasSuffix(use, " COMMAND") {
		lines += "\n  " + cmd.CommandPath() + " COMMAND [flags]"
	}
	return lines
}

func commandList(cmd *cobra.Command, group string) string {
	var list strings.Builder
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() && child.GroupID == group {
			fmt.Fprintf(&list, "  %-12s%s\n", child.Name(), child.Short)
		}
	}
	return list.String()
}
