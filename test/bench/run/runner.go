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

// lab builds and starts what a run needs, each when it is first asked for.
type lab struct {
	options
	dir     string
	binary  string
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

func (l *lab) build(ctx context.Context) (err error) {
	if l.binary == "" {
		l.binary = filepath.Join(l.dir, "umpire")
		_, err = output(ctx, "go", "build", "-o", l.binary, "./cmd/umpire")
	}
	return err
}

func (l *lab) server(ctx context.Context, name program) (*process, error) {
	if p := l.servers[name]; p != nil {
		return p, nil
	}
	switch name {
	case opa:
		return l.startOPA(ctx)
	case umpire:
		if err := l.build(ctx); err != nil {
			return nil, err
		}
		cmd := exec.Command(l.binary, "serve", "--grpc-addr="+anyPort, "--http-addr="+anyPort)
		return l.start(ctx, name, cmd, announced(`gRPC +(\S+)\n +HTTP +(\S+)\n`))
	default:
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		return l.start(ctx, name, exec.Command(self, "-serve-floor="+string(name)), announced(`gRPC (\S+)()\n`))
	}
}

// locator says where a server listens, given its output so far. Both are empty until it does.
type locator func(log []byte) (grpcAddr, url string)

func announced(pattern string) locator {
	re := regexp.MustCompile(pattern)
	return func(log []byte) (string, string) {
		if m := re.FindSubmatch(log); m != nil {
			return string(m[1]), string(m[2])
		}
		return "", ""
	}
}

func (l *lab) startOPA(ctx context.Context) (*process, error) {
	if _, err := exec.LookPath("opa"); err != nil {
		return nil, errors.New("opa is not on PATH: install Open Policy Agent 1.x, or leave it out with -only 'grpc|floor|rest|batch|process|code'")
	}
	if err := os.CopyFS(l.dir, files); err != nil {
		return nil, err
	}
	// With its log off OPA does not say which port it took, so it is given one.
	free, err := net.Listen("tcp", anyPort)
	if err != nil {
		return nil, err
	}
	addr := free.Addr().String()
	free.Close()
	cmd := exec.Command("opa", "run", "--server", "--addr="+addr, "--skip-version-check", "--log-level=error", filepath.Join(l.dir, "policy"))
	return l.start(ctx, opa, cmd, func([]byte) (string, string) {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			return "", ""
		}
		conn.Close()
		return "", "http://" + addr
	})
}

func (l *lab) start(ctx context.Context, name program, cmd *exec.Cmd, locate locator) (*process, error) {
	log, err := os.Create(filepath.Join(l.dir, string(name)+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd}
	l.servers[name] = p
	for deadline := time.Now().Add(15 * time.Second); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		text, err := os.ReadFile(log.Name())
		if err != nil {
			return nil, err
		}
		var addr string
		if addr, p.url = locate(text); addr != "" {
			p.conn, err = grpc.NewClient("passthrough:///"+addr, grpc.WithTransportCredentials(insecure.NewCredentials()))
		}
		if addr+p.url != "" {
			l.logf("%s: pid %d, gRPC %s, HTTP %s", name, cmd.Process.Pid, addr, p.url)
			return p, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%s did not start:\n%s", cmd, text)
		}
	}
	return nil, ctx.Err()
}

func (l *lab) stop() {
	for _, p := range l.servers {
		if p.conn != nil {
			p.conn.Close()
		}
		_ = p.cmd.Process.Kill() // it holds nothing worth a graceful stop
		_ = p.cmd.Wait()
	}
	clear(l.servers)
}
