// Generate writes the man pages and the shell completions that a release ships:
//
//	go run ./docs/generate DIR
//
// It is a program of its own so that ktrawl does not link a Markdown renderer.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/ui/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./docs/generate DIR")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Describe()
	root.DisableAutoGenTag = true
	prepareForMan(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "ktrawl", Manual: "ktrawl manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "ktrawl.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_ktrawl")),
		root.GenFishCompletionFile(filepath.Join(completions, "ktrawl.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "ktrawl.ps1")),
	)
}

// prepareForMan keeps "[TOPIC] [flags]" from being read as a link, and puts
// each flag's placeholder where the page would show its default.
func prepareForMan(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.NoOptDefVal == "" {
			flag.DefValue, _ = pflag.UnquoteUsage(flag)
		}
	})
	cmd.Use = strings.ReplaceAll(cmd.Use, "[", `\[`)
	for _, child := range cmd.Commands() {
		prepareForMan(child)
	}
}
