package portable

import "math"

// The numerator and denominator for the centre, the tails and the far tails, from Wichura's algorithm AS 241 (1988).
var quantileTerms = [6][8]float64{
	{3.3871328727963665, 133.14166789178438, 1971.5909503065513, 13731.69376550946, 45921.95393154987, 67265.7709270087, 33430.57558358813, 2509.0809287301227},
	{1.0, 42.31333070160091, 687.1870074920579, 5394.196021424751, 21213.794301586597, 39307.89580009271, 28729.085735721943, 5226.495278852854},
	{1.4234371107496835, 4.630337846156546, 5.769497221460691, 3.6478483247632045, 1.2704582524523684, 0.2417807251774506, 0.022723844989269184, 0.0007745450142783414},
	{1.0, 2.053191626637759, 1.6763848301838038, 0.6897673349851, 0.14810397642748008, 0.015198666563616457, 0.0005475938084995345, 1.0507500716444169e-09},
	{6.657904643501103, 5.463784911164114, 1.7848265399172913, 0.29656057182850487, 0.026532189526576124, 0.0012426609473880784, 2.7115555687434876e-05, 2.0103343992922881e-07},
	{1.0, 0.599832206555888, 0.1369298809227358, 0.014875361290850615, 0.0007868691311456133, 1.8463183175100548e-05, 1.421511758316446e-07, 2.0442631033899397e-15},
}

// NormalQuantile returns the x below which a standard normal variable falls with probability p, to 15 digits.
func NormalQuantile(p float64) float64 {
	q := p - 0.5
	scale := q
	r := 0.180625 - float64(q*q)
	part := 0
	if !(math.Abs(q) <= 0.425) {
		scale, r = math.Copysign(1, q), math.Sqrt(-Log(min(p, 1-p)))
		switch {
		case r <= 5:
			r = r - 1.6
			part = 2
		case r < 30:
			r = r - 5
			part = 4
		default:
			return float64(scale * r)
		}
	}
	return scale * polynomial(r, &quantileTerms[part]) / polynomial(r, &quantileTerms[part+1])
}

// NormalCDF returns the share of the standard normal distribution that lies below x.
func NormalCDF(x float64) float64 {
	size := math.Abs(x)
	density := float64(Exp(-x*x/2) * 0.3989422804014327)
	if size < 2.5 {
		// The area from 0 is the density times x + x³/3 + x⁵/15 + …
		series := 0.0
		for n := 61.0; n > 1; n -= 2 {
			series = float64(x * x / n * (1 + series))
		}
		return 0.5 + float64(density*x*(1+series))
	}
	// The tail is the density over Laplace's continued fraction.
	fraction := size
	for n := 80.0; n > 0; n-- {
		fraction = size + n/fraction
	}
	if x < 0 {
		return density / fraction
	}
	return 1 - density/fraction
}
