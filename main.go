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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)                            // A second signal kills.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // A closed pipe becomes a write error.
	os.Exit(cli.Run(ctx, os.Args[1:], cli.OS(version)))
}
