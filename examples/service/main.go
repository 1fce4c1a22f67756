// Service is an HTTP service around one pipeline. SIGHUP makes it read the file again.
// The pipeline.json beside it holds a LightGBM model of the generated churn data, which ../train.py trains.
//
//	POST /transform   rows as JSON; answers with their outputs, or with 422 and a report
//	GET  /drift       how the rows so far differ from the training data
//	GET  /pipeline    the inputs, outputs and fingerprint
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	path := flag.String("pipeline", "pipeline.json", "the pipeline `file`; fit it with --statistics for /drift")
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	listener, err := net.Listen("tcp", *address)
	if err == nil {
		err = serve(ctx, listener, *path, hangups)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// serve answers requests until the context ends, and then finishes those in flight.
func serve(ctx context.Context, listener net.Listener, path string, reloads <-chan os.Signal) error {
	s, err := newService(ctx, path)
	if err != nil {
		return err
	}
	defer s.close(context.WithoutCancel(ctx))
	server := &http.Server{Handler: s.routes(), ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	log.Printf("serving %s on http://%s", path, listener.Addr())
	for {
		select {
		case <-reloads:
			if err := s.reload(ctx); err != nil {
				log.Printf("keeping the old pipeline: %v", err)
			} else {
				log.Printf("reloaded %s", path)
			}
		case err := <-failed:
			return err
		case <-ctx.Done():
			return server.Shutdown(context.WithoutCancel(ctx))
		}
	}
}
