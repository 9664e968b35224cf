package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Describe returns the tree of commands, from which the reference pages are made.
func Describe() *cobra.Command { return newRootCommand(newSession(OS(""))) }

func newRootCommand(s *session) *cobra.Command {
	root := asExplorer(s, &cobra.Command{
		Use:   "ktrawl [TOPIC]",
		Short: "Explore Kafka topics from the terminal",
		Long:  "Explore Kafka topics from the terminal. With no command, ktrawl opens the explorer.",
		Example: `  ktrawl demo                                 # try it, with no Kafka
  ktrawl orders -b localhost:9092             # explore a topic
  ktrawl history orders -F client.properties  # the newest messages of each type`,
		Args:    topicOrMistype,
		Version: s.Version, SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	})
	root.Flags().Bool("version", false, "print the version")
	root.SetVersionTemplate("ktrawl " + s.Version + "\n")
	shared := root.PersistentFlags()
	shared.SortFlags = false
	addConnectFlags(shared, &s.flags)
	shared.Func("retries", "make `N` attempts to connect (default 3)", parsed(&s.attempts, between(0, 1000)))
	shared.BoolVar(&s.debug, "debug", false, "log requests to stderr")

	addGroup(root, "Read messages", newHistoryCommand(s), newSearchCommand(s), newTailCommand(s), newWaitCommand(s), newBatchCommand(s))
	addGroup(root, "Write messages", newSendCommand(s))
	addGroup(root, "Look around", newExplorerCommand(s), newTopicsCommand(s), newTypesCommand(s), newGroupsCommand(s), newDemoCommand(s))
	addGroup(root, "Set up", newProfileCommand(s), newDoctorCommand(s), newCompletionCommand(s))
	completeFlagValues(s, root)

	root.SetIn(s.In)
	root.SetOut(s.stdout())
	root.SetErr(s.Err)
	root.SetFlagErrorFunc(explainFlagError)
	root.SetHelpCommand(newHelpCommand())
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { fmt.Fprint(s.Out, helpText(cmd, s.page(s.OutWidth))) })
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// topicOrMistype takes the root's argument for a topic, unless it looks like a command.
func topicOrMistype(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	word := args[0]
	meant := root.SuggestionsFor(word)
	if word == "version" {
		meant = []string{"--version"}
	}
	switch {
	case len(meant) > 0 && len(args) == 1:
		return usagef("unknown command %q: did you mean %s? For a topic of that name, run: ktrawl ui %s", word, alternatives(meant), word)
	case len(meant) > 0:
		return usagef("unknown command %q: did you mean %s?", word, alternatives(meant))
	case len(args) > 1:
		return usagef("unknown command %q", word)
	}
	return strayArgument(args)
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if !cmd.HasParent() {
		if mistyped := topicOrMistype(cmd, cmd.Flags().Args()); mistyped != nil {
			return mistyped
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.Unwrap() != nil {
		return usagef("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if advice := adviceOnHabit(cmd, unknown.GetSpecifiedName()); advice != "" {
			return usagef("%w; %s", err, advice)
		}
		if meant := similarFlags(cmd, unknown.GetSpecifiedName()); len(meant) > 0 && unknown.GetSpecifiedShortnames() == "" {
			return usagef("%w; did you mean %s?", err, alternatives(meant))
		}
	}
	return usageError{err}
}

// adviceOnHabit translates a flag that another Kafka tool, or another command, has.
func adviceOnHabit(cmd *cobra.Command, name string) string {
	flags := cmd.Flags()
	switch name {
	case "t", "topic":
		if strings.Contains(cmd.Use, "TOPIC") {
			return "name the topic with no flag, as in: " + cmd.CommandPath() + " orders"
		}
	case "c", "count", "limit", "max", "size", "last", "max-messages":
		if flags.ShorthandLookup("n") != nil {
			return "did you mean -n?"
		}
	case "J", "json", "format":
		if flags.Lookup("output") != nil {
			return "did you mean -o json?"
		}
	case "filter", "query":
		if flags.Lookup("where") != nil {
			return "did you mean --where or --grep?"
		}
	}
	return ""
}

// similarFlags borrows cobra's suggestions, which it offers only for commands.
func similarFlags(cmd *cobra.Command, name string) []string {
	flags := &cobra.Command{SuggestionsMinimumDistance: min(2, len(name)/2)}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flags.AddCommand(&cobra.Command{Use: "--" + flag.Name, Hidden: flag.Hidden, Run: func(*cobra.Command, []string) {}})
	})
	return flags.SuggestionsFor("--" + strings.ToLower(name))
}
