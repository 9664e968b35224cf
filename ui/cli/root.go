package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newRootCommand(s *session) *cobra.Command {
	root := &cobra.Command{Use: "ktrawl [TOPIC]", Version: s.Version, SilenceErrors: true, SilenceUsage: true}
	root.SetIn(s.In)
	root.SetOut(s.stdout())
	root.SetErr(s.Err)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { fmt.Fprint(s.Out, helpText(cmd, s.page(s.OutWidth))) })
	return root
}
