//go:build e2e

package access_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func newTokenCaller() caller { return caller{token: rand.Text()} }

func (c caller) line(name, permissions string) string {
	return fmt.Sprintln(name, c.token, permissions)
}

func TestTheTokenFileReloadsAndTheLastGoodOneStays(t *testing.T) {
	t.Parallel()
	old, renewed := newTokenCaller(), newTokenCaller()
	tokens := write(t, old.line("scheduler", "decide"))
	p := testkit.Serve(t, "--token-file", tokens, "--open-metrics")
	old.expect(t, p, http.StatusOK)
	renewed.expect(t, p, http.StatusUnauthorized)
	caller{}.expect(t, p, http.StatusUnauthorized)

	replace(t, tokens, renewed.line("scheduler", "decide,history"))
	renewed.await(t, p.URL+"/session", "scheduler")
	renewed.expect(t, p, http.StatusOK)
	old.expect(t, p, http.StatusUnauthorized)
	tokenFile := write(t, renewed.token+"\n")
	listed := testkit.Umpire(t, "", "history", "-o", "json", "--server", p.GRPCAddr, "--bearer-token-file", tokenFile)
	testkit.Contains(t, listed.Out, "scheduler")

	replace(t, tokens, old.line("scheduler", "decide")+renewed.token)
	caller{}.await(t, p.URL+"/metrics", `umpire_reload_failing{what="tokens"} 1`)
	renewed.expect(t, p, http.StatusOK)
	old.expect(t, p, http.StatusUnauthorized)
	output := failsToStart(t, "--token-file", tokens)
	testkit.Contains(t, output, tokens+":2")
	expectNoToken(t, "an error about the file", output+p.Log(t), old.token, renewed.token)

	replace(t, tokens, "")
	caller{}.await(t, p.URL+"/metrics", `umpire_reload_failing{what="tokens"} 0`)
	renewed.expect(t, p, http.StatusUnauthorized)
}

func TestRevokingATokenEndsItsWatches(t *testing.T) {
	t.Parallel()
	decider, reader := newTokenCaller(), newTokenCaller()
	tokens := write(t, decider.line("scheduler", "decide")+reader.line("on-call", "history"))
	p := testkit.Serve(t, "--token-file", tokens)

	// A watch's first message says that it is open.
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+reader.token)
	watch, err := umpirev1.NewHistoryServiceClient(dial(t, p)).WatchDecisions(ctx, &umpirev1.WatchDecisionsRequest{})
	testkit.Must(t, err)
	_, err = watch.Recv()
	testkit.Must(t, err)
	res, err := reader.open(t, p.URL+"/v1/decisions:watch", "")
	testkit.Must(t, err)
	defer res.Body.Close()
	next := func() (*umpirev1.Decision, error) {
		for {
			if message, err := watch.Recv(); err != nil || message.GetDecision() != nil {
				return message.GetDecision(), err
			}
		}
	}
	testkit.Must(t, decider.decide(t, p))
	if seen, err := next(); seen.GetCaller() != "scheduler" {
		t.Fatalf("before revocation the watch gave %v, %v", seen, err)
	}

	replace(t, tokens, decider.line("later", "decide"))
	reader.await(t, p.URL+"/session", "UNAUTHENTICATED")
	testkit.Must(t, decider.decide(t, p))
	if seen, err := next(); status.Code(err) != codes.Unauthenticated {
		t.Errorf("after revocation the gRPC watch gave %v, %v", seen, err)
	}
	lines, err := io.ReadAll(res.Body)
	testkit.Must(t, err)
	testkit.Contains(t, string(lines), "scheduler", "UNAUTHENTICATED")
	if strings.Contains(string(lines), `"later"`) {
		t.Errorf("after revocation the REST watch gave a decision:\n%s", lines)
	}
}

func TestNoTokenReachesALogOrARecord(t *testing.T) {
	t.Parallel()
	admin, reader, stranger := newTokenCaller(), newTokenCaller(), newTokenCaller()
	secrets := []string{admin.token, reader.token, stranger.token}
	decisionLog := write(t, "")
	p := testkit.Serve(t, "--log-level=debug", "--decision-log", decisionLog,
		"--token-file", write(t, admin.line("admin", "decide,history")+reader.line("on-call", "history")))
	admin.expect(t, p, http.StatusOK)
	reader.expect(t, p, http.StatusForbidden)
	stranger.expect(t, p, http.StatusUnauthorized)
	for _, c := range []caller{admin, reader, stranger} {
		malformed := c.http(t, p.URL+splitPath, "{")
		otherScheme := testkit.HTTP(t, "POST", p.URL+splitPath, splitJSON, "Authorization", "Basic "+c.token)
		expectNoToken(t, "a refusal", malformed.Body+otherScheme.Body, secrets...)

		// The dashboard sends the token in a form, and from then on in a cookie.
		jar, err := cookiejar.New(nil)
		testkit.Must(t, err)
		for _, post := range [][2]string{{"/", "token=" + c.token}, {splitPath, splitJSON}} {
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, p.URL+post[0], strings.NewReader(post[1]))
			testkit.Must(t, err)
			req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			res, err := (&http.Client{Jar: jar}).Do(req)
			testkit.Must(t, err)
			testkit.Must(t, res.Body.Close())
		}
	}
	reader.awaitRecords(t, p, "admin", 4)

	list := &umpirev1.ListDecisionsResponse{}
	listed := reader.http(t, p.URL+"/v1/decisions", "").Body
	testkit.Must(t, protojson.Unmarshal([]byte(listed), list))
	for _, d := range list.GetDecisions() {
		record := reader.http(t, p.URL+"/v1/decisions/"+d.GetId(), "").Body
		testkit.Contains(t, record, d.GetId(), "admin")
		expectNoToken(t, "history", listed+record, secrets...)
	}
	expectNoToken(t, "the metrics", reader.http(t, p.URL+"/metrics", "").Body, secrets...)
	testkit.Must(t, p.Stop())
	testkit.Contains(t, p.Log(t), "admin", "on-call", "UNAUTHENTICATED")
	expectNoToken(t, "the log", p.Log(t), secrets...)
	testkit.Contains(t, read(t, decisionLog), "admin")
	expectNoToken(t, "the decision log", read(t, decisionLog), secrets...)
}
