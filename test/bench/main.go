// Bench times ktrawl beside kcat, as whole processes against an Apache Kafka
// that it starts on loopback. It generates its own data, checks each answer
// before it counts a time, and prints Markdown tables.
//
// It needs Linux, Java 17, Maven, kcat, jq and GNU time.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

type settings struct {
	dir      string
	messages int
	runs     int
	seed     uint64
	tail     time.Duration
	keep     bool
}

// section is one table of the report.
type section struct {
	name string
	run  func(*bench) error
}

func sections() []section {
	all := []section{
		{"headline", headline}, {"tenfold", tenfold}, {"formats", formats}, {"send", sending},
		{"wait", waiting}, {"explorer", explorer}, {"links", links}, {"other", others}, {"crowded", crowded},
	}
	for _, v := range variations() {
		all = append(all, section{"vary-" + v.name, v.run})
	}
	return append(all, section{"tail", longTail})
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == "floor" {
		if err := floor(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	var s settings
	flag.StringVar(&s.dir, "dir", filepath.Join(os.TempDir(), "ktrawl-bench"), "folder for the broker and its data, which later runs reuse")
	flag.IntVar(&s.messages, "messages", 2_000_000, "messages in the main topic; the others scale with it")
	flag.IntVar(&s.runs, "runs", 3, "timed runs of each command, of which the median counts")
	flag.Uint64Var(&s.seed, "seed", 1, "seed of the generated data")
	flag.DurationVar(&s.tail, "tail", 10*time.Minute, "length of the tail whose memory is watched")
	flag.BoolVar(&s.keep, "keep", false, "leave the broker running")
	only := flag.String("only", ".", "run the sections that this regular expression matches")
	flag.Parse()
	if err := run(s, *only); err != nil {
		log.Fatal(err)
	}
}

func run(s settings, only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b, err := setUp(ctx, s)
	defer b.close()
	if err != nil {
		return err
	}
	for _, part := range sections() {
		if chosen.MatchString(part.name) {
			if err := part.run(b); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return nil
}
