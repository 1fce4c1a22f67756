package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/skewless/skewless/host"
)

const spec = `{"skewless": 1, "inputs": {"age": {"type": "float32", "min": 0}},
	"features": {"z": {"op": "standardize", "input": "age"}}, "outputs": ["z"]}`

// ages returns 400 rows whose mean is that, and whose deviation is 10.
func ages(mean int) string {
	return strings.Repeat(fmt.Sprintf("{\"age\": %d}\n{\"age\": %d}\n", mean-10, mean+10), 200)
}

type client struct {
	*testing.T
	url, path string
	reloads   chan os.Signal
}

func (c *client) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *client) fit(mean int) []byte {
	fitted, err := host.Fit(c.Context(), []byte(spec), []host.Batch{host.JSON([]byte(ages(mean)))}, host.FitOptions{Statistics: true})
	c.check(err)
	return fitted.Pipeline
}

func start(t *testing.T) *client {
	c := &client{T: t, path: filepath.Join(t.TempDir(), "pipeline.json"), reloads: make(chan os.Signal)}
	c.check(os.WriteFile(c.path, c.fit(40), 0o666))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	c.check(err)
	c.url = "http://" + listener.Addr().String()
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- serve(ctx, listener, c.path, c.reloads) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		stop()
		c.check(<-done)
	})
	return c
}

// reload returns once the file has been read: the second signal is taken only after the first has been acted on.
func (c *client) reload(text []byte) {
	c.check(os.WriteFile(c.path+".new", text, 0o666))
	c.check(os.Rename(c.path+".new", c.path))
	c.reloads <- syscall.SIGHUP
	c.reloads <- syscall.SIGHUP
}

// expect checks that the answer has the status, and holds one of the texts.
func (c *client) expect(method, path, body string, status int, texts ...string) {
	c.Helper()
	request, _ := http.NewRequest(method, c.url+path, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.Error(err)
		return
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	for _, text := range texts {
		if response.StatusCode == status && strings.Contains(string(answer), text) {
			return
		}
	}
	c.Errorf("%s %s gave %d %.300s, want %d and one of %q", method, path, response.StatusCode, answer, status, texts)
}

func TestAnswers(t *testing.T) {
	c := start(t)
	c.expect("POST", "/transform", `[{"age": 60}, {"age": "35"}]`, 200, `[{"z":2},{"z":-0.5}]`)
	c.expect("POST", "/transform", `[{"age": 60}, {"age": -1}]`, 422, `"row":1`)
	c.expect("POST", "/transform", `[{"age": null}]`, 422, `"rule":"missing"`)
	c.expect("POST", "/transform", `[{"age": `, 400, `"error"`)
	c.expect("POST", "/transform", strings.Repeat(" ", maxBodyBytes+1), 413, "too large")
	c.expect("POST", "/transform", `{"age": 60}`, 200, `[{"z":2}]`)
	c.expect("GET", "/pipeline", "", 200, `"fingerprint"`)
}

func TestDriftFollowsTheRequests(t *testing.T) {
	c := start(t)
	c.expect("GET", "/drift", "", 200, `"currentRows":0`)
	c.expect("POST", "/transform", ages(40), 200, "z")
	c.expect("GET", "/drift", "", 200, `"ok":true`)
	c.expect("POST", "/transform", ages(70), 200, "z")
	c.expect("GET", "/drift", "", 200, `"drifted":["age"]`)
	c.reload(c.fit(70))
	c.expect("GET", "/drift", "", 200, `"currentRows":0`)
}

func TestReloadFailsNoRequest(t *testing.T) {
	c := start(t)
	ctx, stop := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer stop()
	for range 3 {
		callers.Go(func() {
			for ctx.Err() == nil && !t.Failed() {
				c.expect("POST", "/transform", `[{"age": 60}, {"age": 70}]`, 200, `[{"z":2},{"z":3}]`, `[{"z":1},{"z":2}]`)
			}
		})
	}
	for _, text := range [][]byte{c.fit(50), []byte("{"), []byte(spec)} { // the last two are refused
		c.reload(text)
		c.expect("POST", "/transform", `{"age": 60}`, 200, `[{"z":1}]`)
	}
}
