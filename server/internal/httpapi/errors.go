package httpapi

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
)

// writeError writes an error's google.rpc.Status, with the HTTP status and headers that suit it.
func writeError(w http.ResponseWriter, err error) {
	httpStatus := runtime.HTTPStatusFromCode(status.Code(err))
	switch refused := refusal.From(err); {
	case refused.TooLarge:
		httpStatus = http.StatusRequestEntityTooLarge
	case refused.Code == codes.Unauthenticated:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case refused.Reason == refusal.ReasonOverloaded:
		w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(refused.RetryAfter.Seconds())))))
	}
	writeStatus(w, httpStatus, err)
}

func writeStatus(w http.ResponseWriter, httpStatus int, err error) {
	body, _ := wire.EncodeJSON(status.Convert(err).Proto()) // a refusal's status is always valid UTF-8
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(httpStatus)
	_, _ = w.Write(body) // it fails only if the caller has gone
}

func writeGatewayError(
	_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error,
) {
	if !errors.Is(err, errReplied) {
		writeError(w, err)
	}
}

func writeRoutingError(
	_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, httpStatus int,
) {
	path := r.URL.Path
	err := status.Errorf(codes.NotFound, "there is no route %s; /openapi.json lists the routes", prose.Quote(path))
	if httpStatus == http.StatusMethodNotAllowed {
		// Only the routes that read history or the current state take GET.
		allowed := http.MethodPost
		isStored := strings.HasPrefix(path, "/v1/decisions") || strings.HasPrefix(path, "/v1/placements")
		if isStored && !strings.HasSuffix(path, ":batch") && !strings.HasSuffix(path, ":forget") {
			allowed = http.MethodGet
		}
		w.Header().Set("Allow", allowed)
		err = status.Errorf(codes.Unimplemented, "%s takes %s", prose.Quote(path), allowed)
	}
	writeStatus(w, httpStatus, err)
}
