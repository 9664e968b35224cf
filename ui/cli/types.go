package cli

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/report"
)

type typesOptions struct {
	request  kafkaops.TypesRequest
	output   outputOptions
	examples bool
}

func newTypesCommand(s *session) *cobra.Command {
	var o typesOptions
	cmd := &cobra.Command{
		Use:   "types TOPIC",
		Short: "Profile each type: count, first and last seen, sizes and fields",
		Long: `Profile each type: count, share, first and last seen, sizes and fields.

It marks types that have gone quiet, and fields that appeared or vanished.`,
		Example: `  ktrawl types sensor-data --demo
  ktrawl types orders --since 1d --examples
  ktrawl types orders -o markdown > orders.md`,
		Args:              oneTopic,
		ValidArgsFunction: s.completeTopic,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.request.Topics = args
			return runTypes(cmd.Context(), s, o)
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		flags.BoolVar(&o.examples, "examples", false, "include real values from the messages")
		durationFlag(flags, &o.request.Timeout, "timeout", "print what was found after `DURATION` and exit 124")
		o.output.addKindFlag(flags, format.JSON, report.Markdown)
	})
	addQueryFlags(s, cmd, &o.request.Query)
	return cmd
}

func runTypes(ctx context.Context, s *session, o typesOptions) error {
	if o.examples && (o.output.kind == format.CSV || o.output.kind == format.Raw) {
		s.status.note("-o " + o.output.kind + " has no place for --examples: use table, json, jsonl or markdown.")
	}
	conn, err := s.open(ctx, o.request.Query, &o.output)
	if err != nil {
		return err
	}
	defer conn.Close()
	o.request.Progress = s.status.scanning
	catalogue, err := conn.Types(ctx, o.request)
	if catalogue == nil {
		return err
	}
	if err := s.printer(o.output).Types(catalogue, o.request.Query, o.examples); err != nil {
		return err
	}
	return s.summarize(format.Count(len(catalogue.Types), "type"), o.request.Query, &catalogue.Coverage, err)
}
