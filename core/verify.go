package core

import (
	"github.com/skewless/skewless/core/inside/pipeline/graph"
	"github.com/skewless/skewless/core/inside/pipeline/verify"
	"github.com/skewless/skewless/internal/json"
)

var verifyMethods = []method{
	{"verify", func(r *Request) (json.Value, error) { return verify.Run(object[*graph.Pipeline](r, "pipeline")) }},
}
