package cli

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
)

// completionTimeout is how long a press of tab may wait for a cluster.
const completionTimeout = 2 * time.Second

func shells() []string { return []string{"bash", "zsh", "fish", "powershell"} }

func newCompletionCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print a completion script for bash, zsh, fish or powershell",
		Long:  "Print a script for bash, zsh, fish or powershell that completes commands, flags and topic names.",
		Example: `  source <(ktrawl completion bash)
  ktrawl completion zsh > "${fpath[1]}/_ktrawl"
  ktrawl completion fish > ~/.config/fish/completions/ktrawl.fish`,
		ValidArgs: shells(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(shells(), args[0]) {
				return usagef("name one shell: %s", alternatives(shells()))
			}
			return writeCompletion(cmd.Root(), args[0], s.stdout())
		},
	}
}

func writeCompletion(root *cobra.Command, shell string, w io.Writer) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(w, true)
	case "zsh":
		return root.GenZshCompletion(w)
	case "fish":
		return root.GenFishCompletion(w, true)
	}
	return root.GenPowerShellCompletionWithDesc(w)
}

// completeFlagValues teaches the shell the values of the flags that have a known set.
func completeFlagValues(s *session, cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if choices := flag.Annotations[choicesAnnotation]; choices != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		} else if flag.Name == "topic" {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, s.completeTopics)
		}
	})
	for _, child := range cmd.Commands() {
		completeFlagValues(s, child)
	}
}

func (s *session) completeTopic(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return s.completeTopics(cmd, args, typed)
}

// completeTopics stays silent about any failure, and never asks for a password.
func (s *session) completeTopics(cmd *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	dial := s.dial()
	dial.Env.Prompt, dial.Attempts, dial.Log = nil, 1, nil
	conn, err := app.Connect(ctx, dial)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer conn.Close()
	topics, _ := conn.TopicNames(ctx)
	for _, t := range topics {
		if strings.HasPrefix(t.Name, typed) && (!t.Internal || typed != "") && format.ShellWord(t.Name) == t.Name {
			names = append(names, t.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
