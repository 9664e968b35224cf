package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("%s takes no argument, but got %q", cmd.Name(), args[0])
	}
	return nil
}

func someTopics(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("%s needs a topic; 'ktrawl topics' lists them", cmd.Name())
	}
	return nil
}

func oneTopic(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return usagef("%s takes one topic, but got %q and %q", cmd.Name(), args[0], args[1])
	}
	return someTopics(cmd, args)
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
	if len(topics) > 1 {
		return usagef("%w; a command goes after --", oneTopic(cmd, topics))
	}
	return oneTopic(cmd, topics)
}
