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
	kind    *decision.Kind
	pid     int
	call    caller
	perCall int
	rounds  []round
}

func (c *contender) id() string { return c.kind.Name + "/" + c.name }

func (l *lab) newContender(ctx context.Context, e entry, kind *decision.Kind) (*contender, error) {
	w, err := newWorkload(ctx, kind)
	if err != nil {
		return nil, err
	}
	p, err := l.server(ctx, e.program)
	if err != nil {
		return nil, err
	}
	c := &contender{entry: e, kind: kind, pid: p.cmd.Process.Pid, perCall: 1}
	switch e.name {
	case "batch":
		c.perCall = batchSize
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

func (l *lab) measureServers(ctx context.Context, r *report) error {
	for _, kind := range decision.All {
		for _, e := range entries {
			if slices.Contains(e.kinds, kind) && l.only.MatchString(kind.Name+"/"+e.name) {
				c, err := l.newContender(ctx, e, kind)
				if err != nil {
					return err
				}
				r.contenders = append(r.contenders, c)
			}
		}
	}
	if err := l.fillHistory(ctx); err != nil {
		return fmt.Errorf("filling the history: %w", err)
	}
	order := slices.Clone(r.contenders)
	for _, c := range order {
		if _, err := flatOut(ctx, c.call, l.callers, during(l.time/2)); err != nil {
			return fmt.Errorf("%s: %w", c.id(), err)
		}
	}
	for i := range l.rounds {
		for _, c := range order {
			m, err := c.measure(ctx, l.options)
			if err != nil {
				return fmt.Errorf("%s: %w", c.id(), err)
			}
			c.rounds = append(c.rounds, m)
			l.logf("round %d: %s: %.1f µs", i+1, c.id(), m.cpuEach())
		}
		// So that drift in the machine's speed favours nobody.
		slices.Reverse(order)
	}
	return nil
}

// fillHistory brings umpire to its steady state, in which each new record evicts an old one.
func (l *lab) fillHistory(ctx context.Context) error {
	if l.servers[umpire] == nil {
		return nil
	}
	c, err := l.newContender(ctx, entry{name: "batch", program: umpire}, decision.Split)
	if err != nil {
		return err
	}
	_, err = flatOut(ctx, c.call, 2, func(calls int64) bool { return calls*batchSize < int64(l.fill) })
	return err
}
