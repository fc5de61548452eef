package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var sources = map[string]string{
	"go.mod":           "module example.com/m\ngo 1.26",
	"internal/in.go":   "package internal\ntype Options struct{ Depth int }\nfunc Hidden() {}",
	"p/api_grpc.pb.go": "package p\ntype Client interface{ Split() }",
	"p/p.go": `package p
import "example.com/m/internal"
const Max = 3
type Options = internal.Options
type Config struct{ Addr string }
func (Config) Check() error { return nil }
type Store interface{ Get() }
func New(size int, report func(done int), rest ...any) {}
func First[T any](list []T) {}
`,
}

func writeSources(t *testing.T, root string, edit *strings.Replacer) {
	t.Helper()
	for name, text := range sources {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(edit.Replace(text)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOnlyBreaksFail(t *testing.T) {
	for _, c := range []struct{ name, old, edited, broken string }{
		{"a new function", "const Max", "func More() {}\nconst Max", ""},
		{"a new field", "Addr string", "Addr, Name string", ""},
		{"a new RPC", "Split()", "Split(); Merge()", ""},
		{"renamed parameters",
			"size int, report func(done int), rest ...any", "n int, f func(int), more ...interface{}", ""},
		{"an internal change", "Hidden", "Other", ""},
		{"a removed function", "func New", "func build", "p.New func(int, func(int), ...any)"},
		{"a changed parameter", "size int", "size int64", "p.New"},
		{"a lost variadic", "...any", "[]any", "p.New"},
		{"a changed field", "Addr string", "Addr int", "p.Config.Addr field string"},
		{"a struct that is not comparable", "Addr string", "Addr string; tags []string", "p.Config is comparable"},
		{"a pointer receiver", "(Config)", "(*Config)", "p.Config.Check method"},
		{"a wider interface", "Get()", "Get(); Put()", "p.Store needs only {Get}"},
		{"a removed RPC", "Split()", "", "p.Client.Split"},
		{"a changed constant", "= 3", "= 4", "p.Max"},
		{"a tighter constraint", "T any", "T comparable", "p.First"},
		{"a field behind an alias", "Depth", "Height", "p.Options.Depth"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := t.TempDir()
			baseline := filepath.Join(root, "go.txt")
			writeSources(t, root, strings.NewReplacer())
			if err := run(root, baseline, true, []string{"./..."}); err != nil {
				t.Fatal(err)
			}
			writeSources(t, root, strings.NewReplacer(c.old, c.edited))
			err := run(root, baseline, false, []string{"./..."})
			if (err == nil) != (c.broken == "") || err != nil && !strings.Contains(err.Error(), c.broken) {
				t.Errorf("got %v, want a break of %q", err, c.broken)
			}
		})
	}
}
