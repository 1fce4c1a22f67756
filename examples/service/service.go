package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"github.com/skewless/skewless/host"
)

const maxBodyBytes = 1 << 20

// A small body can ask for far larger results, so those have a limit too.
var limits = host.WithLimits(host.Limits{OutputBytes: 32 << 20})

type service struct {
	path     string
	pipeline *host.Pipeline
	live     atomic.Pointer[host.Statistics] // of the rows since the last reload
}

func newService(ctx context.Context, path string) (*service, error) {
	s := &service{path: path}
	return s, s.reload(ctx)
}

// reload serves the file as it is now, and starts the statistics afresh. If it fails, nothing has changed.
func (s *service) reload(ctx context.Context) error {
	text, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	if err := requireFitted(ctx, text); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	live, err := host.NewStatistics(ctx, text)
	if err != nil {
		return err
	}
	if s.pipeline == nil {
		s.pipeline, err = host.Load(ctx, text, limits)
	} else {
		err = s.pipeline.Reload(ctx, text)
	}
	if err != nil {
		return errors.Join(err, live.Close(ctx))
	}
	if old := s.live.Swap(live); old != nil {
		return old.Close(ctx)
	}
	return nil
}

// requireFitted refuses a spec: it would load, and then fail every request.
func requireFitted(ctx context.Context, text []byte) error {
	p, err := host.Load(ctx, text)
	if err != nil {
		return err
	}
	defer p.Close(ctx)
	description, err := p.Describe(ctx)
	if err == nil && len(description.Unfitted) > 0 {
		return fmt.Errorf("these features are not fitted: %s", strings.Join(description.Unfitted, ", "))
	}
	return err
}

func (s *service) close(ctx context.Context) {
	if err := errors.Join(s.pipeline.Close(ctx), s.live.Load().Close(ctx)); err != nil {
		log.Print(err)
	}
}

// withLive calls use on the current statistics, and again if a reload closed them meanwhile.
func (s *service) withLive(use func(*host.Statistics) error) error {
	for {
		live := s.live.Load()
		if err := use(live); !errors.Is(err, host.ErrClosed) || live == s.live.Load() {
			return err
		}
	}
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /transform", http.MaxBytesHandler(endpoint(s.transform), maxBodyBytes))
	mux.Handle("GET /drift", endpoint(s.drift))
	mux.Handle("GET /pipeline", endpoint(func(r *http.Request) (any, error) { return s.pipeline.Describe(r.Context()) }))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (s *service) transform(r *http.Request) (any, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	rows := host.JSON(body)
	features, err := s.pipeline.TransformBatch(r.Context(), rows)
	if err != nil {
		return nil, err
	}
	if err := s.withLive(func(live *host.Statistics) error { return live.Add(r.Context(), rows) }); err != nil {
		log.Printf("the rows were served but not counted: %v", err)
	}
	return features.Record()
}

func (s *service) drift(r *http.Request) (drift any, err error) {
	err = s.withLive(func(live *host.Statistics) (err error) {
		drift, err = live.Drift(r.Context(), host.DriftOptions{})
		return err
	})
	return drift, err
}

// endpoint answers with a value as JSON, or with the status that suits an error.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body []byte
	status := http.StatusOK
	result, err := e(r)
	if err == nil {
		body, err = json.Marshal(result)
	}
	if invalid, ok := errors.AsType[*host.InvalidError](err); ok {
		status = http.StatusUnprocessableEntity
		body, _ = json.Marshal(invalid.Report) // a report cannot fail
	} else if err != nil {
		status = statusOf(err)
		body, _ = json.Marshal(map[string]string{"error": err.Error()}) // strings cannot fail
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // the client has gone
}

func statusOf(err error) int {
	_, tooLong := errors.AsType[*http.MaxBytesError](err)
	fault, fromCore := errors.AsType[*host.Error](err)
	switch {
	case tooLong || fromCore && fault.Code == host.CodeLimit:
		return http.StatusRequestEntityTooLarge
	case fromCore && fault.Code == host.CodeData:
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}
