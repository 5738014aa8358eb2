// Package alloc divides the instances of microservices among the chains that
// use them, after "Load Balancing across Microservices" (Niu, Liu and Li,
// INFOCOM 2018).
//
// A chain's requests arrive as a Poisson stream and, at each step, spread
// evenly over the instances the chain holds there. Each instance is an M/G/1
// queue under processor sharing, so a step of mean time t at utilization ρ
// takes t/(1-ρ). The chains bargain: an allocation's objective is the sum over
// chains of ln((bound-response)/bound), the Nash bargaining solution.
//
// [Solve] finds whole instances, [Relax] real-valued ones, [Floor] rounds as
// the authors do, and [Diagnose] explains a problem that has no solution. All
// are deterministic: effort is counted in steps, never in time.
package alloc

import (
	"fmt"
	"math"
)

// Limits of a Problem. Within them, no intermediate value overflows and a
// count's fraction survives in a float64.
const (
	MaxSteps     = 1_000_000     // over all chains
	MaxInstances = 1_000_000_000 // of one service, held or kept busy
	MinQuantity  = 1e-12         // of a rate, a time or a bound
	MaxQuantity  = 1e12
)

const (
	// wholeMargin keeps a load of 2.9999999999999996 from passing as below 3.
	wholeMargin = 1e-9
	// minSlack keeps a response that equals its bound from passing as below it.
	minSlack = 1e-12
)

// Problem is a set of services and the chains that compete for them. Rates,
// times and bounds share one unit of time.
type Problem struct {
	Services []Service
	Chains   []Chain
}

// Service is a pool of identical instances.
type Service struct {
	Name      string
	Instances int
}

// Chain is one kind of request and the services it passes through.
type Chain struct {
	Name  string
	Rate  float64 // requests per unit of time
	Bound float64 // the mean response must stay below this
	Steps []Step
}

// Step is a chain's visit to a service.
type Step struct {
	Service int     // index into Problem.Services
	Time    float64 // mean service time
}

// Allocation holds instance counts by chain and step.
type Allocation [][]int

// InvalidError is a fault in a Problem.
type InvalidError struct {
	// Path locates it by the keys of a plan file, as in "chains.0.steps.2".
	Path, Cause string
}

func (e *InvalidError) Error() string { return e.Cause }

// Validate reports, as an *InvalidError, the first reason why p cannot be given
// to a solver.
func (p *Problem) Validate() error {
	if len(p.Chains) == 0 {
		return &InvalidError{"chains", "there are no chains"}
	}
	for i, s := range p.Services {
		if s.Instances < 0 || s.Instances > MaxInstances {
			return &InvalidError{fmt.Sprintf("services.%d.instances", i),
				fmt.Sprintf("service %q: instances must be from 0 to %d, not %d", s.Name, MaxInstances, s.Instances)}
		}
	}
	steps := 0
	for i, c := range p.Chains {
		steps += len(c.Steps)
		if steps > MaxSteps {
			return &InvalidError{"chains", fmt.Sprintf("the chains have more than %d steps in all", MaxSteps)}
		}
		if path, cause := c.fault(p.Services); cause != "" {
			return &InvalidError{fmt.Sprintf("chains.%d.%s", i, path), fmt.Sprintf("chain %q: %s", c.Name, cause)}
		}
	}
	return nil
}

func (c Chain) fault(services []Service) (path, cause string) {
	if cause := quantityFault("arrival_rate", c.Rate); cause != "" {
		return "arrival_rate", cause
	}
	if cause := quantityFault("worst_response", c.Bound); cause != "" {
		return "worst_response", cause
	}
	if len(c.Steps) == 0 {
		return "steps", "it has no steps"
	}
	visited := map[int]bool{}
	for i, s := range c.Steps {
		switch load := c.Rate * s.Time; {
		case s.Service < 0 || s.Service >= len(services):
			cause = fmt.Sprintf("there is no service %d", s.Service)
		case visited[s.Service]:
			cause = fmt.Sprintf("%q is visited twice; list it once, with the sum of its times", services[s.Service].Name)
		case load > MaxInstances:
			cause = fmt.Sprintf("it would keep %.3g instances busy, and the limit is %d", load, MaxInstances)
		default:
			cause = quantityFault("service_time", s.Time)
		}
		if cause != "" {
			return fmt.Sprintf("steps.%d.service_time", i), fmt.Sprintf("step %d: %s", i+1, cause)
		}
		visited[s.Service] = true
	}
	return "", ""
}

func quantityFault(key string, v float64) string {
	switch {
	case !(v > 0):
		return fmt.Sprintf("%s must be above 0, not %g", key, v)
	case v < MinQuantity || v > MaxQuantity:
		return fmt.Sprintf("%s must be from %g to %g, not %g", key, MinQuantity, MaxQuantity, v)
	}
	return ""
}

// Least is the smallest number of instances that is stable under a load, which
// is a rate times a service time.
func Least(load float64) int { return int(load+wholeMargin) + 1 }

// StepResponse is the mean time spent at a step whose load is spread over
// count instances, or +Inf if they cannot keep up (slide "Evaluating response time").
func StepResponse(time, load float64, count int) float64 {
	if count < Least(load) {
		return math.Inf(1)
	}
	return time * float64(count) / (float64(count) - load)
}

// BareTime is the chain's response with no queueing at all.
func (c Chain) BareTime() float64 {
	sum := 0.0
	for _, s := range c.Steps {
		sum += s.Time
	}
	return sum
}

// Response is the chain's mean response on counts[i] instances at step i, or
// +Inf if a step is unstable.
func (c Chain) Response(counts []int) float64 {
	sum := 0.0
	for i, s := range c.Steps {
		sum += StepResponse(s.Time, c.Rate*s.Time, counts[i])
	}
	return sum
}

// Slack is the share of the bound that a response leaves unused: the chain's
// utility in the bargain (slide "Game theory based instance allocation").
func (c Chain) Slack(response float64) float64 { return (c.Bound - response) / c.Bound }

// Meets tells whether a response is below the chain's bound.
func (c Chain) Meets(response float64) bool { return c.Slack(response) > minSlack }

// Headroom is the share by which the chain's rate can grow on these instances
// before it misses its bound: 0.25 is a quarter more.
func (c Chain) Headroom(counts []int) float64 {
	base := c.Rate
	met, missed := base, float64(counts[0])/c.Steps[0].Time
	for missed-met > 1e-12*missed {
		c.Rate = (met + missed) / 2
		if c.Meets(c.Response(counts)) {
			met = c.Rate
		} else {
			missed = c.Rate
		}
	}
	return met/base - 1
}

// Objective is the Nash bargaining objective of a, or -Inf if a chain is
// unstable or misses its bound.
func (p *Problem) Objective(a Allocation) float64 {
	sum := 0.0
	for i, c := range p.Chains {
		sum += logSlack(c.Slack(c.Response(a[i])))
	}
	return sum
}

// Loads is the number of instances of each service that the traffic keeps busy.
func (p *Problem) Loads() []float64 {
	loads := make([]float64, len(p.Services))
	for _, c := range p.Chains {
		for _, s := range c.Steps {
			loads[s.Service] += c.Rate * s.Time
		}
	}
	return loads
}

// LeastInstances is the number of instances each service needs for all its
// chains to be stable on instances of their own.
func (p *Problem) LeastInstances() []int {
	least := make([]int, len(p.Services))
	for _, c := range p.Chains {
		for _, s := range c.Steps {
			least[s.Service] += Least(c.Rate * s.Time)
		}
	}
	return least
}

func logSlack(slack float64) float64 {
	if slack <= minSlack {
		return math.Inf(-1)
	}
	return math.Log(slack)
}
