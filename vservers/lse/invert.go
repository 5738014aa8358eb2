package lse

import "math"

// damping is half of Abate and Whitt's A. Aliasing shrinks as exp(-2*damping)
// and rounding grows as exp(damping); this value leaves both near 1e-10.
const damping = 11.5

// eulerTail weighs the series' last terms, so that the sum is the binomial
// average of its last 29 partial sums.
var eulerTail = func() (weights [28]float64) {
	left, binomial := 1.0, math.Ldexp(1, -len(weights))
	for i := range weights {
		left -= binomial
		weights[i] = left
		binomial *= float64(len(weights)-i) / float64(i+1)
	}
	return weights
}()

// leastSurvival is a quick lower bound. To end by t, a passage needs at least k steps
// toward its goal for any k up to its length, and the chance of that is at most (rate t)^k / k!.
func (p passage) leastSurvival(t float64) float64 {
	const longest = 16
	chance := 1.0
	for k := range min(p.steps, longest) {
		chance *= p.toward * t / float64(k+1)
	}
	return max(1-chance, 0)
}

// survival inverts h(s)/s, the transform of the distribution, by Euler summation.
func (p passage) survival(t float64) float64 {
	switch {
	case p.steps == 0:
		return 0
	case p.toward == 0 || p.toward*t < 1e-17:
		return 1
	}
	// Measuring time in events keeps the transform within range at any rate.
	rate := p.toward + p.away
	p.toward, p.away, t = p.toward/rate, p.away/rate, min(t, horizon)*rate

	shift, spacing := damping/t, math.Pi/t
	// A long passage is nearly deterministic, and its sharp drop takes more terms.
	full := 2 + int(3*math.Sqrt(float64(p.steps)))
	var sum float64
	nextX, nextY := p.oneStep(complex(shift, 0))
	for j := range full + 1 + len(eulerTail) {
		// Starting the next term's roots and divisions now hides their latency.
		s, x, y := complex(shift, spacing*float64(j)), nextX, nextY
		nextX, nextY = p.oneStep(s + complex(0, spacing))
		h := 1 - p.complement(x, y)
		if math.Abs(real(h))+math.Abs(imag(h)) < 1e-14 {
			break // h only shrinks from here on
		}
		term := real(divide(h, s)) * float64(1-j%2*2)
		if j == 0 {
			term /= 2
		} else if j > full {
			term *= eulerTail[j-full-1]
		}
		sum += term
	}
	// The sinh, in place of exp/2, cancels the aliasing where the curve is flat.
	return min(max(1-2*math.Sinh(damping)*sum/t, 0), 1)
}

// meanOfEarlier integrates the product of two survival functions, which by
// Parseval's theorem is an integral of their transforms along the imaginary
// axis. Over log frequency that integrand is smooth and dies at both ends, so
// the trapezoid rule converges geometrically however far apart the passages'
// time scales lie. The fall must be certain.
func meanOfEarlier(fall, climb passage, climbMean float64) float64 {
	fastest := max(fall.toward+fall.away, climb.toward+climb.away)
	lowest, highest := math.Log(1/climbMean)-56, math.Log(fastest)+30
	step := 0.5 / math.Sqrt(float64(4+fall.steps+climb.steps))
	var sum float64
	for i := range int((highest - lowest) / step) {
		frequency := math.Exp(lowest + step*float64(i))
		// Stopping the climb at the horizon keeps its slowest pole within the range.
		a, b := fall.transform(complex(0, frequency)), climb.transform(complex(1/horizon, frequency))
		sum += frequency * (real(a)*real(b) + imag(a)*imag(b))
	}
	return sum * step / math.Pi
}
