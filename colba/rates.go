package colba

import (
	"math"
	"slices"
)

// rateMeter estimates a chain's arrival rate from what the exchange counts.
type rateMeter struct {
	rate             float64
	arrivals, cycles int // since the last update
	total            int // arrivals since the start
}

// count takes the arrivals since the start, at the end of a cycle.
func (m *rateMeter) count(total int) {
	m.arrivals, m.cycles, m.total = m.arrivals+total-m.total, m.cycles+1, total
}

// deviates tells whether the count since the last update is more than some standard
// deviations from what the rate would bring.
func (m *rateMeter) deviates(deviations float64) bool {
	expected := m.rate * float64(m.cycles)
	return math.Abs(float64(m.arrivals)-expected) > deviations*math.Sqrt(expected+1)
}

// update smooths away Poisson noise, but follows a change beyond it at once.
func (m *rateMeter) update() {
	if m.cycles == 0 {
		return
	}
	// The rate is an average over about 40 cycles.
	weight := min(0.025*float64(m.cycles), 0.25)
	if m.deviates(3) {
		weight = 1
	}
	*m = rateMeter{rate: m.rate + weight*(float64(m.arrivals)/float64(m.cycles)-m.rate), total: m.total}
}

// ratesDue tells whether a period is over, or traffic has jumped too far to wait for that.
func (s *System) ratesDue() bool {
	if s.w.Cycle() > 1 && (s.w.Cycle()-1)%s.settings.Period == 0 {
		return true
	}
	return s.settings.Alarm > 0 && slices.ContainsFunc(s.meters, func(m rateMeter) bool { return m.deviates(s.settings.Alarm) })
}
