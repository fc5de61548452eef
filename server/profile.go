package server

import (
	"cmp"
	"net/http"
	"runtime/pprof"
	"strconv"
	"time"
)

// serveProfile serves what `go tool pprof` asks for. net/http/pprof would also show
// the command line, and would add itself to the default mux of any program that embeds the server.
func serveProfile(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/octet-stream")
	if name := r.PathValue("name"); name != "profile" {
		debug, _ := strconv.Atoi(r.FormValue("debug")) // 0 is the binary form
		if profile := pprof.Lookup(name); profile == nil {
			http.NotFound(w, r)
		} else {
			_ = profile.WriteTo(w, debug) // a caller that has gone cannot be told
		}
		return
	}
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
