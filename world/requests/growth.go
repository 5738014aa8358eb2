package requests

import (
	"math"
	"slices"
)

// growth tells whether the queues are still growing. It follows the least
// backlog of each period, which neither a burst nor a passing shock raises.
type growth struct {
	periods []periodSummary // the latest, oldest first
	current periodSummary
}

type periodSummary struct {
	leastBacklog int
	arrived      int // since the start of the run
}

const (
	// longestWindow is in periods. A window is a tenth of the run, up to this.
	longestWindow = 20
	keptWindows   = 5
)

func (s *System) noteBacklog(waiting int) {
	if (s.cycle-1)%s.period() == 0 {
		s.current.leastBacklog = waiting
	}
	s.current = periodSummary{min(s.current.leastBacklog, waiting), s.arrived.Total()}
	if s.cycle%s.period() == 0 {
		s.periods = append(s.periods[max(0, len(s.periods)+1-keptWindows*longestWindow):], s.current)
	}
}

// growing is true if the backlog stayed higher all through the last window than
// it ever was two to four windows earlier, by more than chance would move it,
// and is not on its way down.
func (s *System) growing() bool {
	n := len(s.periods)
	if n < 2 {
		return false
	}
	window := min(max(1, s.cycle/s.period()/10), longestWindow)
	earlier, last := s.periods[max(0, n-keptWindows*window):max(1, n-2*window)], s.periods[n-window:]
	byBacklog := func(a, b periodSummary) int { return a.leastBacklog - b.leastBacklog }
	rise := slices.MinFunc(last, byBacklog).leastBacklog - slices.MaxFunc(earlier, byBacklog).leastBacklog
	before, now := s.periods[n-window-1], s.periods[n-1]
	return float64(rise) > math.Sqrt(float64(now.arrived-before.arrived)) && now.leastBacklog > before.leastBacklog
}
