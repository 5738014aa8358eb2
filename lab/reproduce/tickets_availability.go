package reproduce

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/lab/stats"
	"peerscope/tickets"
	"peerscope/world"
)

// The slides claim that a peer gets a ticket with high probability if
// p_f < (1-alpha)/2, but give the failure rate p_f no unit. Each reading supplies one.
type ticketsReading struct {
	name, file string
	k          int
	// period is the cycles over which a share p_f of the owners crash, again and
	// again. If it is 0, they crash once, all together.
	period int
	// tolerated counts only the runs in which no range is stranded, as the
	// slides' limit of k faults among 2k+1 would ensure.
	tolerated bool
}

const (
	ticketsExclusionCycles = 11 // from a crash to the reclaimed ticket
	ticketsPatience        = 120
	ticketsWindow          = 3 * ticketsPatience
	ticketsHighProbability = 0.95
)

var ticketsReadings = []ticketsReading{
	{name: "per cycle", k: 2, period: 1},
	{name: "per exclusion", file: "steady", k: 2, period: ticketsExclusionCycles},
	{name: "per exclusion, k=5", k: 5, period: ticketsExclusionCycles},
	{name: "at once", file: "once", k: 2},
	{name: "at once, within k", file: "within-k", k: 2, tolerated: true},
}

func ticketsBound(alpha float64) float64 { return (1 - alpha) / 2 }

func ticketsAvailability(ctx context.Context, r *Report) error {
	const experiment = "Availability: 32 tickets, p_f at 90% of the bound (1-alpha)/2"
	alphas := Scale(r, []float64{0.25, 0.5, 0.75, 0.875}, []float64{0.5, 0.75})
	var verdicts []string
	for _, reading := range ticketsReadings {
		var holds, fails []string
		for _, alpha := range alphas {
			served, err := reading.served(ctx, Scale(r, 30, 10), alpha, 0.9*ticketsBound(alpha))
			if err != nil {
				return err
			}
			r.Add(experiment, fmt.Sprintf("%s, alpha %g", reading.name, alpha), "share served", None, served...)
			switch mean := meanOf(served); { // it is None if no run counts
			case mean >= ticketsHighProbability:
				holds = append(holds, fmt.Sprint(alpha))
			case mean < ticketsHighProbability:
				fails = append(fails, fmt.Sprint(alpha))
			}
		}
		verdicts = append(verdicts, reading.verdict(holds, fails))
		if err := reading.plot(ctx, r, alphas); err != nil {
			return err
		}
	}
	r.Findf("The slides give p_f no unit, so the bound p_f < (1-alpha)/2 was tried under several readings, without an operator. "+
		"It counts as holding if %.0f%% of the peers that ask are served within %d cycles. An exclusion takes %d cycles, and "+
		"\"within k\" leaves out the runs that stranded a range. %s",
		100*ticketsHighProbability, ticketsPatience, ticketsExclusionCycles, strings.Join(verdicts, " "))
	return nil
}

func (reading ticketsReading) verdict(holds, fails []string) string {
	outcome := "holds at alpha " + strings.Join(holds, ", ") + " and fails at " + strings.Join(fails, ", ")
	switch {
	case len(fails) == 0:
		outcome = "holds at every alpha measured"
	case len(holds) == 0:
		outcome = "fails at every alpha measured"
	}
	return fmt.Sprintf("With failures counted %s, it %s.", reading.name, outcome)
}

func (reading ticketsReading) plot(ctx context.Context, r *Report, alphas []float64) error {
	if reading.file == "" {
		return nil
	}
	f := r.Figure("availability-"+reading.file, "Availability with failures counted "+reading.name, "failure rate p_f", "share of requests served")
	f.Y.Max = 1.05
	seeds := Scale(r, 10, 4)
	f.Caption = fmt.Sprintf("64 peers, 32 tickets, %d seeds; bands are 95%% confidence intervals. "+
		"Alpha is the share of tickets taken. Upright lines mark the slides' bound for each.", seeds)
	for _, alpha := range alphas {
		series := f.Add(fmt.Sprint("alpha ", alpha), figure.Line)
		f.Marks = append(f.Marks, figure.Mark{Label: fmt.Sprint("bound, alpha ", alpha), At: ticketsBound(alpha), Upright: true})
		for _, failures := range []float64{0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4} {
			served, err := reading.served(ctx, seeds, alpha, failures)
			if err != nil {
				return err
			}
			summary := stats.Of(served...)
			mean, margin := summary.Mean(), summary.Margin95()
			if summary.N < 2 {
				margin = 0
			}
			series.AddRange(failures, mean, max(0, mean-margin), min(1, mean+margin))
		}
	}
	return nil
}

// served returns each run's share of requests that were served in time.
func (reading ticketsReading) served(ctx context.Context, seeds int, alpha, failures float64) ([]float64, error) {
	s, err := Variant("tickets", ticketsRoundDelay, ticketsNoSpread, "peers=64", "churn.rate=0", "tickets.size=32", "tickets.hold=1000000000", set("load", alpha), set("tickets.k", reading.k))
	if err != nil {
		return nil, err
	}
	return lab.Seeds(ctx, s, seeds, func(s *world.Scenario) (float64, error) {
		w, err := world.New(s)
		if err != nil {
			return None, err
		}
		return reading.trial(ctx, w, failures)
	})
}

// trial lets the ring fill, then crashes owners. Each is replaced by a peer that
// asks for a ticket. Only owners crash, so that every request gets an outcome.
func (reading ticketsReading) trial(ctx context.Context, w *world.World, failures float64) (float64, error) {
	const filled = 250
	if err := lab.Advance(ctx, w, filled, nil); err != nil {
		return None, err
	}
	t, _ := world.Find[*tickets.Protocol](w)
	cluster, rand := t.Clusters()[0], w.Stream("owner failures")
	crash := func(chance float64) error {
		for _, ticket := range cluster.Tickets {
			if ticket.Own && w.Alive(ticket.Coordinator) && rand.Chance(chance) {
				if err := w.Do(world.Event{Do: "replace"}.On(ticket.Coordinator)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	before, _ := w.Summary().Get("tickets_granted")
	err := w.Do(world.Event{Do: "set", Key: "tickets.patience", Value: ticketsPatience})
	switch {
	case err != nil:
	case reading.period > 0:
		err = lab.Advance(ctx, w, filled+ticketsWindow, func() error { return crash(failures / float64(reading.period)) })
	default:
		err = crash(failures)
		if err == nil {
			err = lab.Advance(ctx, w, filled+ticketsPatience+2, nil)
		}
	}
	if err != nil || reading.tolerated && cluster.StrandedFor > 0 {
		return None, cmp.Or(err, lab.Violated(w))
	}
	after, _ := w.Summary().Get("tickets_granted")
	unserved, _ := w.Summary().Get("tickets_unserved")
	return (after - before) / (after - before + unserved), lab.Violated(w) // None if nobody crashed
}
