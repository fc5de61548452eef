//go:build linux || darwin

package logfile_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/umpire/umpire/cmd/umpire/internal/logfile"
	"github.com/umpire/umpire/internal/testkit"
)

func open(t *testing.T, content string) (_ *logfile.File, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "log")
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	f, err := logfile.Open(path)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f, path
}

func write(t *testing.T, f *logfile.File, text string) {
	t.Helper()
	_, err := f.Write([]byte(text))
	testkit.Must(t, err)
}

// writeUntilFull writes while no file may grow past a size, as on a full disk. It returns what was not written.
func writeUntilFull(t *testing.T, f *logfile.File, text string, size uint64) string {
	t.Helper()
	var limit syscall.Rlimit
	testkit.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	testkit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: limit.Max}))
	n, err := f.Write([]byte(text))
	testkit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if err == nil {
		t.Fatalf("%q fitted in %d bytes", text, size)
	}
	return text[n:]
}

func expect(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	testkit.Must(t, err)
	if string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheFirstLineIsAFreshLine(t *testing.T) {
	for before, want := range map[string]string{"": "new\n", "old\n": "old\nnew\n", "old\nto": "old\nto\nnew\n"} {
		f, path := open(t, before)
		write(t, f, "new\n")
		expect(t, path, want)
	}
}

func TestALineThatAFullDiskCutIsNotLost(t *testing.T) {
	type step func(f *logfile.File, path string) error
	reopen := func(f *logfile.File, _ string) error { return f.Reopen() }
	rename := func(_ *logfile.File, path string) error { return os.Rename(path, path+".1") }
	truncate := func(size int64) step {
		return func(_ *logfile.File, path string) error { return os.Truncate(path, size) }
	}
	for name, c := range map[string]struct {
		steps []step
		want  string
	}{
		"other files are deleted": {nil, "first\nsecond\nthird\n"},
		"reopened in place":       {[]step{reopen}, "first\nsecond\nthird\n"},
		"copytruncate":            {[]step{truncate(0)}, "second\nthird\n"},
		"cut within a line":       {[]step{truncate(2)}, "fi\nsecond\nthird\n"},
		"renamed":                 {[]step{rename, reopen}, "second\nthird\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f, path := open(t, "")
			rest := writeUntilFull(t, f, "first\nsecond\nthird\n", 8)
			rest = writeUntilFull(t, f, rest, 10)
			for _, step := range c.steps {
				testkit.Must(t, step(f, path))
			}
			rest = writeUntilFull(t, f, rest, 1) // the repair can fail too
			write(t, f, rest)
			expect(t, path, c.want)
		})
	}
}

func TestTheOldFileStaysInUseIfThePathCannotBeOpened(t *testing.T) {
	f, path := open(t, "")
	testkit.Must(t, os.Rename(path, path+".1"))
	testkit.Must(t, os.Mkdir(path, 0o700))
	if f.Reopen() == nil {
		t.Error("a folder was opened")
	}
	write(t, f, "kept\n")
	expect(t, path+".1", "kept\n")
}
