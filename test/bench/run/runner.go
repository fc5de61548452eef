package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

const anyPort = "127.0.0.1:0"

// program is a server under test.
type program string

const (
	umpire     program = "umpire"
	floor      program = "default"
	tunedFloor program = "tuned"
	opa        program = "opa"
)

// runner builds and starts each program when it is first needed.
type runner struct {
	options
	dir     string
	servers map[program]*process
}

// process is a running server.
type process struct {
	cmd  *exec.Cmd
	conn *grpc.ClientConn
	url  string
}

func output(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return string(out), nil
}

func (run *runner) build(ctx context.Context) (err error) {
	if run.binary == "" {
		run.binary = filepath.Join(run.dir, "umpire")
		_, err = output(ctx, "go", "build", "-tags", "kustomize_disable_go_plugin_support", "-o", run.binary,
			"./cmd/umpire")
	}
	return err
}

func (run *runner) server(ctx context.Context, name program) (*process, error) {
	if p := run.servers[name]; p != nil {
		return p, nil
	}
	switch name {
	case opa:
		return run.startOPA(ctx)
	case umpire:
		if err := run.build(ctx); err != nil {
			return nil, err
		}
		cmd := exec.Command(run.binary, "serve", "--grpc-addr="+anyPort, "--http-addr="+anyPort)
		return run.start(ctx, name, cmd, findInOutput(`gRPC +(\S+)\n +HTTP +(\S+)\n`))
	default:
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		return run.start(ctx, name, exec.Command(self, "-serve-floor="+string(name)), findInOutput(`gRPC (\S+)()\n`))
	}
}

// addressFinder says where a server listens, given its output so far. Both are empty until it listens.
type addressFinder func(log []byte) (grpcAddr, url string)

func findInOutput(pattern string) addressFinder {
	re := regexp.MustCompile(pattern)
	return func(log []byte) (string, string) {
		if m := re.FindSubmatch(log); m != nil {
			return string(m[1]), string(m[2])
		}
		return "", ""
	}
}

func (run *runner) startOPA(ctx context.Context) (*process, error) {
	if _, err := exec.LookPath("opa"); err != nil {
		return nil, errors.New("opa is not on PATH: install Open Policy Agent 1.x, " +
			"or leave it out with -only 'grpc|floor|rest|batch|process|code'")
	}
	if err := os.CopyFS(run.dir, files); err != nil {
		return nil, err
	}
	// With its log off, OPA does not print its port, so choose one for it.
	free, err := net.Listen("tcp", anyPort)
	if err != nil {
		return nil, err
	}
	addr := free.Addr().String()
	free.Close()
	cmd := exec.Command("opa", "run", "--server", "--addr="+addr,
		"--skip-version-check", "--log-level=error", filepath.Join(run.dir, "policy"))
	return run.start(ctx, opa, cmd, func([]byte) (string, string) {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			return "", ""
		}
		conn.Close()
		return "", "http://" + addr
	})
}

func (run *runner) start(
	ctx context.Context, name program, cmd *exec.Cmd, findAddresses addressFinder,
) (*process, error) {
	log, err := os.Create(filepath.Join(run.dir, string(name)+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd}
	run.servers[name] = p
	deadline := time.Now().Add(15 * time.Second)
	for ctx.Err() == nil {
		text, err := os.ReadFile(log.Name())
		if err != nil {
			return nil, err
		}
		addr, url := findAddresses(text)
		if addr != "" || url != "" {
			run.logf("%s: pid %d, gRPC %s, HTTP %s", name, cmd.Process.Pid, addr, url)
			p.url = url
			if addr != "" {
				p.conn, err = grpc.NewClient("passthrough:///"+addr, grpc.WithTransportCredentials(insecure.NewCredentials()))
			}
			return p, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%s did not start:\n%s", cmd, text)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return nil, ctx.Err()
}

func (run *runner) stop() {
	for _, p := range run.servers {
		if p.conn != nil {
			p.conn.Close()
		}
		_ = p.cmd.Process.Kill() // it has no data to save
		_ = p.cmd.Wait()
	}
	clear(run.servers)
}
