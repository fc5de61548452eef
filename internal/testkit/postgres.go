package testkit

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Postgres is a real PostgreSQL on loopback. It is deleted when the test ends.
type Postgres struct {
	// URL connects to an empty database as a superuser. It has a query, so add an option with &.
	URL        string
	dir, pgCtl string
	owner      *syscall.Credential
	running    bool
}

// StartPostgres runs initdb and pg_ctl from PATH. They refuse to run as root, so root runs
// them as the user nobody. That user must have access to them and to the temporary directory.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	initdb := Program(t, "initdb")
	p := &Postgres{pgCtl: Program(t, "pg_ctl")}
	var err error
	p.dir, err = os.MkdirTemp("", "umpire-postgres-") // only the test's user can enter t.TempDir
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(p.dir) })
	if os.Geteuid() == 0 {
		p.owner = nobody(t)
		Must(t, os.Chown(p.dir, int(p.owner.Uid), int(p.owner.Gid)))
	}
	password := rand.Text()
	Must(t, os.WriteFile(filepath.Join(p.dir, "password"), []byte(password), 0o644))
	p.run(t, initdb, "--pgdata=data", "--username=umpire", "--pwfile=password",
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync")

	addr := ReserveAddr(t)
	host, port, err := net.SplitHostPort(addr)
	Must(t, err)
	settings := fmt.Sprintf("listen_addresses = '%s'\nport = %s\nunix_socket_directories = ''\n", host, port)
	Must(t, os.WriteFile(filepath.Join(p.dir, "data", "postgresql.auto.conf"), []byte(settings), 0o600))
	p.URL = fmt.Sprintf("postgres://umpire:%s@%s/postgres?sslmode=disable", password, addr)
	t.Cleanup(func() {
		if p.running {
			p.run(t, p.pgCtl, "stop", "--pgdata=data", "--mode=immediate")
		}
	})
	p.Start(t)
	return p
}

// Start starts it again after Stop, with the same data and port, and waits until it answers.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	p.run(t, p.pgCtl, "start", "--pgdata=data", "--log=log", "--wait")
	p.running = true
}

// Stop closes every connection and waits until the server has stopped.
func (p *Postgres) Stop(t testing.TB) {
	t.Helper()
	p.run(t, p.pgCtl, "stop", "--pgdata=data", "--mode=fast", "--wait")
	p.running = false
}

func (p *Postgres) run(t testing.TB, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = p.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner}
	if out, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(p.dir, "log"))
		if p.owner != nil {
			err = fmt.Errorf("%w (it ran as the user nobody, who must have access to it and to %s)", err, p.dir)
		}
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, log)
	}
}

func nobody(t testing.TB) *syscall.Credential {
	t.Helper()
	account, err := user.Lookup("nobody")
	Must(t, err)
	uid, err := strconv.ParseUint(account.Uid, 10, 32)
	Must(t, err)
	gid, err := strconv.ParseUint(account.Gid, 10, 32)
	Must(t, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
