// Ktrawl is a terminal explorer for Kafka topics.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/ktrawl/ktrawl/ui/cli"
)

// version is set by the release build.
var version string

func main() {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Asking for it would undo nohup.
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, stop)                            // A second signal kills.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // A closed pipe becomes a write error.
	os.Exit(cli.Run(ctx, os.Args[1:], cli.OS(version)))
}
