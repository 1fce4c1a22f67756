package portable

import "math"

// This file has arithmetic on numbers held as a float and a far smaller remainder.

// add returns a+b and its rounding error.
func add(a, b float64) (sum, rest float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

// multiply returns (a+aRest)·(b+bRest) to about 100 bits.
func multiply(a, aRest, b, bRest float64) (product, rest float64) {
	const low = 1<<27 - 1
	a1 := math.Float64frombits(math.Float64bits(a) &^ low)
	b1 := math.Float64frombits(math.Float64bits(b) &^ low)
	a2 := a - a1
	b2 := b - b1
	product = float64(a * b)
	rest = float64(a1*b1) - product + float64(a1*b2) + float64(a2*b1) + float64(a2*b2)
	return product, rest + (float64(a*bRest) + float64(aRest*b))
}

// polynomial returns c[0] + c[1]·x + … + c[7]·x⁷.
func polynomial(x float64, c *[8]float64) float64 {
	y := float64(x * x)
	low := c[1] + float64(x*c[2]) + float64(y*c[3])
	high := c[4] + float64(x*c[5]) + float64(y*(c[6]+float64(x*c[7])))
	return c[0] + float64(x*(low+float64(float64(x*y)*high)))
}
