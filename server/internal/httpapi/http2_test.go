package httpapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/umpire/umpire/server/internal/metrics"
	"github.com/umpire/umpire/server/internal/pipeline"
)

func TestCallsThatWaitUnreadDoNotBlockTheirHTTP2Connection(t *testing.T) {
	p := pipeline.New(pipeline.Options{Logger: zap.NewNop(), Metrics: metrics.New()})
	config, err := New(t.Context(), Options{Pipeline: p, MaxCallTimeout: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	const waiting = 59
	arrived := make(chan string, waiting)
	config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/wait" {
			arrived <- r.RemoteAddr
			<-r.Context().Done()
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, r.RemoteAddr)
	})
	s := httptest.NewUnstartedServer(nil)
	s.Config = config
	s.EnableHTTP2 = true
	s.StartTLS()
	defer s.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	body := make([]byte, 4<<20)
	// post returns the address of the connection that it used.
	post := func(path string) (string, error) {
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+path, bytes.NewReader(body))
		res, err := s.Client().Do(req)
		if err != nil {
			return "", err
		}
		defer res.Body.Close()
		addr, err := io.ReadAll(res.Body)
		return string(addr), err
	}

	var shared string
	for range waiting {
		go func() { _, _ = post("/wait") }()
		shared = <-arrived
	}
	if addr, err := post("/read"); err != nil || addr != shared {
		t.Errorf("got %v on the connection %q, want an answer on %q", err, addr, shared)
	}
}
