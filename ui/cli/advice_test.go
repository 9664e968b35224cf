package cli_test

import (
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/ui/format"
)

func TestCommonMistakesAreExplained(t *testing.T) {
	k := startKafka(t)
	k.produceValues("ord-17")
	k.run(1, "search", "one", "ord-17").says(`no topic "ord-17"`, "--grep")
	k.run(1, "search", "one", "thre").hides("--grep")
	k.run(3, "search", "one", "--offset", "0:9999").says("has not reached offset 9999: its next is 1")
	k.run(0, "types", "one", "--examples", "-o", "csv").says("no place for --examples")
	k.run(3, "search", "one", "--from", "latest").says("leaves nothing to search", "--since")
}

func TestTailSaysWhyItOutlastsUntil(t *testing.T) {
	k := startKafka(t)
	j := k.start("tail", "one", "--until", "1m")
	j.stderr.await(t, "--until plus --lateness")
	j.interrupt()
	j.exits(130)
	k.run(0, "tail", "one", "--since", "5m", "--until", "1m", "--lateness", "0").hides("--lateness")
}

func TestANarrowTerminalKeepsTypesApartAndWordsWhole(t *testing.T) {
	sh, _ := startDemo(t)
	sh.errColumns = 46 // room for the longest phrase, however long the search took
	j := sh.terminal(80).run(0, "search", "orders*", "payments", "--key", "ord-48213", "--since", "9h")
	j.prints("OrderShipped", "PaymentCapt", "PaymentAuth", "PaymentDecl")
	_, summary, _ := strings.Cut(j.stderr.String(), "7 messages")
	for line := range strings.SplitSeq(summary, "\n") {
		if format.Width(line) > sh.errColumns || summary == "" {
			t.Errorf("the summary does not fit:\n%s", &j.stderr)
		}
	}
}

func TestAMembersNameAndHostAreApart(t *testing.T) {
	sh, _ := startDemo(t)
	sh.run(0, "groups", "fulfilment-service").prints(`"member":"fulfilment-service-1/127.0.0.1`)
}

func TestTailTellsOfEveryOutage(t *testing.T) {
	t.Parallel()
	k := startKafka(t)
	var away atomic.Bool
	k.fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		k.fake.KeepControl()
		if away.Load() {
			return nil, io.EOF, true
		}
		return nil, nil, false
	})
	j := k.start("tail", "one", "--max-wait", "100ms")
	j.stderr.await(t, "following")
	for range 2 {
		for _, told := range []string{"Still retrying", "Reading again"} {
			before := len(j.stderr.String())
			away.Store(told == "Still retrying")
			eventually(t, func() bool { return strings.Contains(j.stderr.String()[before:], told) }, j.stderr.String)
		}
	}
	j.interrupt()
	j.exits(130)
}

func TestLinesPastTheInputAreRefused(t *testing.T) {
	k := startKafka(t)
	k.run(1, "send", "one", "--value", "a", "--lines", "1,9").says("no message after line 1")
	k.run(0, "send", "one", "--value", "a", "--lines", "2-").says("sent 0 messages")
}
