package traces

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"peerscope/colba/plan"
	"peerscope/colba/sim"
)

// merger makes one chain of the requests that begin with one operation.
type merger struct {
	services *serviceTable
	// By request: the sum of its times' deviations from their means, and the sum of those means.
	deviation, expected []float64
	// The squares of each deviation and each mean, summed. The square of a request's
	// sum less these leaves the products of pairs, which give the covariance between steps.
	squaredDeviations, squaredMeans float64
}

func mergeRequests(roots []*call, services *serviceTable) sim.Chain {
	m := &merger{services: services, deviation: make([]float64, len(roots)), expected: make([]float64, len(roots))}
	for i, root := range roots {
		root.request = i
	}
	chain := sim.Chain{Steps: m.steps(roots)}
	covariance, products := -m.squaredDeviations, -m.squaredMeans
	for i := range roots {
		covariance, products = covariance+m.deviation[i]*m.deviation[i], products+m.expected[i]*m.expected[i]
	}
	// What the steps of a request have in common is the chain's variation, and no longer their own.
	common := 0.0
	if products > 1e-6*m.squaredMeans && covariance > 1e-4*products {
		common = min(covariance/products, plan.MaxVariation*plan.MaxVariation)
	}
	own := func(v float64) float64 { return min(math.Sqrt(max(0, (1+v*v)/(1+common)-1)), plan.MaxVariation) }
	plan.EachStep(chain.Steps, func(step *sim.Step, _ float64) {
		step.Variation, step.GapVariation = own(step.Variation), own(step.GapVariation)
	})
	chain.Variation = math.Sqrt(common)
	return chain
}

// measure returns the mean of a time in seconds, and its variation.
func (m *merger) measure(calls []*call, pick func(*call) float64) (mean, variation float64) {
	times := make([]float64, len(calls))
	for i, c := range calls {
		times[i] = max(0, pick(c))
	}
	mean, deviation := stat.PopMeanStdDev(times, nil)
	if mean < 1 {
		return 0, 0
	}
	for i, c := range calls {
		m.deviation[c.request] += times[i] - mean
		m.expected[c.request] += mean
		m.squaredDeviations += (times[i] - mean) * (times[i] - mean)
		m.squaredMeans += mean * mean
	}
	if !(deviation > 1e-3*mean) {
		deviation = 0
	}
	return mean / 1e6, deviation / mean
}

// steps describes calls of one operation: its own work, and then the calls that it makes.
func (m *merger) steps(calls []*call) []sim.Step {
	own := sim.Step{Probability: 1, Repeat: 1}
	own.Gap, own.GapVariation = m.measure(calls, func(c *call) float64 { return c.gap })
	if calls[0].service != "" {
		own.Time, own.Variation = m.measure(calls, func(c *call) float64 { return c.self })
		own.Time, own.Service = max(own.Time, 1e-6), m.services.add(calls)
	}
	steps := []sim.Step{own}
	for _, stage := range arrange(findLanes(calls)) {
		stage.countLateStarts()
		var branches []sim.Step
		for _, branch := range stage {
			var sequence []sim.Step
			for _, s := range branch {
				sequence = append(sequence, m.laneSteps(s, len(calls))...)
			}
			if len(stage) == 1 {
				steps = append(steps, sequence...)
			} else {
				branches = append(branches, group(sequence))
			}
		}
		if branches != nil {
			steps = append(steps, sim.Step{Probability: 1, Repeat: 1, Steps: branches, Parallel: true})
		}
	}
	return steps
}

func group(steps []sim.Step) sim.Step {
	if len(steps) == 1 {
		return steps[0]
	}
	return sim.Step{Probability: 1, Repeat: 1, Steps: steps}
}

// laneSteps describes a lane's calls, with how many of the callers make them and how often.
func (m *merger) laneSteps(s *lane, callers int) []sim.Step {
	steps := m.steps(s.calls)
	using := len(slices.Compact(slices.Clone(s.callers)))
	if using == callers && len(s.calls) == callers {
		return steps
	}
	step := group(steps)
	step.Probability, step.Repeat = float64(using)/float64(callers), min(float64(len(s.calls))/float64(using), plan.MaxRepeat)
	return []sim.Step{step}
}

// lane holds the calls of one operation that callers make one after another. A
// caller that makes several at once fills as many lanes.
type lane struct {
	calls   []*call
	callers []int   // of each call, in order
	starts  float64 // the sum of the shares of their callers' time at which they start
}

// findLanes returns them in the order in which they start on average.
func findLanes(callers []*call) []*lane {
	var lanes []*lane
	byOperation := map[operation][]*lane{}
	for i, caller := range callers {
		next := map[operation]int{}
		for _, c := range caller.calls {
			same := byOperation[c.operation]
			// Calls come by start. Look at the first few lanes, then at the next that this caller has not used.
			at := slices.IndexFunc(same[:min(next[c.operation], mostCompared)], func(s *lane) bool { return !overlap(s.calls[len(s.calls)-1], c) })
			if at < 0 {
				at = next[c.operation]
				next[c.operation]++
			}
			if at == len(same) {
				same = append(same, &lane{})
				byOperation[c.operation], lanes = same, append(lanes, same[at])
			}
			c.request = caller.request
			s := same[at]
			s.calls, s.callers = append(s.calls, c), append(s.callers, i)
			s.starts += (c.start - caller.calls[0].start) / max(1, caller.end-caller.start)
		}
	}
	slices.SortStableFunc(lanes, func(a, b *lane) int {
		return cmp.Compare(a.starts/float64(len(a.calls)), b.starts/float64(len(b.calls)))
	})
	return lanes
}

// mostCompared is how many lanes one is compared with, which keeps the work linear.
const mostCompared = 32

// overlap ignores a tenth of the shorter call, which rounding and skew can explain.
func overlap(a, b *call) bool {
	return min(a.end, b.end)-max(a.start, b.start) > 0.1*min(a.end-a.start, b.end-b.start)
}

// together tells whether two lanes overlap in most callers that use both.
func together(a, b *lane) bool {
	both, overlapping, lastBoth, lastOverlapping := 0, 0, -1, -1
	for i, j := 0, 0; i < len(a.calls) && j < len(b.calls); {
		caller := a.callers[i]
		if caller == b.callers[j] && caller != lastBoth {
			both, lastBoth = both+1, caller
		}
		if caller == b.callers[j] && caller != lastOverlapping && overlap(a.calls[i], b.calls[j]) {
			overlapping, lastOverlapping = overlapping+1, caller
		}
		if cmp.Or(cmp.Compare(caller, b.callers[j]), cmp.Compare(a.calls[i].end, b.calls[j].end)) < 0 {
			i++
		} else {
			j++
		}
	}
	return 2*overlapping > both
}

// stage is branches that run in parallel, each of lanes in sequence.
type stage [][]*lane

// countLateStarts adds to each branch's first gap how long after the stage it starts.
func (st stage) countLateStarts() {
	if len(st) == 1 {
		return
	}
	starts, firsts := map[int]float64{}, make([]map[int]*call, len(st)) // by caller
	for b, branch := range st {
		firsts[b] = map[int]*call{}
		for _, s := range branch {
			for i, c := range s.calls {
				caller := s.callers[i]
				first := firsts[b][caller]
				if first == nil || c.start < first.start {
					firsts[b][caller] = c
				}
				starts[caller] = min(cmp.Or(starts[caller], c.start), c.start)
			}
		}
	}
	for _, byCaller := range firsts {
		for caller, c := range byCaller {
			c.gap += c.start - starts[caller]
		}
	}
}

// arrange puts lanes that overlap into one stage, and within it those that do not into one branch.
func arrange(lanes []*lane) (stages []stage) {
	first := 0 // of the last stage
	for i, s := range lanes {
		beside := func(other *lane) bool { return together(s, other) }
		if !slices.ContainsFunc(lanes[max(first, i-mostCompared):i], beside) {
			stages, first = append(stages, stage{{s}}), i
			continue
		}
		last := &stages[len(stages)-1]
		at := slices.IndexFunc((*last)[:min(len(*last), mostCompared)], func(branch []*lane) bool {
			return !slices.ContainsFunc(branch[max(0, len(branch)-mostCompared):], beside)
		})
		if at < 0 {
			*last = append(*last, []*lane{s})
		} else {
			(*last)[at] = append((*last)[at], s)
		}
	}
	return stages
}
