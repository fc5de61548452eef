// Package client calls umpire from Go, on a server or in process.
//
// Both modes give the same answers and the same errors. A controller can start with
// [InProcess]. It can move to [New] to get one version of the rules for the whole fleet,
// and a history of decisions. With [WithFallback], it keeps working while the servers
// are down. Package kube adapts a Client to controller-runtime.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/dial"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

// Client makes decisions. It is safe for concurrent use, and meant to be shared.
// No call modifies its request, and the caller may modify any reply.
type Client struct {
	settings
	local    *service.Service
	conn     *dial.Conn // nil in process
	fallback *fallback  // nil without WithFallback
}

// New returns a Client for the servers at target: HOST:PORT, several of those
// separated by commas, or any gRPC target. It does not wait for a connection.
//
// Calls have a deadline, are retried with backoff while the servers are busy, and are
// spread over the healthy servers that the name resolves to. In Kubernetes, give the
// headless Service: "umpire-headless.umpire.svc:7600".
func New(target string, options ...Option) (*Client, error) {
	c := InProcess(options...)
	if c.timeout <= 0 {
		return nil, errors.New("umpire: the timeout must be above 0")
	}
	conn, err := dial.New(target, c.dial)
	if err != nil {
		return nil, fmt.Errorf("umpire: %w", err)
	}
	c.conn = conn
	if c.useFallback {
		c.fallback = newFallback(conn.ClientConn, c.reportFallback)
	}
	return c, nil
}

// InProcess returns a Client that decides without a server. Of the options, only WithTracing affects it.
func InProcess(options ...Option) *Client {
	c := &Client{settings: settings{timeout: defaultTimeout}, local: service.New()}
	for _, option := range options {
		option(&c.settings)
	}
	return c
}

// Close releases the connection. Later calls to a server fail.
func (c *Client) Close() error {
	if c.fallback != nil {
		c.fallback.close()
	}
	if c.conn == nil {
		return nil
	}
	return c.conn.Close()
}

// ResolveOwnership decides who owns a resource.
func (c *Client) ResolveOwnership(
	ctx context.Context, req *umpirev1.ResolveOwnershipRequest,
) (*umpirev1.ResolveOwnershipResponse, error) {
	return call(ctx, c, decision.Ownership.Method, req, c.local.ResolveOwnership)
}

// CalculateRemedyActions decides which remedies apply to each cluster.
func (c *Client) CalculateRemedyActions(
	ctx context.Context, req *umpirev1.CalculateRemedyActionsRequest,
) (*umpirev1.CalculateRemedyActionsResponse, error) {
	return call(ctx, c, decision.Remedy.Method, req, c.local.CalculateRemedyActions)
}

// SplitReplicas decides how many replicas go where.
func (c *Client) SplitReplicas(
	ctx context.Context, req *umpirev1.SplitReplicasRequest,
) (*umpirev1.SplitReplicasResponse, error) {
	return call(ctx, c, decision.Split.Method, req, c.local.SplitReplicas)
}

// MergePlacement decides where a federated object goes and what each cluster receives.
func (c *Client) MergePlacement(
	ctx context.Context, req *umpirev1.MergePlacementRequest,
) (*umpirev1.MergePlacementResponse, error) {
	return call(ctx, c, decision.Placement.Method, req, c.local.MergePlacement)
}

// UpdateConditions sets and removes status conditions.
func (c *Client) UpdateConditions(
	ctx context.Context, req *umpirev1.UpdateConditionsRequest,
) (*umpirev1.UpdateConditionsResponse, error) {
	return call(ctx, c, decision.Conditions.Method, req, c.local.UpdateConditions)
}

// ScheduleFleet decides where the replicas of many workloads go, in the room that they share.
// A large fleet takes seconds. The work stops when ctx ends, also in process.
func (c *Client) ScheduleFleet(
	ctx context.Context, req *umpirev1.ScheduleFleetRequest,
) (*umpirev1.ScheduleFleetResponse, error) {
	return call(ctx, c, decision.Schedule.Method, req, c.local.ScheduleFleet)
}

// messagePointer lets call allocate a reply.
type messagePointer[Message any] interface {
	*Message
	proto.Message
}

// call asks a server. If there is none, or the fallback applies, it decides in process.
func call[Request proto.Message, Message any, Reply messagePointer[Message]](
	ctx context.Context, c *Client, method string, req Request, local func(context.Context, Request) (Reply, error),
) (reply Reply, err error) {
	ctx, endSpan := c.startSpan(ctx, method)
	defer func() { endSpan(err) }()
	if c.conn != nil {
		reply = new(Message)
		answered, err := c.callServer(ctx, method, req, reply)
		if err != nil {
			return nil, err
		}
		if answered {
			return reply, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, asError(err)
	}
	reply, err = local(ctx, req)
	if err != nil {
		return nil, asError(err)
	}
	// The service's replies share memory with their requests.
	return proto.CloneOf(reply), nil
}

// callServer fills in the reply. It returns false and no error if the call must be decided in process.
func (c *Client) callServer(ctx context.Context, method string, req, reply proto.Message) (answered bool, err error) {
	if c.fallback == nil {
		return true, c.invoke(ctx, c.timeout, method, req, reply)
	}
	if cause := c.fallback.outage.Load(); cause != nil {
		c.fallback.record(ctx, method, *cause)
		return false, nil
	}
	timeout := c.serverTimeout(ctx)
	err = c.invoke(ctx, timeout, method, req, reply)
	if ctx.Err() != nil || !errors.Is(err, ErrUnavailable) {
		return true, err
	}
	c.fallback.record(ctx, method, err)
	c.noteUnavailable(ctx, method, timeout, err)
	return false, nil
}

// noteUnavailable starts an outage if a call's failure shows that the servers are down.
func (c *Client) noteUnavailable(ctx context.Context, method string, timeout time.Duration, err error) {
	// One caller's short deadline, or one call to a busy server, does not show that the servers are down.
	// Any deadline may be too short for a schedule.
	mayNeedLonger := timeout < min(c.timeout, time.Second) || method == decision.Schedule.Method
	shortDeadline := errors.Is(err, context.DeadlineExceeded) && mayNeedLonger
	if !shortDeadline && refusal.From(err).Reason != refusal.ReasonOverloaded {
		c.fallback.startOutage(ctx, err)
	}
}

// fallbackStartKey is the context key of the time from which the servers are no longer asked.
type fallbackStartKey struct{}

// reserveFallbackTime keeps the last quarter of ctx's time for the fallback, however many calls share the result.
func (c *Client) reserveFallbackTime(ctx context.Context) context.Context {
	if start, ok := c.fallbackStart(ctx); ok {
		return context.WithValue(ctx, fallbackStartKey{}, start)
	}
	return ctx
}

func (c *Client) fallbackStart(ctx context.Context) (time.Time, bool) {
	deadline, ok := ctx.Deadline()
	if !ok || c.fallback == nil {
		return time.Time{}, false
	}
	if start, ok := ctx.Value(fallbackStartKey{}).(time.Time); ok {
		return start, true
	}
	return deadline.Add(-time.Until(deadline) / 4), true
}

// serverTimeout is how long the servers have for a call, including retries.
func (c *Client) serverTimeout(ctx context.Context) time.Duration {
	if start, ok := c.fallbackStart(ctx); ok {
		return min(c.timeout, time.Until(start))
	}
	return c.timeout
}

func (c *Client) invoke(ctx context.Context, timeout time.Duration, method string, req, reply proto.Message) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := c.conn.Invoke(ctx, method, req, reply)
	if status.Code(err) == codes.Internal {
		// gRPC cannot send a string that is not UTF-8. Name the field, as a call in process does.
		err = cmp.Or(findBadField(req), err)
	}
	return asError(err)
}

func findBadField(req proto.Message) error {
	return wire.Inspect(req, wire.Bounds{Items: math.MaxInt, TextBytes: math.MaxInt})
}
