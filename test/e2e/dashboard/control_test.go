//go:build e2e

package dashboard_test

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/testkit"
)

// noConnection, as an expected status, allows the console messages about connections that fail.
const noConnection = 0

// preload runs a script before those of each page that is opened later.
func (b *browser) preload(source string) {
	b.t.Helper()
	run(b, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		params := page.AddScriptToEvaluateOnNewDocumentParams{Source: source}
		_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, params)
		return err
	}))
}

// trackTimers lets seesLater end the page's timers early.
func (b *browser) trackTimers() {
	b.t.Helper()
	b.preload(`{
		const [set, clear, pending] = [setTimeout, clearTimeout, new Map()];
		window.clearTimeout = id => (pending.delete(id), clear(id));
		window.setTimeout = (callback, delay) => {
			const id = set(() => fire(), delay);
			const fire = () => (clearTimeout(id), callback());
			pending.set(id, {fire, delay});
			return id;
		};
		window.fireTimers = longest => [...pending].forEach(([id, t]) => t.delay <= longest && pending.has(id) && t.fire());
	}`)
}

// seesLater is sees, but each timer of at most some seconds ends at once.
func (b *browser) seesLater(seconds int, selector, text string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.textContent.includes(%s)) ||
		(fireTimers(%s * 1000), false)`, selector, text, fmt.Sprint(seconds))
}

// goes changes the route without loading the page again, as a link does.
func (b *browser) goes(route string) {
	b.t.Helper()
	eval[bool](b, `new Promise(done => {
		addEventListener('hashchange', () => done(true), {once: true});
		location.hash = %s;
	})`, route)
}

// pointsAt moves the mouse to an element, and returns where that is.
func (b *browser) pointsAt(selector string) (x, y float64) {
	b.t.Helper()
	b.until("document.querySelector(%s).checkVisibility()", selector)
	at := eval[[2]float64](b, "(r => [r.x + 5, r.y + r.height / 2])(document.querySelector(%s).getBoundingClientRect())",
		selector)
	run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]))
	return at[0], at[1]
}

// focuses gives an element the focus, as the keyboard does.
func (b *browser) focuses(selector string) {
	b.t.Helper()
	b.until("document.querySelector(%s).checkVisibility()", selector)
	run(b, chromedp.KeyEvent("\t"))
	b.until("document.querySelector(%s).focus(), document.activeElement.matches(':focus-visible')", selector)
}

// freeze stops a server without closing its connections, until the returned function is called.
func freeze(t *testing.T, server *testkit.Process) (thaw func()) {
	t.Helper()
	testkit.Must(t, server.Cmd.Process.Signal(syscall.SIGSTOP))
	thaw = func() { testkit.Must(t, server.Cmd.Process.Signal(syscall.SIGCONT)) }
	t.Cleanup(thaw)
	return thaw
}

// serveAgain starts a server that has stopped, on the same ports.
func serveAgain(t *testing.T, server *testkit.Process) *testkit.Process {
	t.Helper()
	return testkit.Launch(t, exec.Command(server.Cmd.Path, server.Cmd.Args[1:]...))
}
