package ui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/ui/uitest"
)

func TestATinyTerminalGetsANoticeAndRecovers(t *testing.T) {
	s := uitest.Demo(t)
	s.WaitFor("Live")
	for _, keys := range [][]string{{}, {"enter", "enter"}, {"?"}} {
		s.Press(keys...)
		s.Resize(20, 4)
		s.WaitFor("Too small")
		s.Resize(1, 1)
		s.WaitGone("Too small")
		s.Press("j", "G")
		s.Resize(40, 10)
		s.WaitFor("1 History")
		s.Resize(80, 24)
		s.WaitFor("sensor-data", "1 History")
	}
}

// framed reports whether every line of the body ends in a border. One that
// was too wide would have lost it.
func framed(screen string) bool {
	lines := strings.Split(strings.TrimRight(screen, "\n"), "\n")
	for _, line := range lines[min(1, len(lines)):max(len(lines)-2, 1)] {
		if strings.TrimRight(line, "│╮╯") == line {
			return false
		}
	}
	return len(lines) > 3
}

func TestWideTextAndControlCharactersStayInTheirCells(t *testing.T) {
	const wide, wipe = "注文を受け付けました👩‍👩‍👧‍👦e\u0301🇯🇵", "\x1b[2J\r"
	cluster := uitest.NewCluster(t, "t")
	cluster.ProduceRecords(&kgo.Record{Topic: "t", Key: []byte(wipe + wide), Headers: []kgo.RecordHeader{{Key: wipe, Value: []byte(wipe + wide)}},
		Value: fmt.Appendf(nil, `{"type":"\u001b[2J%s","%[1]s\u001b[2J":"%s","raw":"\u009b2J\u202e"}`, wide, strings.Repeat(wide, 9))})
	for _, width := range []int{41, 58, 80, 121} {
		s := uitest.Start(t, uitest.Setup{Flags: cluster.Flags(), Topic: "t", Width: width, Height: 30})
		for _, step := range [][2]string{{"", "Found"}, {"\r\r", "Message 1"}, {"r", `{"type":`}} {
			s.Type(step[0])
			s.WaitFor(step[1], "[2J", "注文")
			s.WaitUntil("whole borders", framed)
		}
	}
}

func TestThirtyHugeValues(t *testing.T) {
	cluster, filler := uitest.NewCluster(t, "t"), strings.Repeat("0123456789abcdef", 5<<20/16)
	var want int64
	for n := range 30 {
		value := fmt.Sprintf(`{"type":"huge","n":%d,"blob":"%s","end":"needle-%[1]d"}`, n, filler)
		cluster.Produce("t", value)
		want += int64(len(value)) + 1
	}
	s := cluster.Open("t")
	s.WaitFor("Found 1/1")
	s.Press("+")
	s.WaitFor("Found 1/1 types (30 msgs)", "5 MiB")
	s.Press("enter", "G", "enter")
	s.WaitFor("Message 30 of 30", `"n": 0,`)
	s.Type("/NEEDLE\r")
	s.WaitFor(`"end": "needle-0"`)
	s.Press("y", "v")
	s.WaitFor("Press e to export it")
	path := filepath.Join(s.Dir, "all.txt")
	s.Press("esc", "esc", "e")
	s.Replace(path + "\r")
	s.WaitFor("Wrote 30 messages")
	if info, err := os.Stat(path); err != nil || info.Size() != want {
		t.Errorf("got %v, %v; want %d bytes", info, err, want)
	}
}

func TestAFloodOfNewTypesLeavesTheKeysLive(t *testing.T) {
	cluster := uitest.NewCluster(t, "t")
	cluster.Produce("t", `{"type":"first"}`)
	s := cluster.Open("t")
	s.WaitFor("Found 1/1")
	s.Press("f")
	for second := range 4 {
		values := make([]string, 20_000)
		for i := range values {
			values[i] = fmt.Sprintf(`{"type":"t%d-%d"}`, second, i)
		}
		cluster.Produce("t", values...)
		s.Press("?")
		s.WaitFor("This screen")
		s.Press("esc")
		s.WaitGone("This screen")
	}
	s.WaitFor("80k new", "dropped 78k older msgs and 78k types", "first · newest 1")
}
