package cli

import (
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// run runs the command line in this process.
func run(t *testing.T, stdin string, args ...string) testkit.Result {
	var out, errs strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errs)
	status := execute(t.Context(), root)
	return testkit.Result{Out: out.String(), Err: errs.String(), Status: status}
}

func TestEveryDecisionHasACommandWithAWorkingExample(t *testing.T) {
	for _, kind := range decision.All {
		help := decisionHelp[kind]
		got := run(t, help.example, kind.Name, "-f", "-")
		if help.summary == "" || got.Status != 0 || got.Out == "" {
			t.Errorf("%s needs an entry in decisionHelp; got %+v", kind.Name, got)
		}
	}
}

func TestFlagValues(t *testing.T) {
	for _, c := range []struct {
		flag       pflag.Value
		good, want string
		bad        []string
	}{
		{new(countFlag), "7", "7", []string{"0", "-1", "1.5", "2147483648"}},
		{new(sizeFlag), "2048KiB", "2Mi", []string{"0", "100m", "much"}},
		{new(durationFlag), "90s", "1m30s", []string{"0s", "-1s", "5"}},
		{choiceFlag{new(string), []string{"a", "b"}}, "b", "b", []string{"", "c"}},
		{
			timeFlag{&new(umpirev1.ListDecisionsRequest).Since},
			"2026-03-01T13:00:00+01:00", "2026-03-01T12:00:00Z", []string{"-1h", "2026-03-01"},
		},
	} {
		testkit.Must(t, c.flag.Set(c.good))
		for _, text := range c.bad {
			if c.flag.Set(text) == nil {
				t.Errorf("%T accepts %q", c.flag, text)
			}
		}
		if got := c.flag.String(); got != c.want {
			t.Errorf("%T is %s, want %s", c.flag, got, c.want)
		}
	}
}

func TestFlagOf(t *testing.T) {
	req := &umpirev1.PlanRequest{Without: []string{"east", "west"}}
	for want, path := range map[string]fieldpath.Path{
		"--without west": fieldpath.New("without").Index(1),
		"--without":      fieldpath.New("without").Index(2),
		"--file":         fieldpath.New("files").Index(0).Field("name"),
		"--namespace":    fieldpath.New("namespace"),
		"":               fieldpath.New("live").Index(0),
	} {
		if got := flagOf(path, req); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestACAFileMayHaveAByteOrderMark(t *testing.T) {
	server := httptest.NewTLSServer(nil) // only for its certificate
	server.Close()
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	r := remote{caFile: filepath.Join(t.TempDir(), "ca.pem")}
	testkit.Must(t, os.WriteFile(r.caFile, append([]byte("\uFEFF"), cert...), 0o600))
	_, err := r.tlsConfig()
	testkit.Must(t, err)
}
