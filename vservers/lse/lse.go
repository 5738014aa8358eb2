// Package lse computes the Load Sharing Edge of Ragab, "An Efficient Load
// Balancing Algorithm for P2P Systems" (2011): how long a transfer from an
// overloaded M/M/1 queue to an underloaded one stays worth making.
//
// The edge ends when the sender has drained by itself or the receiver has
// filled by itself, whichever comes first. The paper's rule sends only if the
// edge outlasts the transfer with probability beta:
//
//	edge := lse.Edge{
//		Sender:   lse.Fall{Lambda: 0.8, Mu: 1, Steps: 5},
//		Receiver: lse.Climb{Lambda: 0.8, Mu: 1, Threshold: 4, Steps: 2},
//	}
//	send := edge.Outlasts(transferTime, 0.9)
//
// Times are in the unit of the rates. Everything is computed from the passages'
// Laplace transforms, because the paper's series and partial fractions cancel
// catastrophically in floating point. Nothing allocates.
package lse

import (
	"errors"
	"fmt"
	"math"
	"sort"
)

// The limits of a valid Edge. A rate may also be zero.
const (
	MaxSteps = 1_000_000
	MinRate  = 1e-15
	MaxRate  = 1e15
)

// horizon is the longest time told apart from never. It keeps the transforms
// from underflowing at any valid rate.
const horizon = 1e50

// Fall is the time an M/M/1 queue takes to shrink by Steps (the paper's lemmas 2
// and 3). If Lambda exceeds Mu, it may never do so.
type Fall struct {
	Lambda, Mu float64 // arrival and service rates
	Steps      int     // the overload, m in the paper
}

// Climb is the time an M/M/1 queue takes to grow from Threshold-Steps to
// Threshold (lemma 5). The threshold matters because a queue cannot go below zero.
type Climb struct {
	Lambda, Mu float64 // arrival and service rates
	Threshold  int     // the lower threshold, L in the paper
	Steps      int     // the underload, n in the paper
}

// Edge is the earlier of two independent passages (definition 3).
type Edge struct {
	Sender   Fall
	Receiver Climb
}

// Validate says why the edge is outside the limits, if it is. The other methods
// assume a valid edge.
func (e Edge) Validate() error {
	s, r := e.Sender, e.Receiver
	return errors.Join(
		checkRate("sender's lambda", s.Lambda), checkRate("sender's mu", s.Mu),
		checkRate("receiver's lambda", r.Lambda), checkRate("receiver's mu", r.Mu),
		checkSteps("overload", s.Steps, MaxSteps, ""),
		checkSteps("threshold", r.Threshold, MaxSteps, ""),
		checkSteps("underload", r.Steps, max(r.Threshold, 0), " (the threshold)"),
	)
}

func checkRate(name string, rate float64) error {
	if rate == 0 || rate >= MinRate && rate <= MaxRate {
		return nil
	}
	return fmt.Errorf("the %s is %g, but must be 0 or from %g to %g", name, rate, MinRate, MaxRate)
}

func checkSteps(name string, steps, most int, why string) error {
	if steps >= 0 && steps <= most {
		return nil
	}
	return fmt.Errorf("the %s is %d, but must be from 0 to %d%s", name, steps, most, why)
}

// Survival is the probability that the queue has not yet fallen at time t.
func (f Fall) Survival(t float64) float64 { return f.passage().survival(t) }

// Survival is the probability that the queue has not yet climbed at time t.
func (c Climb) Survival(t float64) float64 { return c.passage().survival(t) }

// Survival is the probability that the edge outlasts t, to about 1e-10.
func (e Edge) Survival(t float64) float64 { return e.Sender.Survival(t) * e.Receiver.Survival(t) }

// Outlasts is the paper's rule (section III-B, definition 5). The beta-quantile exceeds t when the
// survival at t exceeds beta, so no quantile is needed, and a bound settles most cases at once.
func (e Edge) Outlasts(t, beta float64) bool {
	return e.Sender.passage().leastSurvival(t)*e.Receiver.passage().leastSurvival(t) >= beta || e.Survival(t) >= beta
}

// Outlasts reports whether the survival at t is at least beta.
func (f Fall) Outlasts(t, beta float64) bool {
	return f.passage().leastSurvival(t) >= beta || f.Survival(t) >= beta
}

// Quantile is the time that the edge outlasts with probability beta. This is
// the paper's convention: its 0.9-quantile is the 10th percentile. It is +Inf
// if the survival stays above beta until time 1e50.
func (e Edge) Quantile(beta float64) float64 { return e.quantile(beta, 40) }

// RoughQuantile is Quantile to three digits, in a third of the time.
func (e Edge) RoughQuantile(beta float64) float64 { return e.quantile(beta, 11) }

func (e Edge) quantile(beta float64, mantissaBits int) float64 {
	if e.Survival(horizon) > beta {
		return math.Inf(1)
	}
	// Positive floats are ordered like their bits, so bisecting the leading bits
	// needs no bracket and resolves every magnitude to the same precision.
	dropped := 52 - mantissaBits
	at := func(i int) float64 { return math.Float64frombits(uint64(i) << dropped) }
	last := int(math.Float64bits(horizon) >> dropped)
	return at(sort.Search(last, func(i int) bool { return e.Survival(at(i)) <= beta }))
}

// Mean is the expected time to fall: +Inf unless Mu exceeds Lambda.
func (f Fall) Mean() float64 {
	switch {
	case f.Steps == 0:
		return 0
	case f.Lambda >= f.Mu:
		return math.Inf(1)
	}
	return float64(f.Steps) / (f.Mu - f.Lambda)
}

// Mean is the expected time to climb, or +Inf if that overflows.
func (c Climb) Mean() float64 {
	if c.Lambda == 0 && c.Steps > 0 {
		return math.Inf(1)
	}
	var total, step float64
	for level := range c.Threshold {
		// Going up one level takes one arrival, and each departure before
		// it costs the previous level's climb again.
		step = (1 + c.Mu*step) / c.Lambda
		if level >= c.Threshold-c.Steps {
			total += step
		}
	}
	return total
}

// Mean is the edge's expected length (lemma 6), to about ten digits. It is +Inf
// if the edge may well outlast time 1e50.
func (e Edge) Mean() float64 {
	fall, climb := e.Sender, e.Receiver.Mean()
	switch {
	case fall.Steps == 0 || climb == 0:
		return 0
	case e.Receiver.Lambda == 0 || climb > horizon && fall.Lambda >= fall.Mu:
		return fall.Mean()
	case fall.Mu == 0:
		return climb
	case fall.Lambda <= fall.Mu:
		return meanOfEarlier(fall.passage(), e.Receiver.passage(), min(climb, horizon))
	}
	// A growing queue may never fall. If it does, it falls like the queue with
	// its two rates exchanged.
	logFalls := float64(fall.Steps) * math.Log1p((fall.Mu-fall.Lambda)/fall.Lambda)
	e.Sender.Lambda, e.Sender.Mu = fall.Mu, fall.Lambda
	return math.Exp(logFalls)*e.Mean() - math.Expm1(logFalls)*climb
}
