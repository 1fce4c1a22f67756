package graph

import (
	"github.com/skewless/skewless/internal/json"
)

// Explain describes the plan of a request.
// For each input and feature it gives a status:
//
//	read      an input that is read and checked
//	computed  a feature that is computed
//	supplied  a feature that is read from the batch
//	twin      a feature that is the same as the one named by "twinOf", and shares its result
//	unfitted  a feature that is needed, but cannot run until it, or one that feeds it, is fitted
//	skipped   not needed
//
// and says which nodes and outputs use it, and whether it depends on the context alone.
func (p *Pipeline) Explain(req Request) (json.Value, error) {
	outputs, err := p.resolveOutputs(&req)
	if err != nil {
		return json.Value{}, err
	}
	names, err := newNames(p, &req)
	if err != nil {
		return json.Value{}, err
	}
	for _, name := range req.Context {
		if columns, _ := names.held(name); len(columns) == 0 {
			return json.Value{}, p.unknownOutput(name, nil)
		}
	}
	pl := emptyPlan(p, &req, req.Supplied, names.contextColumns)
	needed := make([]bool, len(p.Nodes))
	usedBy := make([][]string, len(p.Nodes))
	outputsOf := make([][]string, len(p.Nodes))
	for _, out := range outputs {
		pl.need(out.node, needed)
		outputsOf[out.node.Order-1] = append(outputsOf[out.node.Order-1], out.Name)
	}
	for i, n := range p.Nodes {
		if needed[i] && n.Unfitted == nil {
			pl.demand(n)
		}
		for _, parent := range pl.parents(n) {
			if needed[i] && !pl.isSupplied(n) {
				usedBy[parent.Order-1] = append(usedBy[parent.Order-1], n.Name)
			}
		}
	}
	var nodes []json.Value
	for i, n := range p.Nodes[:p.names.Len()] {
		node := json.Members("name", n.Name, "type", json.If(n.Unfitted == nil, n.Type.String()), "inputs", parentNames(n),
			"usedBy", distinct(usedBy[i]), "outputs", outputsOf[i])
		if n.Builder != nil {
			node = node.With("op", n.Builder.Def.Name)
		}
		nodes = append(nodes, pl.addStatus(node, n, needed[i]))
	}
	return json.Members("fingerprint", p.Fingerprint(), "nodes", nodes), nil
}

func (pl *plan) addStatus(node json.Value, n *Node, needed bool) json.Value {
	s := pl.stepOf[n.Order-1]
	status := "computed"
	switch {
	case !needed:
		status = "skipped"
	case s == nil:
		status = "unfitted"
	case n.Input != nil:
		status = "read"
	case s.input != nil:
		status = "supplied"
	case s.node != n:
		status = "twin"
		node = node.With("twinOf", s.node.Name)
	}
	return node.With("status", status).With("context", s != nil && s.context)
}
