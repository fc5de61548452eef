package httpapi

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/proto/umpire/v1/gateway"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/pipeline"
)

// newGateway serves the routes that are generated from routes.yaml.
// grpc-gateway matches the route, reads the path's parameters, and calls the pipeline, which writes the reply.
func newGateway(ctx context.Context, p *pipeline.Pipeline) (http.Handler, error) {
	mux := runtime.NewServeMux(
		runtime.WithErrorHandler(writeGatewayError),
		runtime.WithRoutingErrorHandler(writeRoutingError),
		runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithDisableHTTPMethodOverride(),
	)
	client := inProcessClient{p}
	return deferDecoding(mux), errors.Join(
		gateway.RegisterDecisionServiceHandlerClient(ctx, mux, umpirev1.NewDecisionServiceClient(client)),
		gateway.RegisterPlanServiceHandlerClient(ctx, mux, umpirev1.NewPlanServiceClient(client)),
		gateway.RegisterHistoryServiceHandlerClient(ctx, mux, umpirev1.NewHistoryServiceClient(client)),
		gateway.RegisterStateServiceHandlerClient(ctx, mux, umpirev1.NewStateServiceClient(client)),
	)
}

// connKey is the context key of a REST call's conn.
type connKey struct{}

// deferDecoding hides the body and the query from the gateway, and leaves them for the pipeline.
// The gateway would read them before the call is authorized and admitted, and its errors do not name the bad fields.
func deferDecoding(mux *runtime.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &conn{w: w, r: r}
		routed := r.WithContext(context.WithValue(r.Context(), connKey{}, c))
		routed.Body = http.NoBody
		routed.Form = url.Values{}
		routed.PostForm = url.Values{}
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex() // HTTP/2 is always full duplex
		mux.ServeHTTP(w, routed)
		if r.ContentLength != 0 && r.ProtoMajor == 1 && control.Flush() == nil {
			if c.wasShed {
				// It may have waited until just before its read deadline.
				_ = control.SetReadDeadline(time.Now().Add(discardTimeout))
			}
			discardBody(r.Body)
		}
	}
}

const discardTimeout = 10 * time.Second

// discardBody reads the rest of a refused request.
// Closing the connection with unread data would reset it, and the caller might lose the refusal.
func discardBody(body io.Reader) {
	const maxDiscardBytes = 64 << 20
	if _, err := io.CopyN(io.Discard, body, maxDiscardBytes); !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler) // closes the connection, so that the rest is not read as another request
	}
}

// inProcessClient is a gRPC client connection that calls the pipeline. Dialling the gRPC port takes twice the CPU.
type inProcessClient struct{ pipeline *pipeline.Pipeline }

func (i inProcessClient) Invoke(ctx context.Context, fullName string, req, _ any, _ ...grpc.CallOption) error {
	// deferDecoding and the generated code give both their types.
	c, _ := ctx.Value(connKey{}).(*conn)
	reqMessage, _ := req.(proto.Message)

	method := i.pipeline.Methods[fullName]
	ctx, cancel := context.WithTimeout(ctx, method.Timeout)
	defer cancel()
	response := i.pipeline.Serve(ctx, method, c, reqMessage)
	if c.hasReplied {
		return errReplied
	}
	c.setID(response.ID)
	c.wasShed = admission.IsShed(response.Err)
	return response.Err
}

// errReplied keeps the gateway from writing a reply of its own.
var errReplied = errors.New("the reply has been written")

func (inProcessClient) NewStream(
	context.Context, *grpc.StreamDesc, string, ...grpc.CallOption,
) (grpc.ClientStream, error) {
	return nil, status.Error(codes.Unimplemented, "this stream has no route to serveStream")
}

// serveStream serves a stream of replies. The gateway's own streams have no write deadline,
// and would need a second goroutine for each call.
func serveStream(p *pipeline.Pipeline, fullName string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &conn{w: w, r: r}
		method := p.Methods[fullName]
		err := p.Serve(r.Context(), method, c, method.NewRequest()).Err
		if c.isStreaming {
			_ = c.sendLine("error", status.Convert(err).Proto()) // it fails only if the caller has gone
		} else {
			writeError(w, err)
		}
	}
}
