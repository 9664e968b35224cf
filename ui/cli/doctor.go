package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

func newDoctorCommand(s *session) *cobra.Command {
	var kind string
	cmd := &cobra.Command{
		Use:   "doctor [TOPIC...]",
		Short: "Check the connection step by step, and say what to change",
		Long: "Check name lookup, TCP, TLS, the login, each advertised broker, the rights on the topics and the registry, in turn. " +
			"It changes nothing, and exits 1 if a check fails.",
		Example: `  ktrawl doctor -F client.properties
  ktrawl doctor orders --profile prod`,
		ValidArgsFunction: s.completeTopics,
		RunE:              func(cmd *cobra.Command, topics []string) error { return runDoctor(cmd.Context(), s, topics, kind) },
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		choiceFlag(flags, &kind, "output", "o", "`FORMAT`: table or jsonl (default table)", "table", format.JSONL)
	})
	return cmd
}

func runDoctor(ctx context.Context, s *session, topics []string, kind string) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	s.status.say(table.Faint, "checking "+conn.Name())
	var unwritten error
	err = conn.Doctor(ctx, topics, func(check kafkaops.Check) {
		if kind == format.JSONL {
			unwritten = json.NewEncoder(s.stdout()).Encode(check)
		} else {
			_, unwritten = fmt.Fprint(s.stdout(), checkText(s.page(s.OutWidth), check))
		}
	})
	if errors.Is(err, kafkaops.ErrUnhealthy) {
		return explainedError{err}
	}
	return errors.Join(err, unwritten)
}

func checkText(page table.Page, check kafkaops.Check) string {
	const verdictWidth, stepWidth = 9, 13
	style := map[kafkaops.Verdict]table.Style{
		kafkaops.CheckPassed: table.Good, kafkaops.CheckWarning: table.Warning, kafkaops.CheckFailed: table.Bad, kafkaops.CheckSkipped: table.Faint,
	}[check.Verdict]
	what := check.Subject + check.Detail
	if check.Subject != "" && check.Detail != "" {
		what = check.Subject + ": " + check.Detail
	}
	text := page.Paint(style, fmt.Sprintf("%-*s", verdictWidth, check.Verdict)) + fmt.Sprintf("%-*s%s\n", stepWidth, check.Step, format.Safe(what))
	if check.Advice != "" {
		text += strings.Repeat(" ", verdictWidth+stepWidth) + page.Paint(table.Strong, format.Safe(check.Advice)) + "\n"
	}
	return text
}
