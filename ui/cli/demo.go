package cli

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops/demo"
	"github.com/ktrawl/ktrawl/ui/format/report"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

func newDemoCommand(s *session) *cobra.Command {
	var o explorerOptions
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try ktrawl on a built-in cluster with live traffic",
		Long: `Open the explorer on a built-in cluster with live traffic. It needs no Kafka and leaves no files.

With no terminal, it prints the history of sensor-data. Every other command takes --demo.`,
		Args: noArguments, SuggestionsMinimumDistance: 2,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if s.flags.Demo = true; s.interactive() {
				return runExplorer(cmd.Context(), s, o)
			}
			request := defaultHistoryRequest()
			request.Query = o.query
			request.Topics = []string{demo.SensorData}
			return runHistory(cmd.Context(), s, historyOptions{request: request, output: outputOptions{kind: report.Table}})
		},
	}
	o.addFlags(cmd)
	cmd.AddCommand(newDemoServeCommand(s))
	return cmd
}

func newDemoServeCommand(s *session) *cobra.Command {
	var o demo.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Keep the demo cluster and its registry up for other programs",
		Long: `Keep the demo cluster and its schema registry up on loopback until interrupted.

It prints their addresses as the variables that ktrawl reads. Any Kafka client can write to its
topics. Nothing is kept after it ends.`,
		Example: `  ktrawl demo serve --port 19092 --registry-port 18081
  ktrawl history orders -b 127.0.0.1:19092 --registry http://127.0.0.1:18081`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runDemoServe(cmd.Context(), s, o) },
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		flags.Func("port", "the broker's `PORT` (default any free one)", parsed(&o.Port, between(0, math.MaxUint16)))
		flags.Func("registry-port", "the registry's `PORT` (default any free one)", parsed(&o.RegistryPort, between(0, math.MaxUint16)))
		flags.BoolVar(&o.Still, "still", false, "serve the seeded messages, with no live traffic")
	})
	return cmd
}

func runDemoServe(ctx context.Context, s *session, o demo.Options) error {
	cluster, err := demo.Start(ctx, o)
	if err != nil {
		return err
	}
	defer cluster.Close()
	_, err = fmt.Fprintf(s.stdout(), "export KTRAWL_BROKERS=%s\nexport KTRAWL_REGISTRY=%s\n", strings.Join(cluster.Brokers(), ","), cluster.RegistryURL())
	if err != nil {
		return err
	}
	s.status.say(table.Faint, "serving the demo: paste these lines into another shell and run ktrawl; ctrl+c stops it")
	<-ctx.Done()
	return ctx.Err()
}
