package lse

import (
	"math"
	"math/bits"
)

// passage is a walk that must gain steps, moving toward its goal at one rate
// and away from it at another.
type passage struct {
	toward, away float64
	steps        int
	floor        int // how far behind the start the walk is reflected, or noFloor
}

const noFloor = -1

func (f Fall) passage() passage  { return passage{f.Mu, f.Lambda, f.Steps, noFloor} }
func (c Climb) passage() passage { return passage{c.Lambda, c.Mu, c.Steps, c.Threshold - c.Steps} }

// transform is the Laplace transform of the survival function, (1-h(s))/s, where
// h is the transform of the passage time itself.
func (p passage) transform(s complex128) complex128 { return divide(p.complement(p.oneStep(s)), s) }

// complement is 1-h. With x and y the transforms of one step away and one step
// toward the goal, n steps and a floor k behind,
//
//	h = y^n                                  without a floor,
//	h = y^n (1 + c(xy)^k) / (1 + c(xy)^(k+n))  with one, for c = x(1-y)/(1-x).
func (p passage) complement(x, y factor) complex128 {
	yn := y.power(p.steps)
	if p.floor == noFloor {
		return yn.gap
	}
	xn := x.power(p.steps)
	echo := x.value * y.gap * x.times(y).power(p.floor).value * yn.value
	return divide(x.gap*yn.gap-echo*xn.gap, x.gap+echo*xn.value)
}

// oneStep returns x and y. The gap of the step against the drift has a form
// free of cancellation, and the product of the two gaps gives the other.
func (p passage) oneStep(s complex128) (x, y factor) {
	sum, drift := complex(p.toward+p.away, 0), complex(math.Abs(p.toward-p.away), 0)
	root := squareRoot(s*(s+sum+sum) + drift*drift)
	r := divide(1, s+sum+root)
	x = factor{r * complex(2*p.away, 0), r * (s + drift + root)}
	y = factor{r * complex(2*p.toward, 0), divide(s+s, s+drift+root)}
	if p.toward < p.away {
		x.gap, y.gap = y.gap, x.gap
	}
	return x, y
}

// factor is a number in the unit disc together with its distance from 1. At long
// times the transforms come within rounding of 0 or of 1, and only the pair
// keeps its digits at both ends.
type factor struct{ value, gap complex128 }

func (a factor) times(b factor) factor { return factor{a.value * b.value, a.gap + a.value*b.gap} }

func (a factor) power(n int) factor {
	if n == 0 {
		return factor{1, 0}
	}
	result := a
	for bit := 1 << bits.Len(uint(n)) >> 2; bit > 0; bit >>= 1 {
		if real(result.gap) < 0.25 {
			result.gap *= 2 - result.gap
			result.value = 1 - result.gap
		} else {
			result.value *= result.value
			result.gap = 1 - result.value
		}
		if n&bit != 0 {
			result = a.times(result)
		}
	}
	return result
}

// The helpers below replace math/cmplx and the / operator, whose care for
// overflow and infinities costs more than the rest of a decision.

func divide(a, b complex128) complex128 {
	scale := 1 / (real(b)*real(b) + imag(b)*imag(b))
	return a * complex(real(b)*scale, -imag(b)*scale)
}

// squareRoot is the principal root of a z in the upper half plane.
func squareRoot(z complex128) complex128 {
	re, im := real(z), imag(z)
	large := math.Sqrt((math.Sqrt(re*re+im*im) + math.Abs(re)) / 2)
	if re >= 0 {
		return complex(large, im/(2*large))
	}
	return complex(im/(2*large), large)
}
