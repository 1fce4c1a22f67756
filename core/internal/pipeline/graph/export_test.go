package graph

// Plain returns the request with twins, joining in place and the form for one row switched off.
func Plain(req Request) Request {
	req.plain = true
	return req
}

// LastValues returns how many values a feature had when it was last computed.
func LastValues(r *Run, name string) int {
	return r.columns[r.stepOf[r.pipeline.Node(name).Order-1].index].Len()
}
