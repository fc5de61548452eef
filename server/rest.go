package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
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
// and writes the reply, but is shown no body or query: its decoder would read one before
// the chain could refuse it, and would lose the paths of bad fields.
func (s *Server) newREST(ctx context.Context) (http.Handler, error) {
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{EmitDefaultValues: true}}),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			writeError(w, err)
		}),
		runtime.WithRoutingErrorHandler(writeRoutingError),
		runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithDisableHTTPMethodOverride(),
		runtime.WithWriteContentLength(),
	)
	r := routes{server: s}
	if err := errors.Join(
		gateway.RegisterDecisionServiceHandlerServer(ctx, mux, r),
		gateway.RegisterPlanServiceHandlerServer(ctx, mux, r),
		gateway.RegisterHistoryServiceHandlerServer(ctx, mux, r),
	); err != nil {
		return nil, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		routed := r.WithContext(context.WithValue(r.Context(), restLinkKey{}, &restLink{w: w, r: r}))
		routed.Body, routed.Form, routed.PostForm = http.NoBody, url.Values{}, url.Values{}
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex() // HTTP/2 always is
		mux.ServeHTTP(w, routed)
		if r.ContentLength != 0 && r.ProtoMajor == 1 && control.Flush() == nil {
			discardRest(r.Body)
		}
	}), nil
}

// discardRest reads what a refusal left of a body. Closing on it would reset the
// connection, and the caller might lose the refusal. The read deadline still holds.
func discardRest(body io.Reader) {
	const most = 64 << 20
	if _, err := io.CopyN(io.Discard, body, most); !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler) // closes the connection, where the rest would be taken for a request
	}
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

// serveRESTStream serves a streaming method, which the gateway cannot do in process.
func (s *Server) serveRESTStream(m *method) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		link := &restLink{w: w, r: r}
		_, err := s.chain(r.Context(), &call{method: m, link: link, request: m.newRequest()})
		if link.streaming {
			_ = link.sendAs("error", status.Convert(err).Proto()) // the caller may be why it ended
		} else {
			writeError(w, err)
		}
	}
}

// writeError writes an error's google.rpc.Status, under the HTTP status that suits it.
func writeError(w http.ResponseWriter, err error) {
	code := runtime.HTTPStatusFromCode(status.Code(err))
	if refusal.From(err).TooLarge {
		code = http.StatusRequestEntityTooLarge
	}
	if code == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	} else if refusal.From(err).Reason == refusal.ReasonOverloaded {
		w.Header().Set("Retry-After", "1")
	}
	writeStatus(w, code, err)
}

func writeStatus(w http.ResponseWriter, code int, err error) {
	body, _ := wire.EncodeJSON(status.Convert(err).Proto()) // a refusal's text is made valid when it becomes a status
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", fmt.Sprint(len(body)))
	w.WriteHeader(code)
	_, _ = w.Write(body) // a caller that has gone cannot be told
}

func writeRoutingError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, code int) {
	err := status.Errorf(codes.NotFound, "there is no route %s; /openapi.json lists them", prose.Quote(r.URL.Path))
	if code == http.StatusMethodNotAllowed {
		allowed := http.MethodPost
		if strings.HasPrefix(r.URL.Path, "/v1/decisions") && !strings.HasSuffix(r.URL.Path, ":batch") {
			allowed = http.MethodGet
		}
		w.Header().Set("Allow", allowed)
		err = status.Errorf(codes.Unimplemented, "%s takes %s", prose.Quote(r.URL.Path), allowed)
	}
	writeStatus(w, code, err)
}
