package accumulators

import "math"

// Sum returns the float64 nearest to the true sum.
func (n *Numbers) Sum() float64 { return math.Ldexp(n.sum.over(1)) }
