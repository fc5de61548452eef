package controller

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/scheduler"
)

const (
	// writers is how many bindings are written at the same time.
	writers      = 16
	patchTimeout = 15 * time.Second
	// writeWindow is how long after a decision its writes may start. A patch's resource version does not cover the
	// clusters and policies, and the times in a record count from the decision.
	writeWindow = 15 * time.Second
)

// part is the part of a binding that a patch changes.
type part string

const (
	specPart   part = "spec"
	statusPart part = "status"
)

// result is how a patch ended.
type result string

const (
	stored result = "ok"
	// outdated means that the binding has changed or is gone.
	outdated result = "conflict"
	refused  result = "refused"
	// unknown means that it may have been stored.
	unknown result = "unknown"
)

var errNoLease = errors.New("the lease has not been renewed, so nothing is written")

func resultOf(err error) result {
	code := statusCode(err)
	switch {
	case err == nil:
		return stored
	case code == http.StatusConflict || code == http.StatusNotFound:
		return outdated
	case code >= http.StatusBadRequest && code < http.StatusInternalServerError && code != http.StatusRequestTimeout:
		return refused
	}
	return unknown
}

// statusCode is 0 unless the API server answered with an error.
func statusCode(err error) int32 {
	if answer, is := errors.AsType[*apierrors.StatusError](err); is {
		return answer.ErrStatus.Code
	}
	return 0
}

// writeAll makes the writes. A binding whose write fails gets a hold. The error says that some were not tried:
// once the API server does not answer, the remaining decisions would only grow old.
// isLate says that some did not start within the writeWindow, and must be decided again.
func (l *loop) writeAll(ctx context.Context, writes []scheduler.Write) (isLate bool, err error) {
	var group errgroup.Group
	group.SetLimit(writers)
	var stopped, late atomic.Bool
	deadline := l.now().Add(writeWindow)
	start := func(write func() error) {
		group.Go(func() error {
			if stopped.Load() {
				return nil
			}
			if l.now().After(deadline) {
				late.Store(true)
				return nil
			}
			err := write()
			if err == nil || statusCode(err) != 0 {
				return nil
			}
			stopped.Store(true)
			return err
		})
	}
	// A binding that has a hold has no write in the plan, so no two goroutines share one.
	for _, t := range l.bindings {
		if t.hold != nil && t.hold.report != nil && !l.now().Before(t.hold.until) {
			start(func() error { return l.reportFailure(ctx, t) })
		}
	}
	for _, w := range writes {
		t := l.bindings[w.Binding.Key]
		start(func() error { return l.write(ctx, t, w) })
	}
	err = group.Wait()
	return late.Load(), err
}

// write makes the two patches of one binding.
func (l *loop) write(ctx context.Context, t *tracked, w scheduler.Write) error {
	if w.Spec != nil {
		if err := l.patch(ctx, t, specPart, t.latest.SpecPatch(w.Spec)); err != nil {
			return l.specFailed(ctx, t, w, err)
		}
		l.announceWarnings(t, w.Warnings)
	}
	if w.Status != nil {
		if err := l.patch(ctx, t, statusPart, t.latest.StatusPatch(w.Status, l.now())); err != nil {
			l.startHold(t, w.Binding, err)
			l.logClusters(t, w.Binding)
			return err
		}
		if w.Spec == nil {
			l.announceWarnings(t, w.Warnings)
		}
	}
	t.failures = 0
	l.announceChange(t, w.Binding)
	return nil
}

func (l *loop) specFailed(ctx context.Context, t *tracked, w scheduler.Write, err error) error {
	l.startHold(t, w.Binding, err)
	outcome := resultOf(err)
	if errors.Is(err, errNoLease) {
		return err
	}
	if outcome != refused {
		// This includes a conflict: the client repeats some requests, so the other writer may be the first try.
		t.hold.doubt = w.Spec
	}
	report := &scheduler.StatusPatch{Reason: scheduler.SchedulerError}
	report.Message = printable(fmt.Sprintf("Its new clusters could not be written, and it will try again: %v", err))
	cause := scheduler.Reason(apierrors.ReasonForError(err))
	if statusCode(err) == http.StatusForbidden && cause == scheduler.QuotaExceeded {
		report.Reason = scheduler.QuotaExceeded
	}
	has := w.Binding.Status
	if outcome == refused && has.Reason == report.Reason && has.Message == report.Message {
		return err
	}
	t.hold.report = report
	if outcome == outdated {
		return err // the report is sent only if the cache shows no new version in time, as when a webhook sent the error
	}
	return l.reportFailure(ctx, t)
}

// reportFailure writes why the spec patch failed. If that succeeds, the spec patch was not stored.
func (l *loop) reportFailure(ctx context.Context, t *tracked) error {
	h := t.hold
	err := l.patch(ctx, t, statusPart, t.latest.StatusPatch(h.report, l.now()))
	if err != nil && !l.now().Before(h.until) {
		t.failures++
		h.until = l.now().Add(retryDelay(t.failures))
	}
	switch resultOf(err) {
	case stored:
		h.report = nil // the doubt ends with the new version, or with the hold if the status was already the same
		l.announceChange(t, h.from)
	case outdated:
		h.isStale = true
	case refused:
		if h.doubt == nil {
			h.report = nil // the spec patch may succeed next time, even if the status cannot be written
		}
	case unknown:
	}
	return err
}

func (l *loop) startHold(t *tracked, decidedFor *scheduler.Binding, err error) {
	from := *decidedFor
	from.Generation = t.latest.Generation // our own spec patch is no edit
	t.hold = &hold{from: &from, version: t.latest.ResourceVersion, isStale: resultOf(err) == outdated}
	t.failures++
	t.hold.until = l.now().Add(retryDelay(t.failures))
}

// patch sends a merge patch, and keeps the version that it returns.
func (l *loop) patch(ctx context.Context, t *tracked, p part, text []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !l.MayWrite() {
		return errNoLease
	}
	limited, cancel := context.WithTimeout(ctx, patchTimeout)
	defer cancel()
	object, reply := t.latest.Object()
	patch := client.RawPatch(types.MergePatchType, text)
	var err error
	if p == specPart {
		err = l.client.Patch(limited, object, patch)
	} else {
		err = l.client.Status().Patch(limited, object, patch)
	}
	outcome := resultOf(err)
	l.Metrics.writes.WithLabelValues(string(p), string(outcome)).Inc()
	level := zap.DebugLevel
	if slices.Contains([]result{refused, unknown}, outcome) && ctx.Err() == nil {
		level = zap.ErrorLevel
	}
	l.Log.Log(level, "sent a patch", zap.String("binding", t.latest.Key()), zap.String("part", string(p)),
		zap.String("result", string(outcome)), zap.Error(err))
	if err == nil {
		t.wrote(reply)
	}
	return err
}
