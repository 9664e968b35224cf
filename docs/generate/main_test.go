package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGenerate(t *testing.T) {
	dir := t.TempDir()
	if err := generate(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"man/ktrawl.1": "[TOPIC]", "man/ktrawl-history.1": "=DURATION", "completions/ktrawl.bash": "__start_ktrawl",
		"completions/_ktrawl": "#compdef ktrawl", "completions/ktrawl.fish": "complete -c ktrawl", "completions/ktrawl.ps1": "Register-ArgumentCompleter",
	} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
}
