package server_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func TestAPanicFailsOneCall(t *testing.T) {
	core, logs := observer.New(zap.ErrorLevel)
	s := testkit.Start(t, server.Config{Logger: zap.New(core)})
	s.Before(decision.Split.Method, func(context.Context) { panic("private detail") })
	client := umpirev1.NewDecisionServiceClient(s.Dial(t))
	if _, err := client.SplitReplicas(t.Context(), splitRequest()); status.Code(err) != codes.Internal {
		t.Errorf("over gRPC: %v", err)
	}
	got := testkit.HTTP(t, "POST", s.URL+decision.Split.Route, splitBody)
	if got.Status != http.StatusInternalServerError || strings.Contains(got.Body, "private") {
		t.Errorf("over REST: %+v", got)
	}
	if n := logs.FilterMessage("panic").Len(); n != 2 {
		t.Errorf("%d panics were logged", n)
	}
	_, err := client.UpdateConditions(t.Context(), &umpirev1.UpdateConditionsRequest{})
	testkit.Must(t, err)
}
