package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/proto/umpire/v1/gateway"
)

// newREST serves the generated routes in process. The gateway matches the route
// and writes the reply, but is shown no body: its decoder would read one before
// the chain could refuse it, and would lose the paths of bad fields.
func (s *Server) newREST(ctx context.Context) (http.Handler, error) {
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{EmitDefaultValues: true}}),
		runtime.WithErrorHandler(writeRESTError),
		runtime.WithRoutingErrorHandler(writeRoutingError),
		runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithDisableHTTPMethodOverride(),
		runtime.WithWriteContentLength(),
	)
	r := routes{server: s}
	if err := errors.Join(gateway.RegisterDecisionServiceHandlerServer(ctx, mux, r), gateway.RegisterPlanServiceHandlerServer(ctx, mux, r)); err != nil {
		return nil, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		routed := r.WithContext(context.WithValue(r.Context(), restLinkKey{}, &restLink{w, r}))
		routed.Body = http.NoBody
		mux.ServeHTTP(w, routed)
	}), nil
}

type restLinkKey struct{}

// serveREST passes a routed call through the chain.
func serveREST[Reply proto.Message](ctx context.Context, s *Server, fullName string, req proto.Message) (reply Reply, err error) {
	link, ok := ctx.Value(restLinkKey{}).(*restLink)
	if !ok {
		return reply, fmt.Errorf("%s was not called over HTTP", fullName)
	}
	m := s.methods[fullName]
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	result, err := s.chain(ctx, &call{method: m, link: link, request: req})
	reply, _ = result.(Reply)
	return reply, err
}

type restLink struct {
	w http.ResponseWriter
	r *http.Request
}

func (*restLink) transport() transport { return overREST }

func (l *restLink) read(ctx context.Context, limit sizeLimit) ([]byte, error) {
	deadline, _ := ctx.Deadline()
	if err := http.NewResponseController(l.w).SetReadDeadline(deadline); err != nil {
		return nil, err
	}
	if l.r.ContentLength > int64(limit.bytes) {
		return nil, limit.exceeded()
	}
	var body bytes.Buffer
	body.Grow(int(max(0, l.r.ContentLength)) + bytes.MinRead)
	_, err := body.ReadFrom(http.MaxBytesReader(l.w, l.r.Body, int64(limit.bytes)))
	if tooLarge := (*http.MaxBytesError)(nil); errors.As(err, &tooLarge) {
		return nil, limit.exceeded()
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, status.Error(codes.DeadlineExceeded, "the request's body did not arrive in time")
	} else if err != nil {
		return nil, refusal.Invalid("", "the request's body broke off: %v", err)
	}
	return body.Bytes(), nil
}

func (l *restLink) decode(data []byte, into proto.Message) error {
	err := wire.DecodeJSON(data, into)
	if l.r.URL.RawQuery == "" {
		return err
	}
	var bad refusal.Fields
	for _, name := range slices.Sorted(maps.Keys(l.r.URL.Query())) {
		bad.Addf("?"+prose.Clip(name), "this route takes no query parameters; put the field in the body")
	}
	return refusal.Join(bad.Err(), err)
}

func writeRESTError(ctx context.Context, mux *runtime.ServeMux, m runtime.Marshaler, w http.ResponseWriter, r *http.Request, err error) {
	if limit := refusal.From(err).Metadata["limit"]; strings.HasSuffix(limit, "request-bytes") {
		err = &runtime.HTTPStatusError{HTTPStatus: http.StatusRequestEntityTooLarge, Err: err}
	}
	runtime.DefaultHTTPErrorHandler(ctx, mux, m, w, r, err)
}

func writeRoutingError(ctx context.Context, mux *runtime.ServeMux, m runtime.Marshaler, w http.ResponseWriter, r *http.Request, code int) {
	err := status.Errorf(codes.NotFound, "there is no route %s; /openapi.json lists them", prose.Quote(r.URL.Path))
	if code == http.StatusMethodNotAllowed {
		allowed := http.MethodPost
		w.Header().Set("Allow", allowed)
		err = status.Errorf(codes.Unimplemented, "%s takes %s", prose.Quote(r.URL.Path), allowed)
	}
	runtime.DefaultHTTPErrorHandler(ctx, mux, m, w, r, &runtime.HTTPStatusError{HTTPStatus: code, Err: err})
}
