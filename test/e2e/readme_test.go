//go:build e2e

// Package e2e_test drives umpire together with the real programs that it works with.
package e2e_test

import (
	"os/exec"
	"syscall"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func TestMakeRunServesGrpcurl(t *testing.T) {
	cmd := exec.Command("make", "-s", "-C", testkit.Root(), "run")
	cmd.Env = append(cmd.Environ(), "UMPIRE_GRPC_ADDR=127.0.0.1:0", "UMPIRE_HTTP_ADDR=127.0.0.1:0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	server := testkit.Launch(t, cmd)
	defer func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }()

	grpcurl := func(args ...string) string {
		got := testkit.Run(t, exec.Command(testkit.Program(t, "grpcurl"), append([]string{"-plaintext"}, args...)...))
		return got.Out + got.Err
	}
	testkit.Contains(t, grpcurl(server.GRPCAddr, "list"), "umpire.v1.DecisionService", "grpc.health.v1.Health")
	testkit.Contains(t, grpcurl(server.GRPCAddr, "grpc.health.v1.Health/Check"), `"SERVING"`)
	testkit.Contains(t, grpcurl("-d", `{"replicas":-1}`, server.GRPCAddr, "umpire.v1.DecisionService/SplitReplicas"),
		"InvalidArgument", "google.rpc.BadRequest", `"field": "targets"`)
}
