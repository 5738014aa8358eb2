package plan

import (
	"math"
	"slices"

	"peerscope/colba/sim"
)

const (
	// A run is longer by the share warmUp, which fills its queues and is not measured.
	warmUp = 0.2
	// leastTail is the fewest responses that must lie beyond a percentile.
	leastTail = 5
	normal99  = 2.3263478740408408
)

// byFormulas returns the responses of a settled model.
func (m *model) byFormulas() []Response {
	alone := func(value float64) Estimate { return Estimate{value, math.NaN(), math.NaN()} }
	responses := make([]Response, len(m.Chains))
	for c, chain := range m.Chains {
		r := m.response(c)
		bounded := m.bounded(c, r)
		responses[c] = Response{Mean: alone(r.mean), P99: alone(r.quantile(normal99)), Bounded: alone(bounded), Met: bounded < chain.Bound}
	}
	return responses
}

// simulate runs a settled model for about so many steps. A chain keeps the
// formulas' answer if it is overloaded, too rare, or too slow to settle in that time.
func (m *model) simulate(steps float64, seed uint64) []Response {
	surged := m.Clone()
	for c := range surged.Chains {
		surged.Chains[c].Rate = m.rate(c)
	}
	responses, duration := m.byFormulas(), steps/surged.StepRate()/(1+warmUp)
	wanted := make([]bool, len(m.Chains))
	for c := range wanted {
		wanted[c] = m.measurable(c, responses[c], duration)
	}
	if !slices.Contains(wanted, true) {
		return responses
	}
	s := m.simulator(surged, seed)
	samples := make([][]float64, len(m.Chains))
	const pieces = 100 // of a run, so that few outcomes are held at once
	for piece := 1; piece <= pieces*(1+warmUp); piece++ {
		s.Run(duration*float64(piece)/pieces, nil)
		for _, o := range s.Ended {
			if piece > pieces*warmUp && wanted[o.Chain] {
				samples[o.Chain] = append(samples[o.Chain], o.Response)
			}
		}
		s.Ended = s.Ended[:0]
	}
	for c, chain := range m.Chains {
		if len(samples[c]) >= batches {
			responses[c] = Summarize(samples[c], chain)
		}
	}
	return responses
}

// measurable tells whether a run is long enough for independent batches, and for enough samples in the tail.
func (m *model) measurable(chain int, predicted Response, duration float64) bool {
	slowest := predicted.Mean.Value
	for _, v := range m.visitsOf(chain) {
		slowest = max(slowest, 4*v.settling) // or one batch would depend on the last
	}
	tail := 1 - max(m.Chains[chain].Percentile, 99)/100
	return duration >= batches*slowest && m.rate(chain)*duration*tail >= leastTail
}

// simulator sets up the design. Each queue gets one instance that has all the slots, which behaves the same.
func (m *model) simulator(surged *System, seed uint64) *sim.Sim {
	s := surged.Simulator(len(m.Services)+len(m.visits), seed)
	for i, service := range m.Services {
		s.Bind(s.Add(0, service.Instances*service.Concurrency), i)
	}
	for i, v := range m.visits {
		queue := v.Service
		if v.Instances > 0 {
			queue = len(m.Services) + i
			s.Bind(s.Add(0, v.Instances*m.Services[v.Service].Concurrency), queue)
		}
		s.Route(v.Chain, v.Service, queue, v.Priority)
	}
	for c, bucket := range m.buckets {
		s.Entrances[c].Bucket = bucket
	}
	return s
}
