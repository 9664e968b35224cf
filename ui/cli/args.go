package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ktrawl/ktrawl/kafkaops/units"
)

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		if meant := cmd.SuggestionsFor(args[0]); len(meant) > 0 {
			return usagef("unknown command %q: did you mean %s?", args[0], alternatives(meant))
		}
		return usagef("%s takes no argument, but got %q", cmd.Name(), args[0])
	}
	return nil
}

func someTopics(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("%s needs a topic; 'ktrawl topics' lists them", cmd.Name())
	}
	return strayArgument(args)
}

// strayArgument explains a time or an address that stands where a topic should. No topic has a colon.
func strayArgument(args []string) error {
	for _, arg := range args {
		if !strings.Contains(arg, ":") {
			continue
		}
		if _, err := units.ParseTime(arg, time.Now()); err == nil {
			return usagef("%q is not a topic: a time goes after --since or --until, in quotes if it has a date, as '2026-03-01 14:05'", arg)
		}
		return usagef("%q is not a topic: a broker's address goes after -b", arg)
	}
	return nil
}

func oneTopic(cmd *cobra.Command, args []string) error {
	if err := someTopics(cmd, args); err != nil || len(args) == 1 {
		return err
	}
	return usagef("%s takes one topic, but got %q and %q", cmd.Name(), args[0], args[1])
}

// splitAtDash separates a topic from the command after --. A topic whose name
// starts with a dash has to come after the --, and no command is named like that.
func splitAtDash(cmd *cobra.Command, args []string) (topics []string, command child) {
	dash := cmd.ArgsLenAtDash()
	if dash == 0 && len(args) > 0 && strings.HasPrefix(args[0], "-") {
		dash = 1
	}
	if dash < 0 {
		return args, nil
	}
	return args[:dash], args[dash:]
}

func topicAndCommand(cmd *cobra.Command, args []string) error {
	topics, command := splitAtDash(cmd, args)
	if len(command) == 0 && cmd.ArgsLenAtDash() > 0 {
		return usagef("no command follows --")
	}
	if len(topics) > 1 && strayArgument(topics[:2]) == nil {
		return usagef("%w; a command goes after --", oneTopic(cmd, topics[:2]))
	}
	return oneTopic(cmd, topics)
}
