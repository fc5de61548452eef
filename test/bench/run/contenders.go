package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// entry is a server and a way of calling it.
type entry struct {
	name, label string
	program     program
	kinds       []*decision.Kind
}

var (
	inRego  = []*decision.Kind{decision.Remedy, decision.Split}
	entries = []entry{
		{"grpc", "umpire, gRPC", umpire, decision.All},
		{"floor", "floor: bare grpc-go, default options", floor, decision.All},
		{"floor-tuned", "floor with umpire's transport options and GOGC=300", tunedFloor, []*decision.Kind{decision.Split}},
		{"rest", "umpire, REST", umpire, inRego},
		{"batch", "umpire, gRPC batch of 100", umpire, inRego},
		{"opa", "OPA, REST", opa, inRego},
	}
)

// contender is an entry answering one kind of request.
type contender struct {
	entry
	kind             *decision.Kind
	pid              int
	call             caller
	decisionsPerCall int
	rounds           []round
}

func (c *contender) id() string { return c.kind.Name + "/" + c.name }

func (run *runner) newContender(ctx context.Context, e entry, kind *decision.Kind) (*contender, error) {
	w, err := newWorkload(ctx, kind)
	if err != nil {
		return nil, err
	}
	p, err := run.server(ctx, e.program)
	if err != nil {
		return nil, err
	}
	c := &contender{entry: e, kind: kind, pid: p.cmd.Process.Pid, decisionsPerCall: 1}
	switch e.name {
	case "batch":
		c.decisionsPerCall = batchSize
		c.call, err = overGRPC(p.conn, umpirev1.DecisionService_BatchDecide_FullMethodName).caller(w.batches())
	case "rest":
		c.call, err = overREST(p.url+kind.Route).caller(w.requests, w.reply)
	case "opa":
		c.call, err = overOPA(p.url+"/v1/data/"+kind.Name+"/decision").caller(w.requests, w.reply)
	default:
		c.call, err = overGRPC(p.conn, kind.Method).caller(w.requests, w.reply)
	}
	return c, err
}

// selectContenders starts the servers for the contenders that -only matches.
func (run *runner) selectContenders(ctx context.Context) ([]*contender, error) {
	var selected []*contender
	for _, kind := range decision.All {
		for _, e := range entries {
			if !slices.Contains(e.kinds, kind) || !run.only.MatchString(kind.Name+"/"+e.name) {
				continue
			}
			c, err := run.newContender(ctx, e, kind)
			if err != nil {
				return nil, err
			}
			selected = append(selected, c)
		}
	}
	return selected, nil
}

func (run *runner) measureServers(ctx context.Context, r *report) (err error) {
	r.contenders, err = run.selectContenders(ctx)
	if err != nil {
		return err
	}
	if err := run.fillHistory(ctx); err != nil {
		return fmt.Errorf("filling the history: %w", err)
	}
	order := slices.Clone(r.contenders)
	// Warm up.
	for _, c := range order {
		if _, err := runAtFullSpeed(ctx, c.call, run.callers, during(run.time/2)); err != nil {
			return fmt.Errorf("%s: %w", c.id(), err)
		}
	}
	for i := range run.rounds {
		for _, c := range order {
			m, err := c.measure(ctx, run.options)
			if err != nil {
				return fmt.Errorf("%s: %w", c.id(), err)
			}
			c.rounds = append(c.rounds, m)
			run.logf("round %d: %s: %.1f µs", i+1, c.id(), m.cpuPerDecision())
		}
		// The machine's speed drifts. Reversing the order keeps that from favouring one contender.
		slices.Reverse(order)
	}
	return nil
}

// fillHistory brings umpire to its steady state, in which each new record evicts an old one.
func (run *runner) fillHistory(ctx context.Context) error {
	if run.servers[umpire] == nil {
		return nil
	}
	c, err := run.newContender(ctx, entry{name: "batch", program: umpire}, decision.Split)
	if err != nil {
		return err
	}
	_, err = runAtFullSpeed(ctx, c.call, 2, func(calls int64) bool { return calls*batchSize < int64(run.fill) })
	return err
}
