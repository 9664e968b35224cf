// Package manual tests the README and the pages under docs/.
package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// prelude runs a ktrawl command for real only on the demo. Any other would
// need the reader's own cluster, so its command and flags are only parsed.
const prelude = `set -o pipefail
ktrawl() {
	case " $* " in
	*" --timeout "*" --demo "* | *" --demo "*" --timeout "*) "$BINARY" "$@" ;;
	" tail "*" --demo "*) "$BINARY" "$@" --timeout 2s ;;
	*" --demo "*) "$BINARY" "$@" ;;
	*) "$BINARY" --help=true "$@" ;;
	esac
}
`

func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

func TestShellExamples(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the examples are written for bash")
	}
	block := regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	command := regexp.MustCompile(`(?m)^ktrawl (.*[\\|]\n)*.*`)
	onDemo := 0
	for path, text := range pages(t) {
		for _, example := range block.FindAllStringSubmatch(text, -1) {
			for _, line := range command.FindAllString(example[1], -1) {
				onDemo += strings.Count(line, "--demo")
				t.Run(filepath.Base(path), func(t *testing.T) {
					t.Parallel()
					runExample(t, line)
				})
			}
		}
	}
	if onDemo == 0 {
		t.Error("found no example to run")
	}
}

func runExample(t *testing.T, line string) {
	for _, tool := range []string{"jq", "kcat"} {
		if _, err := exec.LookPath(tool); err != nil && strings.Contains(line, tool+" ") {
			t.Skip("the example needs", tool)
		}
	}
	shell := exec.CommandContext(t.Context(), "bash", "-c", prelude+line)
	shell.Dir = t.TempDir()
	shell.Env = kafkatest.Command(t).Env
	shell.Env = append(shell.Env, "BINARY="+kafkatest.Binary(t), "HOME="+shell.Dir)
	// Completion scripts go to the reader's own folders.
	if strings.HasPrefix(line, "ktrawl completion") {
		shell.Args[2], _, _ = strings.Cut(shell.Args[2], " > ")
	}
	if output, err := shell.CombinedOutput(); err != nil {
		t.Errorf("%s\n%v\n%s", line, err, output)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]+)[)#]`)
	for path, text := range pages(t) {
		for _, target := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), target[1])); err != nil {
				t.Errorf("%s links to %s, which is missing", path, target[1])
			}
		}
	}
}
