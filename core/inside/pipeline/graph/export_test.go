package graph

// Plain returns the request with twins, joining in place and the form for one row switched off.
func Plain(req Request) Request {
	req.plain = true
	return req
}
