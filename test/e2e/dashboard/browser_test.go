//go:build e2e

// Package dashboard_test drives the dashboard in Chromium, against the real binary.
package dashboard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/testkit"
)

// timeout only ends a test that hangs. It is not a speed requirement.
const timeout = 40 * time.Second

type browser struct {
	t   *testing.T
	ctx context.Context
	url string
	// expected are the HTTP error statuses that the test causes on purpose. Chromium logs each of them.
	expected []int
}

// newBrowser starts Chromium. Any console message, CSP violations included, fails the test.
func newBrowser(t *testing.T, url string, expected ...int) *browser {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testkit.Program(t, "chromium")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// The tests spend much of their time starting processes. These flags save one for the address bar, which no
		// test sees, and those for pages of another site.
		chromedp.Flag("disable-features", "Translate,BlinkGenPropertyTrees,WebUIOmniboxPopup,WebUIOmniboxAimPopup"),
		chromedp.Flag("disable-site-isolation-trials", true),
	})
	for _, flag := range []string{
		"disable-background-networking", "disable-component-update", "disable-sync", "no-first-run", "disable-quic",
		"hide-scrollbars",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	testkit.Must(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))

	b := &browser{t: t, ctx: ctx, url: url, expected: expected}
	const last = "the test has ended"
	messages := chromedp.Console(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil || message.Text == last {
				return
			}
			if !b.expects(message) {
				t.Errorf("the console says: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		// Messages come in order, so none is missed once this one is seen.
		eval[bool](b, "console.log(%s), true", last)
		<-done
	})
	return b
}

func (b *browser) expects(message chromedp.ConsoleMessage) bool {
	return message.Source == "network" && slices.ContainsFunc(b.expected, func(status int) bool {
		if status == noConnection {
			return strings.Contains(message.Text, "net::ERR_")
		}
		return strings.Contains(message.Text, fmt.Sprintf("status of %d", status))
	})
}

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	testkit.Must(b.t, err)
	return result
}

func quoted(text string) string {
	out, _ := json.Marshal(text) // strings always encode
	return string(out)
}

// script fills each %s with a JavaScript string.
func script(format string, texts []string) string {
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = quoted(text)
	}
	return fmt.Sprintf(format, args...)
}

func eval[T any](b *browser, format string, texts ...string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](script(format, texts), chromedp.EvalAwaitPromise))
}

// until waits for an expression to be true. It may throw an error before that, as it does during a reload.
func (b *browser) until(format string, texts ...string) {
	b.t.Helper()
	expression := script(format, texts)
	for deadline := time.Now().Add(timeout); ; time.Sleep(30 * time.Millisecond) {
		if isTrue, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression)); err == nil && isTrue {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\nthe page says:\n%s", expression, eval[string](b, "document.body.innerText"))
		}
	}
}

// open loads a route in a new page, as a shared link does.
func (b *browser) open(route string) {
	b.t.Helper()
	run(b, chromedp.Navigate("about:blank"))
	run(b, chromedp.Navigate(b.url+"/#"+route))
}

// sees waits until each text is in a visible element that the selector matches.
func (b *browser) sees(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until("[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.textContent.includes(%s))",
			selector, text)
	}
}

func (b *browser) counts(selector string, n int) {
	b.t.Helper()
	b.until("document.querySelectorAll(%s).length == %s", selector, fmt.Sprint(n))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.until("document.querySelector(%s).checkVisibility()", selector)
	eval[bool](b, "document.querySelector(%s).click(), true", selector)
}

func (b *browser) write(selector, text string) {
	b.t.Helper()
	b.counts(selector, 1)
	eval[bool](b, "document.querySelector(%s).value = %s, true", selector, text)
	eval[bool](b, "document.querySelector(%s).dispatchEvent(new Event('input', {bubbles: true}))", selector)
}

// runCommand runs the curl command that the page shows, and returns its output.
func (b *browser) runCommand() string {
	b.t.Helper()
	b.counts(".command", 1)
	testkit.Program(b.t, "curl")
	command := eval[string](b, "document.querySelector('.command').textContent")
	return testkit.Run(b.t, exec.Command("sh", "-c", command)).Out
}

// looksRight checks that the page fits a wide and a narrow screen in both themes, and shows no missing value such as
// "undefined". If UMPIRE_SCREENSHOTS names a directory, it saves a picture of each width and theme there.
func (b *browser) looksRight(name string) {
	b.t.Helper()
	const setTheme = "document.documentElement.dataset.theme = %s"
	defer eval[string](b, setTheme, eval[string](b, "document.documentElement.dataset.theme"))
	for _, width := range []int64{375, 1280} {
		backgrounds := map[string]bool{}
		for _, theme := range []string{"light", "dark"} {
			run(b, chromedp.EmulateViewport(width, 800))
			eval[string](b, setTheme, theme)
			backgrounds[eval[string](b, "getComputedStyle(document.body).backgroundColor")] = true
			if got := eval[int64](b, "document.documentElement.scrollWidth"); got > width {
				b.t.Errorf("%s is %d px wide on a screen of %d in the %s theme", name, got, width, theme)
			}
			b.savePicture(fmt.Sprintf("%s-%s-%d.png", name, theme, width), width)
		}
		if len(backgrounds) != 2 {
			b.t.Errorf("%s has the same background in both themes: %v", name, backgrounds)
		}
	}
	found := eval[string](b, `document.body.innerText.match(/.*(undefined|NaN|\[object ).*/)?.[0] ?? ''`)
	if found != "" {
		b.t.Errorf("%s shows %q", name, found)
	}
}

// savePicture saves the top of the page, if UMPIRE_SCREENSHOTS names a directory.
func (b *browser) savePicture(file string, width int64) {
	b.t.Helper()
	dir := os.Getenv("UMPIRE_SCREENSHOTS")
	if dir == "" {
		return
	}
	const maxHeight = 2400
	height := min(maxHeight, eval[int64](b, "document.documentElement.scrollHeight"))
	run(b, chromedp.EmulateViewport(width, height))
	testkit.Must(b.t, os.WriteFile(filepath.Join(dir, file), run(b, chromedp.CaptureScreenshot()), 0o600))
	run(b, chromedp.EmulateViewport(width, 800))
}

// decide makes a call, waits until it is recorded, and returns its route in the dashboard.
func decide(t *testing.T, url, route, request string) string {
	t.Helper()
	body, err := yaml.YAMLToJSON([]byte(request))
	testkit.Must(t, err)
	reply := testkit.HTTP(t, http.MethodPost, url+route, string(body))
	id := reply.Header.Get("X-Decision-Id")
	if id == "" {
		t.Fatalf("no decision id with %d %s", reply.Status, reply.Body)
	}
	testkit.Eventually(t, "the record", func() bool {
		return testkit.HTTP(t, http.MethodGet, url+"/v1/decisions/"+id, "").Status == http.StatusOK
	})
	return "/decision?id=" + id
}

func example(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testkit.Root(), "examples", name))
	testkit.Must(t, err)
	return string(text)
}

const (
	splitRoute      = "/v1/replicas:split"
	scheduleRoute   = "/v1/fleet:schedule"
	ownershipRoute  = "/v1/ownership:resolve"
	remedyRoute     = "/v1/remedies:calculate"
	placementRoute  = "/v1/placement:merge"
	conditionsRoute = "/v1/conditions:update"
	planRoute       = "/v1/plan"
)

// split asks for replicas on one cluster.
func split(subject, cluster string, replicas int) string {
	return fmt.Sprintf(`{"subject": %s, "replicas": %d, "targets": [{"name": %s}]}`,
		quoted(subject), replicas, quoted(cluster))
}
