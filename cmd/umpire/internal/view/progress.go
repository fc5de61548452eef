package view

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/umpire/umpire/internal/escape"
)

const (
	// progressDelay keeps a short run silent.
	progressDelay    = time.Second
	terminalInterval = 100 * time.Millisecond
	logInterval      = 5 * time.Second
	clearLine        = "\r\x1b[K"
)

// Progress shows how far a long run has come.
type Progress struct {
	stop, stopped chan struct{}

	mu          sync.Mutex
	stage       string
	done, total int
}

// StartProgress shows progress until Stop. On a terminal it rewrites one line. Elsewhere it adds lines.
func StartProgress(w io.Writer) *Progress {
	p := &Progress{stop: make(chan struct{}), stopped: make(chan struct{}), stage: "planning"}
	go p.show(w)
	return p
}

// Report sets what is shown next. A total of 0 means that the total is unknown.
func (p *Progress) Report(stage string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage = stage
	p.done, p.total = done, total
}

// Stop clears a terminal's line. Nothing is written after it returns.
func (p *Progress) Stop() {
	close(p.stop)
	<-p.stopped
}

func (p *Progress) line() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total == 0 {
		return escape.Text("umpire: " + p.stage + "…")
	}
	return escape.Text(fmt.Sprintf("umpire: %s, %d of %d", p.stage, p.done, p.total))
}

func (p *Progress) show(w io.Writer) {
	defer close(p.stopped)
	screen := New(w)
	if !p.wait(progressDelay) {
		return
	}
	if !screen.terminal {
		for running := true; running; running = p.wait(logInterval) {
			fmt.Fprintln(w, p.line())
		}
		return
	}
	for running := true; running; running = p.wait(terminalInterval) {
		fmt.Fprint(w, clearLine, runewidth.Truncate(p.line(), screen.width-1, "…"))
	}
	fmt.Fprint(w, clearLine)
}

// wait returns false if Stop is called first.
func (p *Progress) wait(d time.Duration) bool {
	select {
	case <-p.stop:
		return false
	case <-time.After(d):
		return true
	}
}
