package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// logFormat is the newest format of the decision log that this version reads.
	logFormat = 1
	// longestLogLine stops a mistaken path from filling memory.
	longestLogLine = 256 << 20
)

var errNotALogLine = errors.New(`not a line of a decision log, which is {"format":1,"decision":{…}}`)

// readLog reads a decision log's matching decisions, a line at a time. An error ends it.
func (f *filter) readLog(cmd *cobra.Command, path string) iter.Seq2[*umpirev1.Decision, error] {
	return func(yield func(*umpirev1.Decision, error) bool) {
		name, in := stdinName, cmd.InOrStdin()
		if path != "-" {
			file, err := os.Open(path)
			if err != nil {
				yield(nil, unreadable(err))
				return
			}
			defer file.Close()
			name, in = path, file
		}
		lines, n, ended := bufio.NewScanner(in), 1, false
		lines.Buffer(make([]byte, 64<<10), longestLogLine)
		lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			used, line, err := bufio.ScanLines(data, atEOF)
			ended = used > 0 && data[used-1] == '\n'
			return used, line, err
		})
		for ; lines.Scan(); n++ {
			line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
			if len(line) == 0 {
				continue
			}
			d, err := parseLogLine(line)
			switch {
			case err != nil && !ended && cutShort(line):
				fmt.Fprintf(cmd.ErrOrStderr(), "umpire: %s:%d: the last line is cut short, and is left out\n", view.Safe(name), n)
			case err != nil:
				yield(nil, fmt.Errorf("%s:%d: %w", name, n, err))
				return
			case f.matches(d) && !yield(d, nil):
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(nil, fmt.Errorf("%s:%d: the line is longer than %d MiB", name, n, longestLogLine>>20))
		} else if err != nil {
			yield(nil, unreadable(err))
		}
	}
}

// cutShort reports whether a line is the start of a JSON object, as a log that is being written ends.
func cutShort(line []byte) bool {
	return line[0] == '{' && errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

func parseLogLine(line []byte) (*umpirev1.Decision, error) {
	var entry struct {
		Format   int             `json:"format"`
		Decision json.RawMessage `json:"decision"`
	}
	switch err := json.Unmarshal(line, &entry); {
	case errors.As(err, new(*json.SyntaxError)):
		return nil, fmt.Errorf("not JSON: %w", err)
	case entry.Format > logFormat:
		return nil, fmt.Errorf("the line has format %d, and this version reads up to format %d; use a newer umpire", entry.Format, logFormat)
	case err != nil || entry.Format < 1 || entry.Decision == nil:
		return nil, errNotALogLine
	}
	d := &umpirev1.Decision{}
	if err := protojson.Unmarshal(entry.Decision, d); err != nil {
		return nil, fmt.Errorf("decision: %w", err)
	}
	if d.GetKind() == "" {
		return nil, errors.New("decision.kind: is missing")
	}
	return d, nil
}

// involves is the server's cluster filter: a split's targets, a remedy's clusters, or where a placement or plan goes.
func involves(d *umpirev1.Decision, cluster string) bool {
	// A message that is absent or unreadable is nil, and names no cluster.
	req, _ := d.GetRequest().UnmarshalNew()
	reply, _ := d.GetReply().UnmarshalNew()
	kind := decision.FindRecorded(d.GetKind())
	return kind != nil && slices.Contains(kind.Clusters(req, reply), cluster)
}
