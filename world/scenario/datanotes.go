package scenario

import (
	"fmt"
)

// dataNotes say where the data and the world differ in size or in length.
func (s *Scenario) dataNotes() []string {
	var notes []string
	note := func(condition bool, format string, args ...any) {
		if condition {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	rows, peers := s.Data.Network.Len(), s.MostPeers()
	note(rows > peers, "the %d peers take the first %[1]d of the latency matrix's %d rows", peers, rows)
	note(rows > 0 && rows < peers, "the %d peers share the latency matrix's %d rows: peer %[2]d is in the same place as peer 0, and so on", peers, rows)

	rows = s.Data.Population.Len()
	note(rows > s.Peers, "the %d peers take the first %[1]d of the population's %d rows", s.Peers, rows)
	note(rows > 0 && rows < s.Peers, "the %d peers share the population's %d rows: peer %[2]d is like peer 0, and so on", s.Peers, rows)

	linked := s.Data.Overlay.Peers()
	note(linked > s.Peers, "the overlay has peers up to %d, and its links to those from %d on are left out", linked-1, s.Peers)
	note(linked > 0 && linked < peers, "the overlay has no links for the peers from %d on", linked)

	note(s.Data.Churn.Peers() > s.Peers, "the churn trace has peers up to %d, and its rows for those from %d on have no effect", s.Data.Churn.Peers()-1, s.Peers)
	if trace := s.Data.Churn; trace.Len() > 0 {
		played := trace.rowsIn(s.Cycles, s.CycleTime)
		note(played < trace.Len(), "a headless run plays %d of the churn trace's %d rows, which last %.0f cycles of %v", played, trace.Len(), trace.cycles(s.CycleTime), s.CycleTime)
	}
	if log := s.Data.Workload; log.Len() > 0 && s.Workload.Arrivals != "none" {
		played, cycles := log.rowsIn(s.Cycles, s.CycleTime), log.cycles(s.CycleTime)
		note(played < log.Len(), "a headless run plays %d of the log's %d requests, which last %.0f cycles of %v", played, log.Len(), cycles, s.CycleTime)
		note(2*cycles <= float64(s.Cycles), "the log ends in cycle %.0f, before the second half of the run, from which a summary takes its means; set cycles to match", cycles)
		note(true, "the log, not load, sets the demand: about %.3g%% of capacity while it lasts", 100*s.logLoad())
	}
	return notes
}

// logLoad returns the mean demand of the log, as a share of the first population's expected capacity.
func (c *Config) logLoad() float64 {
	log := c.Data.Workload
	return float64(log.Len()) * log.MeanCost() / log.cycles(c.CycleTime) / (c.meanCapacity() * float64(c.Peers))
}
