// Package dashboard serves the web pages that show the decision history.
//
// The pages are static. They read everything through the public REST API, and decide nothing themselves.
package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"
)

//go:embed index.html assets
var embedded embed.FS

// securityPolicy stops a caller's text from becoming markup or code, even if a page has a bug.
// It forbids inline code, files from other hosts, and HTML that is built from strings.
const securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'; " +
	"require-trusted-types-for 'script'"

// contentTypes does not come from the host's MIME table, because that table may be wrong.
// A browser refuses a JavaScript module that has the wrong type.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
	".yaml": "text/plain; charset=utf-8",
}

type file struct {
	content     []byte
	contentType string
	etag        string
}

// site maps URL paths to files.
type site map[string]file

// Handler serves the page at / and its files under /assets/.
func Handler() http.Handler { return newSite() }

func newSite() site {
	files := site{}
	err := fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := embedded.ReadFile(name)
		if err != nil {
			return err
		}
		urlPath := "/" + name
		if name == "index.html" {
			urlPath = "/"
		}
		files[urlPath] = file{
			content:     content,
			contentType: contentTypes[path.Ext(name)],
			etag:        fmt.Sprintf(`"%x"`, sha256.Sum256(content)),
		}
		return nil
	})
	if err != nil {
		panic(err) // reading an embedded file cannot fail
	}
	return files
}

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", securityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")

	f, found := s[r.URL.Path]
	if !found {
		http.NotFound(w, r)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the dashboard's files can only be read", http.StatusMethodNotAllowed)
		return
	}
	header.Set("Content-Type", f.contentType)
	header.Set("ETag", f.etag)
	header.Set("Cache-Control", "no-cache") // so that an upgrade never mixes old and new modules
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(f.content))
}
