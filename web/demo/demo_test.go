package demo

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestServesOnlyItsOwnFilesToLoopbackNames(t *testing.T) {
	handler, start, err := Handler(nil, &File{Name: "rows.csv", Contents: []byte("private")})
	if err != nil {
		t.Fatal(err)
	}
	data := "/files/" + strings.TrimPrefix(start, "/#files=") + "/data"
	for _, c := range []struct {
		method, host, path string
		status             int
	}{
		{"GET", "127.0.0.1:8000", "/", http.StatusOK},
		{"GET", "localhost", "/worker.js", http.StatusOK},
		{"GET", "[::1]:8000", "/skewless.wasm", http.StatusOK},
		{"GET", "localhost:8000", data, http.StatusOK},
		{"GET", "example.com:8000", data, http.StatusForbidden},
		{"GET", "localhost.example.com", "/", http.StatusForbidden},
		{"GET", "127.0.0.1.example.com", "/", http.StatusForbidden},
		{"GET", "", "/", http.StatusForbidden},
		{"GET", "localhost", "/files/guess/data", http.StatusNotFound},
		{"GET", "localhost", "/files/", http.StatusNotFound},
		{"GET", "localhost", "/demo.go", http.StatusNotFound},
		{"GET", "localhost", "/example/%2e%2e/%2e%2e/demo.go", http.StatusNotFound},
		{"POST", "localhost", data, http.StatusMethodNotAllowed},
	} {
		request := httptest.NewRequest(c.method, c.path, nil)
		response := httptest.NewRecorder()
		request.Host = c.host
		handler.ServeHTTP(response, request)
		if response.Code != c.status {
			t.Errorf("%s %s%s: status %d, want %d", c.method, c.host, c.path, response.Code, c.status)
		}
		if shown := response.Body.String() == "private"; shown != (c.path == data && c.status == http.StatusOK) {
			t.Errorf("%s %s%s: the data was shown: %v", c.method, c.host, c.path, shown)
		}
		if c.status == http.StatusOK && !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has no content security policy", c.path)
		}
	}
}

func TestConvertsOnlyForItsOwnPage(t *testing.T) {
	page, _, err := Handler(nil)
	if err != nil {
		t.Fatal(err)
	}
	handler := Converting(page, func(_ context.Context, parquet io.Reader) ([]byte, error) { return io.ReadAll(parquet) })
	for _, c := range []struct {
		host, site string
		status     int
	}{
		{"localhost:8000", "same-origin", http.StatusOK},
		{"localhost:8000", "cross-site", http.StatusForbidden},
		{"example.com:8000", "same-origin", http.StatusForbidden},
	} {
		request := httptest.NewRequest("POST", "/convert", strings.NewReader("rows"))
		request.Host = c.host
		request.Header.Set("Sec-Fetch-Site", c.site)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		converted := response.Body.String() == "rows"
		if response.Code != c.status || converted != (c.status == http.StatusOK) {
			t.Errorf("%s, %s: status %d and %q, want %d", c.host, c.site, response.Code, response.Body, c.status)
		}
	}
}
