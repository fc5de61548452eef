//go:build e2e

package dashboard_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/internal/testkit"
)

// showsSubjects waits for a row for each subject, and checks their order.
func (b *browser) showsSubjects(want ...string) {
	b.t.Helper()
	b.counts(rows, len(want))
	got := eval[[]string](b, "[...document.querySelectorAll('td.subject')].map(cell => cell.textContent)")
	if diff := cmp.Diff(want, got); diff != "" {
		b.t.Errorf("the subjects (-want +got):\n%s", diff)
	}
}

// ask makes a call, and does not wait for its record.
func ask(t *testing.T, server *testkit.Process, request string) {
	t.Helper()
	if reply := testkit.HTTP(t, http.MethodPost, server.URL+splitRoute, request); reply.Status != http.StatusOK {
		t.Fatalf("got %d %s", reply.Status, reply.Body)
	}
}

func TestNoPageLooksCurrentWhileTheServerIsFrozen(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("web", "east", 1))
	b := newBrowser(t, server.URL)
	b.trackTimers()
	for i, route := range []string{"/decisions", "/subject?subject=web"} {
		b.open(route)
		b.sees(".state", "Live")
		thaw := freeze(t, server)
		b.seesLater(10, ".state", "Reconnecting")
		b.sees("[role=alert]", "Not current", "may be frozen", "This is how it was at")
		b.looksRight(fmt.Sprint("frozen-", i))
		thaw()
		decide(t, server.URL, splitRoute, split("web", "east", 2))
		b.sees(".state", "Live")
		b.counts(rows, i+2)
		b.counts("[role=alert]", 0)
	}

	b.open("/overview")
	b.sees(".stats", "Decisions3")
	thaw := freeze(t, server)
	b.seesLater(10, "[role=alert]", "Not current. The server has not answered yet")
	b.sees(".stale", "Decisions3")
	b.seesLater(30, ".state", "Reconnecting")
	b.looksRight("frozen-overview")
	thaw()
	b.sees(".state", "Live")
	b.counts(".stale, [role=alert]", 0)
}

func TestAPageThatIsOpenedWhileTheServerIsDownRecovers(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--shutdown-delay=0")
	b := newBrowser(t, server.URL, noConnection, http.StatusNotFound, http.StatusServiceUnavailable)
	b.trackTimers()
	b.open("/nowhere")
	b.sees("h1", "No such page")
	for route, recovered := range map[string]string{
		"/":                           ".welcome",
		"/cluster?name=east":          ".state.live",
		"/overview":                   ".welcome",
		"/overview?span=1h":           ".welcome",
		"/decisions":                  ".state.live",
		"/decisions?until=2020-01-01": ".empty",
		"/subject?subject=web":        ".state.live",
		"/decision?id=0123":           "main .card, main .bad",
	} {
		testkit.Must(t, server.Stop())
		b.goes(route)
		b.sees("[role=alert]", "The server cannot be reached. The page keeps trying.")
		server = serveAgain(t, server)
		b.until("fireTimers(4000), !document.querySelector('main').innerText.includes('keeps trying')")
		b.sees(recovered, "")
	}
}

// gate forwards connections to PostgreSQL. While it is locked, they stay open and nothing passes.
type gate struct{ sync.RWMutex }

func (g *gate) pipe(to, from net.Conn) {
	defer to.Close()
	_, _ = io.Copy(gatedWriter{to, g}, from)
}

type gatedWriter struct {
	to   io.Writer
	gate *gate
}

func (w gatedWriter) Write(data []byte) (int, error) {
	w.gate.RLock()
	defer w.gate.RUnlock()
	return w.to.Write(data)
}

func startGate(t *testing.T, databaseURL string) (_ *gate, gatedURL string) {
	t.Helper()
	parsed, err := url.Parse(databaseURL)
	testkit.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	g, target := &gate{}, parsed.Host
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			database, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go g.pipe(database, client)
			go g.pipe(client, database)
		}
	}()
	parsed.Host = listener.Addr().String()
	return g, parsed.String()
}

func TestTheListAcrossAPostgresOutage(t *testing.T) {
	t.Parallel()
	db := testkit.StartPostgres(t)
	network, gatedURL := startGate(t, db.URL)
	server := testkit.Serve(t, "--history", gatedURL)
	decide(t, server.URL, splitRoute, split("before", "east", 1))
	b := newBrowser(t, server.URL, http.StatusServiceUnavailable)
	b.trackTimers()
	b.open("/decisions")
	b.sees(".state", "Live")

	db.Stop(t)
	ask(t, server, split("down-1", "east", 1))
	ask(t, server, split("down-2", "east", 1))
	b.sees(".state", "Reconnecting")
	b.sees("[role=alert]", "Not current. The history store does not answer")
	b.showsSubjects("before")
	b.looksRight("postgres-down")
	db.Start(t)
	ask(t, server, split("after", "east", 1))
	b.sees(".state", "Live")
	b.showsSubjects("after", "down-2", "down-1", "before")
	b.counts(".callout", 0)

	func() {
		network.Lock()
		defer network.Unlock()
		ask(t, server, split("frozen", "east", 1))
		b.seesLater(10, ".state", "Reconnecting")
		b.sees("[role=alert]", "or its history store")
	}()
	b.sees(".state", "Live")
	b.showsSubjects("frozen", "after", "down-2", "down-1", "before")

	// A database that can be read but not written still lets the watch send heartbeats.
	admin, err := pgx.Connect(t.Context(), db.URL)
	testkit.Must(t, err)
	defer admin.Close(t.Context())
	_, err = admin.Exec(t.Context(), `
		CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER fail BEFORE INSERT ON umpire_decisions EXECUTE FUNCTION fail()`)
	testkit.Must(t, err)
	ask(t, server, split("full", "east", 1))
	b.sees(".state", "Behind")
	b.sees(".callout", "1 decision not shown yet")
	_, err = admin.Exec(t.Context(), `DROP TRIGGER fail ON umpire_decisions`)
	testkit.Must(t, err)
	b.sees(".state", "Live")
	b.showsSubjects("full", "frozen", "after", "down-2", "down-1", "before")
}

func TestAnOverflowedStoreDoesNotClaimThatNothingWasRefused(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--history-memory-bytes", "16384")
	decide(t, server.URL, splitRoute, split("web", "east", -1))
	for range 100 {
		ask(t, server, split("web", "east", 1))
	}
	b := newBrowser(t, server.URL)
	b.open("/overview?span=5m")
	b.sees(".callout", "The history begins at")
	b.sees(".stats div", "Refused0 since ", "Flapping subjects0 since ")
	b.sees(".empty", "No refusals since ", "No warnings since ")
	b.sees(".legend", "unknown before")
	b.until(`(width => width('.unknown') > width('.plot') / 2 && width('.unknown') <= width('.plot'))(
		part => document.querySelector('.chart ' + part).getBoundingClientRect().width)`)
	b.looksRight("overflowed")
	b.click("summary")
	b.sees("details tr:last-child", "unknownunknownunknown")

	for _, route := range []string{"/decisions", "/decisions?outcome=refused", "/subject?subject=web"} {
		b.open(route)
		b.sees(".end", "The history begins at")
	}
	b.looksRight("overflowed-timeline")

	// The history is complete for a range that starts later.
	b.open("/decisions?since=2200-01-01")
	b.sees(".empty", "No decision matches")
	b.counts(".end:empty", 1)
}
