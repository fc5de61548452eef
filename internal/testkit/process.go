package testkit

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Root is the top of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// build keeps the binary under bin/, where go build relinks it only when the code has changed.
var build = sync.OnceValues(func() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	// Go caches a test's result by the files that the test opens, so open the sources.
	for _, sources := range []string{"cmd", "internal", "server", "service"} {
		err := filepath.Walk(filepath.Join(Root(), sources), func(_ string, _ os.FileInfo, err error) error { return err })
		if err != nil {
			return "", err
		}
	}
	binary := filepath.Join(Root(), "bin", "test", filepath.Base(dir), "umpire")
	const tags = "kustomize_disable_go_plugin_support" // as in the Makefile
	out, err := exec.Command("go", "build", "-C", Root(), "-tags", tags, "-o", binary, "./cmd/umpire").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return binary, nil
})

// Binary builds umpire, once for each test package.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := build()
	Must(t, err)
	return binary
}

// Result is how a command ended.
type Result struct {
	Out, Err string
	Status   int
}

// Umpire runs the binary from the top of the repository.
func Umpire(t testing.TB, stdin string, args ...string) Result {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Binary(t), args...)
	cmd.Dir = Root()
	cmd.Stdin = strings.NewReader(stdin)
	return Run(t, cmd)
}

// Run runs a command and waits for it. An exit status other than 0 does not fail the test.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		Must(t, err)
	}
	return Result{Out: stdout.String(), Err: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// Process is a server in a process of its own.
type Process struct {
	Cmd           *exec.Cmd
	GRPCAddr, URL string
	// Stop sends SIGTERM and waits. It is also called when the test ends.
	Stop    func() error
	logPath string
}

// Serve runs `umpire serve` on reserved ports, unless the arguments name others.
func Serve(t testing.TB, args ...string) *Process {
	t.Helper()
	serve := []string{"serve", "--grpc-addr=" + ReserveAddr(t), "--http-addr=" + ReserveAddr(t)}
	return Launch(t, exec.Command(Binary(t), append(serve, args...)...))
}

// Launch starts a command that serves, and waits until it prints its addresses.
func Launch(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	Must(t, err)
	defer log.Close()
	out, err := cmd.StdoutPipe()
	Must(t, err)
	cmd.Stderr = log
	Must(t, cmd.Start())
	p := &Process{Cmd: cmd, logPath: log.Name(), Stop: sync.OnceValue(func() error {
		return errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait())
	})}
	t.Cleanup(func() { _ = p.Stop() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		switch words := strings.Fields(lines.Text()); {
		case len(words) > 1 && words[0] == "gRPC":
			p.GRPCAddr = words[1]
		case len(words) > 1 && words[0] == "HTTP":
			p.URL = words[1]
			return p
		}
	}
	t.Fatalf("the server did not start:\n%s", p.Log(t))
	return nil
}

// Log is what the process has written to standard error.
func (p *Process) Log(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(p.logPath)
	Must(t, err)
	return string(text)
}
