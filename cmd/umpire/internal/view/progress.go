package view

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
)

const (
	quietFor      = time.Second
	terminalEvery = 100 * time.Millisecond
	logEvery      = 5 * time.Second
)

// Progress says how far a run has come, once it has taken long enough for anyone to wonder.
type Progress struct {
	stop, stopped chan struct{}

	mu          sync.Mutex
	stage       string
	done, total int
}

// StartProgress rewrites one line of a terminal, or adds a line to a log now and then, until Stop.
func StartProgress(w io.Writer) *Progress {
	p := &Progress{stop: make(chan struct{}), stopped: make(chan struct{}), stage: "planning"}
	go p.show(w)
	return p
}

// Report notes the stage. A total of 0 means that it is unknown.
func (p *Progress) Report(stage string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage, p.done, p.total = stage, done, total
}

// Stop returns once nothing more will be written, and a terminal's line is clear.
func (p *Progress) Stop() {
	close(p.stop)
	<-p.stopped
}

func (p *Progress) line() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total == 0 {
		return Safe("umpire: " + p.stage + "…")
	}
	return Safe(fmt.Sprintf("umpire: %s, %d of %d", p.stage, p.done, p.total))
}

func (p *Progress) show(w io.Writer) {
	defer close(p.stopped)
	const clearLine = "\r\x1b[K"
	rewrite, width := IsTerminal(w) && os.Getenv("TERM") != "dumb", New(w).width
	timer := time.NewTimer(quietFor)
	defer timer.Stop()
	for drawn := false; ; {
		select {
		case <-p.stop:
			if drawn {
				fmt.Fprint(w, clearLine)
			}
			return
		case <-timer.C:
		}
		if drawn = rewrite; rewrite {
			fmt.Fprint(w, clearLine, runewidth.Truncate(p.line(), width-1, "…"))
			timer.Reset(terminalEvery)
		} else {
			fmt.Fprintln(w, p.line())
			timer.Reset(logEvery)
		}
	}
}
