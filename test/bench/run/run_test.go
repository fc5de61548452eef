package main

import (
	"context"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestEveryDecisionHasAWorkload(t *testing.T) {
	for _, kind := range decision.All {
		if _, err := newWorkload(t.Context(), kind); err != nil {
			t.Errorf("%s: %v", kind.Name, err)
		}
	}
}

func TestAWrongAnswerIsNoticedAfterACorrectOne(t *testing.T) {
	correct := &umpirev1.SplitReplicasResponse{Moves: 1}
	wrong := &umpirev1.SplitReplicasResponse{Moves: 2}
	echo := exchange{
		encode: proto.Marshal,
		send:   func(_ context.Context, body []byte) ([]byte, error) { return body, nil },
		decode: proto.Unmarshal,
	}
	// The first call sends the second message.
	call, err := echo.caller([]proto.Message{wrong, correct}, correct)
	if err != nil {
		t.Fatal(err)
	}
	if err := call(t.Context()); err != nil {
		t.Errorf("the correct answer gives %v", err)
	}
	if call(t.Context()) == nil {
		t.Error("the wrong answer is accepted")
	}
}

func TestQuantileInterpolates(t *testing.T) {
	for q, want := range map[float64]float64{0: 10, 0.5: 25, 0.75: 32.5, 1: 40} {
		if got := quantile([]float64{40, 10, 30, 20}, q); got != want {
			t.Errorf("quantile %v is %v, want %v", q, got, want)
		}
	}
}
