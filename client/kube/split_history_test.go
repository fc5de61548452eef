package kube_test

import (
	"net/http"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func TestHistoryFindsASplitByTheClusterOfAStray(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	umpire, err := client.New(s.GRPCAddr())
	testkit.Must(t, err)
	defer umpire.Close()
	req := &umpirev1.SplitReplicasRequest{Replicas: new(int32(3)), Targets: []*umpirev1.Target{{Name: "a"}}}
	_, err = kube.New(umpire, fake.NewClientBuilder().Build()).
		Split(t.Context(), deployment("web"), req, "zone", child("a", 1), child("old", 2), child("older", 0))
	testkit.Must(t, err)
	for _, cluster := range []string{"a", "old", "older"} {
		got := testkit.HTTP(t, http.MethodGet, s.URL+"/v1/decisions?cluster="+cluster, "")
		testkit.Contains(t, got.Body, "a 1→3")
	}
}
