// Package demo serves the preview page. The page's source is in src, and "make page" rebuilds page.zip from it.
package demo

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/skewless/skewless/wasm"
)

//go:embed page.zip
var page []byte

// policy lets the page and its workers reach this server alone. The editor draws its marks with data: images.
const policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// File is a file that the page opens at its start.
type File struct {
	Name     string `json:"name"`
	Contents []byte `json:"-"`
	// Options say how to read CSV, in the keys of a JavaScript batch.
	Options json.RawMessage `json:"options,omitempty"`
}

// Handler serves the page, with a pipeline and data if they are not nil. It returns the path to open, which has a
// random key to those files: other users of the machine can reach a loopback port too.
func Handler(pipeline, data *File) (handler http.Handler, path string, err error) {
	files, err := zip.NewReader(bytes.NewReader(page), int64(len(page)))
	if err != nil {
		return nil, "", fmt.Errorf("the embedded page: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /skewless.wasm", serve("application/wasm", wasm.Module))
	if pipeline == nil && data == nil {
		return guard(mux), "/", nil
	}

	type served struct {
		*File
		URL string `json:"url"`
	}
	key := rand.Text()
	list := map[string]served{}
	for role, file := range map[string]*File{"pipeline": pipeline, "data": data} {
		if file != nil {
			list[role] = served{file, "files/" + key + "/" + role}
			mux.Handle("GET /"+list[role].URL, serve("application/octet-stream", file.Contents))
		}
	}
	listing, err := json.Marshal(list)
	mux.Handle("GET /files/"+key+"/list", serve("application/json", listing))
	return guard(mux), "/#files=" + key, err
}

func serve(contentType string, contents []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(contents) // the browser has gone
	}
}

// guard answers loopback names alone, so that a site whose name is pointed at this machine reads nothing.
func guard(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if name := (&url.URL{Host: r.Host}).Hostname(); !strings.EqualFold(name, "localhost") && !net.ParseIP(name).IsLoopback() {
			http.Error(w, "the preview is served to localhost only", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	}
}
