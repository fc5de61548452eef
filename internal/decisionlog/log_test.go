package decisionlog_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/umpire/umpire/internal/decisionlog"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// The first release wrote format1.jsonl. Every later version must read it, so never edit that file.
func TestALogOfTheReleaseIsReadWhole(t *testing.T) {
	released, err := os.ReadFile("testdata/format1.jsonl")
	testkit.Must(t, err)
	var rewritten bytes.Buffer
	for d, err := range decisionlog.Read(bytes.NewReader(released)) {
		testkit.Must(t, err)
		testkit.Must(t, decisionlog.Write(&rewritten, d))
	}
	// Fields may be added within a format, but none may be lost or moved.
	rest := rewritten.String()
	for part := range strings.FieldsFuncSeq(string(released), func(r rune) bool { return r == ',' || r == '}' }) {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%s is missing from:\n%s", part, &rewritten)
		}
	}
}

func TestARecordIsOneLine(t *testing.T) {
	var log bytes.Buffer
	testkit.Must(t, decisionlog.Write(&log, &umpirev1.Decision{Id: "<a>\n", Kind: "split"}))
	const start = `{"format":1,"decision":{"id":"<a>\n","kind":"split",`
	if line := log.String(); !strings.HasPrefix(line, start) || strings.Index(line, "\n") != len(line)-1 {
		t.Errorf("got %q", line)
	}
}

// readAll gives the id of each record, and the text of each error.
func readAll(in io.Reader) (got []string) {
	for d, err := range decisionlog.Read(in) {
		if lineErr, ok := errors.AsType[*decisionlog.LineError](err); ok && errors.Is(err, decisionlog.ErrTruncated) {
			got = append(got, fmt.Sprint("truncated ", lineErr.Line))
		} else if err != nil {
			got = append(got, err.Error())
		} else {
			got = append(got, d.GetId())
		}
	}
	return got
}

const line = `{"format":1,"decision":{"id":"a","kind":"split"}}`

func TestRead(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line + "\r\n" + line)
	testkit.Must(t, err)
	for log, want := range map[string][]string{
		"":                                       nil,
		"\n \r\n" + line + "\r\n\r\n" + line:     {"a", "a"},
		"\uFEFF" + line + "\n\uFEFF" + line:      {"a", "a"},
		utf16:                                    {"a", "a"},
		line + "\n\n" + line[:30]:                {"a", "truncated 3"},
		line[:31] + "\n" + line:                  {"line 1: not JSON", "a"},
		line[:23] + "\n":                         {"line 1: not JSON"},
		"{not a log":                             {"line 1: not JSON"},
		"[1,":                                    {"line 1: not JSON"},
		`{"level":"info"}`:                       {"line 1: not a line of a decision log"},
		`{"format":1}`:                           {"line 1: not a line of a decision log"},
		`{"format":2,"decision":[]}`:             {"line 1: the line has format 2"},
		`{"format":1,"decision":{"id":"a"}}`:     {"line 1: decision.kind"},
		`{"format":1,"decision":{"newer":true}}`: {"line 1: decision: "},
	} {
		got := readAll(strings.NewReader(log))
		for i := range min(len(got), len(want)) {
			got[i] = got[i][:min(len(got[i]), len(want[i]))]
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: -want +got:\n%s", log, diff)
		}
	}
}

func TestAnErrorOfTheReaderEndsTheLog(t *testing.T) {
	got := readAll(io.MultiReader(strings.NewReader(line+"\n"), iotest.ErrReader(errors.New("disk error"))))
	if diff := cmp.Diff([]string{"a", "disk error"}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// zeros is an endless line.
type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestReadingGoesOnAfterALineThatIsTooLong(t *testing.T) {
	got := readAll(io.MultiReader(io.LimitReader(zeros{}, 256<<20), strings.NewReader("\n"+line)))
	if diff := cmp.Diff([]string{"line 1: the line is longer than 256 MiB", "a"}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
