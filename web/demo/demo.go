// Package demo serves the preview page. The page's source is in src, and "make page" rebuilds page.zip from it.
package demo

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"maps"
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

// MostBytes is about the most data that a browser's tab can hold.
const MostBytes = 1 << 30

// File is a file that the page opens at its start.
type File struct {
	Name     string `json:"name"`
	Contents []byte `json:"-"`
	// Options say how to read CSV, in the keys of a JavaScript batch.
	Options json.RawMessage `json:"reading,omitempty"`
}

// Handler serves the page, with a pipeline if that is not nil, and with up to two data files, which the page then compares.
// It returns the path to open, which has a random key to those files: other users of the machine can reach a loopback port too.
func Handler(pipeline *File, data ...*File) (handler http.Handler, path string, err error) {
	files, err := zip.NewReader(bytes.NewReader(page), int64(len(page)))
	if err != nil {
		return nil, "", fmt.Errorf("the embedded page: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /skewless.wasm", serve("application/wasm", wasm.Module))
	roles := map[string]*File{"pipeline": pipeline}
	for i, role := range []string{"data", "second"}[:min(len(data), 2)] {
		roles[role] = data[i]
	}
	maps.DeleteFunc(roles, func(_ string, file *File) bool { return file == nil })
	if len(roles) == 0 {
		return guard(mux), "/", nil
	}

	type served struct {
		*File
		URL string `json:"url"`
	}
	key := rand.Text()
	list := map[string]served{}
	for role, file := range roles {
		list[role] = served{file, "files/" + key + "/" + role}
		mux.Handle("GET /"+list[role].URL, serve("application/octet-stream", file.Contents))
	}
	listing, err := json.Marshal(list)
	mux.Handle("GET /files/"+key+"/list", serve("application/json", listing))
	return guard(mux), "/#files=" + key, err
}

// Converting lets the page have a Parquet file that is dropped on it turned into an Arrow stream. No other site's page may.
func Converting(page http.Handler, convert func(ctx context.Context, parquet io.Reader) ([]byte, error)) http.Handler {
	converter := http.NewCrossOriginProtection().Handler(guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stream, err := convert(r.Context(), http.MaxBytesReader(w, r.Body, MostBytes))
		if err != nil {
			// The request itself went well, and the page tells a refusal by its type.
			serve("text/plain; charset=utf-8", []byte(err.Error()))(w, r)
			return
		}
		serve("application/octet-stream", stream)(w, r)
	})))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Skewless-Converts", "parquet")
		if r.Method == http.MethodPost && r.URL.Path == "/convert" {
			converter.ServeHTTP(w, r)
			return
		}
		page.ServeHTTP(w, r)
	})
}

func serve(contentType string, contents []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(contents) // It fails only if the browser has gone.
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
