package feed

import (
	"net"
	"net/http"
	"time"

	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/web/demo"
)

// preview serves the page on the loopback address, as "skewless preview" does, and replies with its URL.
func (e *Engine) preview(request json.Value, data []byte) (Answer, error) {
	pipeline := &demo.File{Name: "pipeline.json", Contents: []byte(request.Get("pipeline").Text())}
	options := request.Get("options")
	file := &demo.File{
		Name:     "data." + options.Get("format").Text(),
		Contents: append([]byte{}, data...), // the data is Python's, and only for this call
		Options:  []byte(options.String()),
	}
	handler, path, err := demo.Handler(pipeline, file)
	if err != nil {
		return Answer{}, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return Answer{}, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	e.closePreview = server.Close
	go func() { _ = server.Serve(listener) }() // it ends only by being closed
	return Answer{Reply: json.Members("url", "http://"+listener.Addr().String()+path).String()}, nil
}
