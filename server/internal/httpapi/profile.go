package httpapi

import (
	"cmp"
	"net/http"
	"runtime/pprof"
	"strconv"
	"time"
)

// serveProfile serves what `go tool pprof` asks for. It does not use net/http/pprof,
// which shows the command line, and adds itself to the default mux of any program that embeds the server.
func serveProfile(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/octet-stream")
	name := r.PathValue("name")
	if name == "profile" {
		serveCPUProfile(w, r)
		return
	}
	profile := pprof.Lookup(name)
	if profile == nil {
		http.NotFound(w, r)
		return
	}
	debug, _ := strconv.Atoi(r.FormValue("debug")) // 0 is the binary form
	_ = profile.WriteTo(w, debug)                  // it fails only if the caller has gone
}

func serveCPUProfile(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.Atoi(cmp.Or(r.FormValue("seconds"), "30"))
	if err != nil || seconds < 1 || seconds > 60 {
		http.Error(w, "seconds must be from 1 to 60", http.StatusBadRequest)
		return
	}
	if err := pprof.StartCPUProfile(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-r.Context().Done():
	}
}
