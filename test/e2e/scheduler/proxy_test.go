//go:build e2e

package scheduler_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/umpire/umpire/internal/testkit"
)

// proxy is between one scheduler and the API server. It hides the other tests' objects, so that their changes wake
// no scheduler but their own. It fails the test on a request that the role forbids, a patch with no precondition,
// or a list that may be out of date.
type proxy struct {
	t          testing.TB
	kubeconfig []byte
	front      *httptest.Server
	next       http.Handler
	isDown     atomic.Bool
	// losesReply makes the next spec patch that is stored look like a failure.
	losesReply atomic.Bool
	// lag is set while the watch of ResourceBindings delivers nothing.
	lag        atomic.Pointer[context.Context]
	leaseReads atomic.Int64

	mutex  sync.Mutex
	writes []write
	hook   hook
}

// write is the method and path of a request that is not a GET.
type write string

func (w write) isBinding() bool { return strings.Contains(string(w), "resourcebindings/") }
func (w write) isStatus() bool  { return w.isBinding() && strings.HasSuffix(string(w), "/status") }
func (w write) isSpec() bool    { return w.isBinding() && !w.isStatus() }
func (w write) isLease() bool   { return strings.Contains(string(w), "/leases") }

// hook sees each write first, and may delay it. If it returns a status, that is the reply and nothing is written.
type hook func(write) *metav1.Status

func newProxy(f *fleet, user *envtest.AuthenticatedUser) *proxy {
	transport, err := rest.TransportFor(user.Config())
	testkit.Must(f, err)
	server, err := url.Parse(user.Config().Host)
	testkit.Must(f, err)
	p := &proxy{t: f}
	p.next = &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ModifyResponse: p.checkReply,
		ErrorLog: log.New(io.Discard, "", 0), // each watch ends with an error when its scheduler is killed
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(server)
			if r.In.Method == http.MethodGet && strings.Contains(r.In.URL.Path, ".karmada.io/") {
				query := r.Out.URL.Query()
				query.Set("labelSelector", fleetLabel+"="+f.id)
				r.Out.URL.RawQuery = query.Encode()
			}
		},
	}
	p.front = httptest.NewServer(p)
	f.Cleanup(p.front.Close)
	p.kubeconfig, err = clientcmd.Write(clientapi.Config{
		Clusters:       map[string]*clientapi.Cluster{"hub": {Server: p.front.URL}},
		Contexts:       map[string]*clientapi.Context{"hub": {Cluster: "hub"}},
		CurrentContext: "hub",
	})
	testkit.Must(f, err)
	return p
}

func (p *proxy) ServeHTTP(reply http.ResponseWriter, r *http.Request) {
	if p.isDown.Load() {
		panic(http.ErrAbortHandler) // this closes the connection with no answer
	}
	if r.Method == http.MethodGet {
		p.noteRead(r.URL)
		p.next.ServeHTTP(reply, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the scheduler was killed
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	refusal := p.note(write(r.Method+" "+r.URL.Path), body)
	if refusal == nil {
		p.next.ServeHTTP(reply, r)
		return
	}
	refusal = refusal.DeepCopy()
	refusal.APIVersion, refusal.Kind, refusal.Status = "v1", "Status", metav1.StatusFailure
	reply.Header().Set("Content-Type", "application/json")
	reply.WriteHeader(int(refusal.Code))
	_ = json.NewEncoder(reply).Encode(refusal) // the scheduler may be gone
}

func (p *proxy) noteRead(u *url.URL) {
	if u.Query().Get("resourceVersion") == "0" {
		p.t.Errorf("GET %s accepts data of any age", u)
	}
	if strings.Contains(u.Path, "/leases/") {
		p.leaseReads.Add(1)
	}
}

// goDown ends all connections, and answers no request until comeUp is called.
func (p *proxy) goDown() (comeUp func()) {
	p.isDown.Store(true)
	p.front.CloseClientConnections()
	return func() { p.isDown.Store(false) }
}

func (p *proxy) note(w write, body []byte) *metav1.Status {
	if w.isBinding() {
		var patch version
		err := json.Unmarshal(body, &patch)
		if err != nil || patch.ResourceVersion == "" {
			p.t.Errorf("%s has no resource version: %s", w, body)
		}
	}
	p.mutex.Lock()
	p.writes = append(p.writes, w)
	hook := p.hook
	p.mutex.Unlock()
	if hook == nil {
		return nil
	}
	return hook(w)
}

func (p *proxy) checkReply(reply *http.Response) error {
	refusals := []int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}
	if slices.Contains(refusals, reply.StatusCode) {
		p.t.Errorf("%s %s: %s", reply.Request.Method, reply.Request.URL.Path, reply.Status)
	}
	if strings.HasSuffix(reply.Request.URL.Path, "/resourcebindings") {
		reply.Body = laggingBody{reply.Body, p}
	}
	isSpec := reply.Request.Method == http.MethodPatch && write(reply.Request.URL.Path).isSpec()
	if isSpec && reply.StatusCode == http.StatusOK && p.losesReply.Swap(false) {
		return errors.New("the reply is lost") // the scheduler gets 502
	}
	return nil
}

// pauseWatch hides all changes of ResourceBindings until resume is called. The other kinds still arrive.
func (p *proxy) pauseWatch() (resume func()) {
	lag, resume := context.WithCancel(p.t.Context())
	p.lag.Store(&lag)
	return resume
}

type laggingBody struct {
	io.ReadCloser
	proxy *proxy
}

func (b laggingBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	lag := b.proxy.lag.Load()
	if lag != nil {
		<-(*lag).Done()
	}
	return n, err
}

func (p *proxy) setHook(h hook) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.hook = h
}

// hold stops the writes of one kind until release is called. arrived reports whether one is waiting.
// Those that were stopped then get the refusal, or go on if that is nil.
func (p *proxy) hold(is func(write) bool, refusal *metav1.Status) (arrived func() bool, release func()) {
	released := make(chan struct{})
	var waiting atomic.Bool
	p.setHook(func(w write) *metav1.Status {
		if !is(w) {
			return nil
		}
		waiting.Store(true)
		select {
		case <-released:
		case <-p.t.Context().Done():
		}
		return refusal
	})
	return waiting.Load, func() {
		p.setHook(nil)
		close(released)
	}
}

// allWrites lists what the scheduler has tried to write, even if that changed nothing.
func (p *proxy) allWrites() []write {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.writes)
}

// bindingWrites leaves out Events, the lease and the bindings that sync makes.
func (p *proxy) bindingWrites() []write {
	return slices.DeleteFunc(p.allWrites(), func(w write) bool {
		return !w.isBinding() || strings.Contains(string(w), markerName)
	})
}

func unavailable() *metav1.Status {
	return &metav1.Status{Code: http.StatusServiceUnavailable, Reason: metav1.StatusReasonServiceUnavailable}
}
