package cli

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui"
)

type explorerOptions struct {
	topic, theme string
	query        kafkaops.Query
}

func (o *explorerOptions) addFlags(cmd *cobra.Command) {
	section(cmd, "Explorer", func(flags *pflag.FlagSet) {
		flags.StringVar(&o.theme, "theme", "", "use the colours of the theme `NAME` (default by the terminal's background)")
		addLimitFlags(flags, &o.query)
		addDecodeFlags(flags, &o.query.Decode)
	})
}

// asExplorer makes cmd open the explorer, on the topic that it is given.
func asExplorer(s *session, cmd *cobra.Command) *cobra.Command {
	var o explorerOptions
	o.addFlags(cmd)
	cmd.ValidArgsFunction = s.completeTopic
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			o.topic = args[0]
		}
		return runExplorer(cmd.Context(), s, o)
	}
	return cmd
}

func newExplorerCommand(s *session) *cobra.Command {
	return asExplorer(s, &cobra.Command{
		Use:   "ui [TOPIC]",
		Short: "Open the explorer; the same as ktrawl [TOPIC]",
		Example: `  ktrawl ui orders -b localhost:9092
  ktrawl ui history    # a topic that is named like a command`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneTopic(cmd, args)
		},
	})
}

func runExplorer(ctx context.Context, s *session, o explorerOptions) error {
	if _, err := decode.New(o.query.Decode, nil); err != nil {
		return usageError{err}
	}
	if !s.interactive() {
		if o.topic != "" {
			return usagef("the explorer needs a terminal; for output to a file or a pipe, try: ktrawl history %s", o.topic)
		}
		return usagef("the explorer needs a terminal; for output to a file or a pipe, name a command, such as topics or history")
	}
	if s.debug && s.ErrWidth > 0 {
		return usagef("--debug would write over the explorer: send it to a file, with 2>debug.log")
	}
	return ui.Run(ctx, ui.Options{Dial: s.dial(), Topic: o.topic, Theme: o.theme, Query: o.query, Input: s.In, Output: s.Out})
}
