// Package logfile appends lines to a file that may fill its disk, or be rotated, at any time.
package logfile

import (
	"bytes"
	"os"
	"sync"
)

// File never joins a line to the remains of another. It is safe for concurrent use.
//
// After a failed write, the caller must continue from the first byte that was not written. If the file still ends
// where that write stopped, the line is finished there. Otherwise the whole line is written again, on a fresh line.
type File struct {
	path string

	mu   sync.Mutex
	file *os.File
	// needsNewline says that the file may end in the middle of a line that cannot be finished.
	needsNewline bool
	// line is the start of an unfinished line, and written is how much of that the file ends with.
	line    []byte
	written int
	// stoppedAt is the state of the file after the last write. It matters only while there is an unfinished line.
	stoppedAt os.FileInfo
}

// Open opens a file for appending, and creates it if it is missing. Writes are not buffered.
func Open(path string) (*File, error) {
	f := &File{path: path}
	if err := f.Reopen(); err != nil {
		return nil, err
	}
	return f, nil
}

// Reopen opens the path again, as it must be after the file is renamed. If that fails, the old file stays in use.
func (f *File) Reopen() error {
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		_ = f.file.Close() // each write has reported its own error
	}
	f.file = file
	f.needsNewline = f.mayEndMidLine()
	return nil
}

// mayEndMidLine is true if the last byte cannot be read, because a blank line does no harm.
func (f *File) mayEndMidLine() bool {
	info, err := f.file.Stat()
	if err != nil {
		return true
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	reader, err := os.Open(f.path)
	if err != nil {
		return true
	}
	defer reader.Close()
	var last [1]byte
	_, err = reader.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}

func (f *File) Write(p []byte) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err = f.prepare()
	if err == nil {
		n, err = f.file.Write(p)
		lineStart := bytes.LastIndexByte(p[:n], '\n') + 1
		if lineStart > 0 {
			f.line = nil
		}
		f.line = append(f.line, p[lineStart:n]...)
		f.written = len(f.line)
	}
	if len(f.line) > 0 {
		f.stoppedAt, _ = f.file.Stat() // if it is nil, the line is written again
	}
	return n, err
}

// prepare makes the file end with the unfinished line, or with a line ending if there is none.
func (f *File) prepare() error {
	if f.written > 0 {
		now, err := f.file.Stat()
		if err != nil {
			return err
		}
		if os.SameFile(now, f.stoppedAt) && now.Size() == f.stoppedAt.Size() {
			f.needsNewline = false // Reopen may have found this same line
		} else {
			f.written = 0
			f.needsNewline = now.Size() > 0
		}
	}
	if f.needsNewline {
		if _, err := f.file.WriteString("\n"); err != nil {
			return err
		}
		f.needsNewline = false
	}
	if f.written == len(f.line) {
		return nil
	}
	n, err := f.file.Write(f.line[f.written:])
	f.written += n
	return err
}

// Close closes the file.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.file.Close()
}
