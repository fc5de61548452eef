// Package decisionlog writes and reads the decision log. The log has one line of JSON for each record:
//
//	{"format":1,"decision":{…}}
package decisionlog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/textfile"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// format is the version that Write writes, and the newest that Read reads.
	format = 1
	// maxLineBytes keeps a file that is not a log from filling memory.
	maxLineBytes = 256 << 20
)

// entry is one line.
type entry struct {
	Format   int             `json:"format"`
	Decision json.RawMessage `json:"decision"`
}

// Write writes the line of one record, with a single call to out.
func Write(out io.Writer, d *umpirev1.Decision) error {
	text, err := wire.EncodeJSON(d)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(entry{Format: format, Decision: escape.JSON(text)})
}

// LineError is a line that could not be read.
type LineError struct {
	// Line counts from 1.
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// ErrTruncated is the cause of a LineError for an unfinished last line. A log that is being written can end like that.
var ErrTruncated = errors.New("the last line is cut short")

// Read yields each record, or a *LineError for a bad line. The caller can continue after a bad line.
// An error from the reader is yielded unchanged, and ends the sequence.
func Read(in io.Reader) iter.Seq2[*umpirev1.Decision, error] {
	return func(yield func(*umpirev1.Decision, error) bool) {
		lines := bufio.NewReaderSize(textfile.NewReader(in), 64<<10)
		for number := 1; ; number++ {
			line, err := readLine(lines)
			var d *umpirev1.Decision
			switch {
			case errors.Is(err, io.EOF):
				return
			case err == nil:
				d, err = parseLine(line)
			case !errors.Is(err, errTooLong):
				yield(nil, err)
				return
			}
			if err != nil {
				err = &LineError{Line: number, Err: err}
			}
			if (d != nil || err != nil) && !yield(d, err) {
				return
			}
		}
	}
}

var errTooLong = fmt.Errorf("the line is longer than %d MiB", maxLineBytes>>20)

// readLine returns the next line with its line ending. It reads to the end of a line that is too long.
func readLine(in *bufio.Reader) (_ []byte, err error) {
	var parts [][]byte
	length := 0
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = in.ReadSlice('\n')
		length += len(part)
		if length <= maxLineBytes {
			parts = append(parts, bytes.Clone(part))
		}
	}
	switch {
	case err != nil && (length == 0 || !errors.Is(err, io.EOF)):
		return nil, err
	case length > maxLineBytes:
		return nil, errTooLong
	}
	return bytes.Join(parts, nil), nil
}

// parseLine returns no record and no error for a blank line.
func parseLine(line []byte) (*umpirev1.Decision, error) {
	// If logs were joined with cat, any line can start with a byte-order mark.
	line, err := textfile.Decode(line)
	if err != nil || len(bytes.TrimSpace(line)) == 0 {
		return nil, err
	}
	var e entry
	err = json.Unmarshal(line, &e)
	switch {
	case err != nil && isTruncated(line):
		return nil, ErrTruncated
	case errors.As(err, new(*json.SyntaxError)):
		return nil, fmt.Errorf("not JSON: %w", err)
	case e.Format > format:
		return nil, fmt.Errorf(
			"the line has format %d, and this version reads up to format %d; use a newer umpire", e.Format, format)
	case err != nil || e.Format < 1 || e.Decision == nil:
		return nil, errors.New(`not a line of a decision log, which is {"format":1,"decision":{…}}`)
	}
	d := &umpirev1.Decision{}
	if err := protojson.Unmarshal(e.Decision, d); err != nil {
		return nil, fmt.Errorf("decision: %w", err)
	}
	if d.GetKind() == "" {
		return nil, errors.New("decision.kind: is missing")
	}
	return d, nil
}

// isTruncated reports whether a line is the start of a JSON object, and has no line ending.
func isTruncated(line []byte) bool {
	err := json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) && bytes.TrimSpace(line)[0] == '{' && !bytes.HasSuffix(line, []byte("\n"))
}
