// Command run measures umpire against a bare gRPC server and Open Policy Agent,
// and prints the results as Markdown. Run it from the top of the repository, on Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"
)

type options struct {
	rounds, callers, rate, fill int
	time                        time.Duration
	only                        *regexp.Regexp
	verbose                     bool
	// binary is the umpire to measure. If it is empty, the runner builds one.
	binary string
}

func main() {
	o := options{only: &regexp.Regexp{}}
	flag.IntVar(&o.rounds, "rounds", 5, "how often each contender is measured")
	flag.DurationVar(&o.time, "time", 700*time.Millisecond,
		"how long each contender runs at full speed in a round; measuring latency adds half of that")
	flag.IntVar(&o.callers, "callers", 16, "how many calls are in flight at full speed")
	flag.IntVar(&o.rate, "rate", 500, "calls per second while latency is measured; batches use a fifth of this rate")
	flag.IntVar(&o.fill, "fill", 400_000, "how many decisions fill umpire's history before anything is measured")
	flag.BoolVar(&o.verbose, "v", false,
		"print progress and the server's addresses; with UMPIRE_PPROF=true it serves profiles")
	flag.StringVar(&o.binary, "umpire", "", "measure the server in this `BINARY`, instead of building it")
	flag.TextVar(o.only, "only", regexp.MustCompile(""), "measure only what matches this `REGEXP`: "+
		"KIND/{grpc,floor,floor-tuned,rest,batch,opa}, process/{idle,start}, "+
		"or code/{StaticWeight,Preference,Render,Scale}")
	floor := flag.String("serve-floor", "",
		"run as the floor's server, default or tuned; the benchmark starts itself with this flag")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *floor != "" {
		err = serveFloor(ctx, *floor == "tuned")
	} else {
		err = measureAll(ctx, o)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (o options) logf(format string, args ...any) {
	if o.verbose {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}

func measureAll(ctx context.Context, o options) error {
	if min(o.rounds, o.callers, o.rate) < 1 || o.time <= 0 {
		return errors.New("-rounds, -time, -callers and -rate must be above 0")
	}
	if _, err := cpuTime(os.Getpid()); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "umpire-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	run := &runner{options: o, dir: dir, servers: map[program]*process{}}
	defer run.stop()
	r := &report{options: o}
	for _, step := range []func(context.Context, *report) error{run.measureProcess, run.measureServers, run.measureCode} {
		if err := step(ctx, r); err != nil {
			return err
		}
		run.stop()
	}
	if len(r.contenders)+len(r.code) == 0 && r.idleMB == 0 && r.startMS == 0 {
		return fmt.Errorf("-only %s matches nothing; -h lists the names", o.only)
	}
	r.print()
	return nil
}
