package reproduce

import (
	"context"
	"fmt"
	"slices"

	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/tickets"
	"peerscope/world"
)

func init() {
	register("tickets", "Dynamic and fault-tolerant cluster management (the slides; the protocol is a reconstruction)", ticketsTolerances,
		ticketsOverhead, ticketsScalability, ticketsLoss, ticketsCrashes, ticketsFairness,
		ticketsAvailability, ticketsGossip, ticketsCausal)
}

// The slides count in rounds, so here every message takes one cycle.
const ticketsRoundDelay, ticketsNoSpread = "network.delay=1", "network.spread=0"

func ticketsReplicate(ctx context.Context, preset string, seeds int, settings ...string) (lab.Runs, error) {
	return Replicate(ctx, preset, seeds, append(settings, ticketsRoundDelay, ticketsNoSpread)...)
}

func ticketsOverhead(ctx context.Context, r *Report) error {
	const experiment = "Overhead: 12 owners of 16 tickets, nobody coming or going"
	for _, c := range []struct{ k, heartbeat int }{{1, 1}, {2, 1}, {3, 1}, {2, 2}} {
		runs, err := ticketsReplicate(ctx, "tickets", Scale(r, 5, 1), "cycles=600", "load=0.75", "churn.rate=0", "tickets.hold=1000000000",
			set("tickets.k", c.k), set("tickets.heartbeat", c.heartbeat))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("k=%d", c.k)
		if c.heartbeat > 1 {
			name += fmt.Sprintf(", heartbeat %d", c.heartbeat)
		}
		r.Add(experiment, name, "ALIVEs per owner", float64(2*c.k+1), runs.Values("tickets_alive_msgs")...)
		r.Add(experiment, name, "all messages per owner", None, runs.Values("tickets_owner_msgs")...).
			Notef("each ALIVE answers a request, which makes a lease safe under any delay; one UPDATE goes to the successor")
	}
	return nil
}

func ticketsScalability(ctx context.Context, r *Report) error {
	const experiment = "Scalability: load 0.7, owners coming and going"
	f := r.Figure("scalability", "An owner's work does not grow with the cluster", "peers, or tickets", "messages per owner per cycle")
	f.X.Log, f.Y.Max = true, 16
	f.Marks = []figure.Mark{{Label: "the slides' 2k+1 heartbeats", At: 5}}
	f.Caption = "Each grant also costs one announcement to every peer, which is not counted here."
	for _, axis := range []struct {
		name, key, fixed string
		values           []int
	}{
		{"peers", "peers", "tickets.size=16", Scale(r, []int{100, 1000, 10_000, 100_000}, []int{100, 10_000})},
		{"tickets", "tickets.size", "peers=2000", Scale(r, []int{16, 64, 256, 1024}, []int{16, 128})},
	} {
		series := f.Add("more "+axis.name, figure.Line)
		for _, n := range axis.values {
			seeds, cycles := Scale(r, 2, 1), 1000
			if n >= 100_000 {
				seeds, cycles = 1, 300 // the bystanders' gossip makes it slow
			}
			runs, err := ticketsReplicate(ctx, "tickets", seeds, set("cycles", cycles), "churn.rate=0", axis.fixed, set(axis.key, n))
			if err != nil {
				return err
			}
			name := fmt.Sprint(n, " ", axis.name)
			series.Add(float64(n), runs.Values("tickets_owner_msgs")...)
			r.Add(experiment, name, "messages per owner", None, runs.Values("tickets_owner_msgs")...)
			r.Add(experiment, name, "cycles to get a ticket", None, runs.Values("tickets_wait_cycles")...)
		}
	}
	return nil
}

func ticketsLoss(ctx context.Context, r *Report) error {
	const experiment = "Reliability under loss: no crashes, owners coming and going"
	cycles := Scale(r, 10_000, 2000)
	for _, loss := range Scale(r, []float64{0, 0.1, 0.2, 0.3}, []float64{0.1}) {
		runs, err := ticketsReplicate(ctx, "tickets", Scale(r, 3, 2), set("cycles", cycles), "churn.rate=0", set("network.loss", loss))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("loss %.0f%%", 100*loss)
		r.Add(experiment, name, "false exclusions", None, runs.Values("tickets_excluded_alive")...).Notef("in %d cycles", cycles)
		r.Add(experiment, name, "cycles to get a ticket", None, runs.Values("tickets_wait_cycles")...)
	}
	return nil
}

func ticketsCrashes(ctx context.Context, r *Report) error {
	const experiment = "Reliability under crashes: 5% loss, crashes per peer per cycle"
	f := r.Figure("reliability", "More witnesses, fewer stranded ranges", "crashes per peer per cycle", "strandings per 10,000 cycles")
	f.X.Log = true
	f.Caption = "60 peers, 16 tickets, 5% loss. The operator refounds the cluster after each stranding. No run broke the invariant."
	cycles := Scale(r, 10_000, 2000)
	for k := 1; k <= 3; k++ {
		series := f.Add(fmt.Sprintf("k=%d", k), figure.Line)
		for _, rate := range Scale(r, []float64{0.001, 0.002, 0.004, 0.008}, []float64{0.001, 0.004}) {
			runs, err := ticketsReplicate(ctx, "tickets", Scale(r, 3, 1), set("cycles", cycles), set("tickets.k", k), "network.loss=0.05",
				"peers=60", "churn.period=1", set("churn.rate", rate), "tickets.refound_after=1")
			if err != nil {
				return err
			}
			strandings := scaled(10_000/float64(cycles), runs.Values("tickets_refoundings"))
			name := fmt.Sprintf("k=%d, %g", k, rate)
			series.Add(rate, strandings...)
			r.Add(experiment, name, "strandings in 10,000 cycles", None, strandings...)
			if k == 2 {
				r.Add(experiment, name, "median cycles to reclaim", None, runs.Values("tickets_reclaim_cycles")...)
			}
		}
	}
	return nil
}

// ticketsShares is the grants of each peer in one run, fewest first, and the run's summary.
type ticketsShares struct {
	grants  []float64
	summary world.Row
}

// jain is Jain's index: 1 if all get the same, 1/n if one gets everything.
func (s ticketsShares) jain() float64 {
	sum, squares := 0.0, 0.0
	for _, g := range s.grants {
		sum, squares = sum+g, squares+g*g
	}
	return sum * sum / (float64(len(s.grants)) * squares)
}

func ticketsFairness(ctx context.Context, r *Report) error {
	const experiment = "Fairness: every peer always wants one of 16 tickets"
	f := r.Figure("fairness", "Grants to each peer when all compete", "share of the peers, least served first", "grants, relative to the mean")
	f.Y.Max = 1.5
	f.Caption = "One run of each size, with 16 tickets that are held for 50 cycles on average."
	for _, peers := range []int{32, 64} {
		s, err := Variant("tickets", ticketsRoundDelay, ticketsNoSpread, set("peers", peers), set("cycles", Scale(r, 10_000, 2000)), "churn.rate=0", "tickets.demand=20", "tickets.hold=50")
		if err != nil {
			return err
		}
		runs, err := lab.Seeds(ctx, s, Scale(r, 4, 1), func(s *world.Scenario) (ticketsShares, error) { return ticketsCompete(ctx, s) })
		if err != nil {
			return err
		}
		var jain, lottery, tail []float64
		for _, run := range runs {
			mean := meanOf(run.grants)
			wait, _ := run.summary.Get("tickets_wait_cycles")
			longest, _ := run.summary.Get("tickets_wait_p99")
			jain, lottery, tail = append(jain, run.jain()), append(lottery, mean/(mean+1)), append(tail, longest/wait)
		}
		name := fmt.Sprint(peers, " peers")
		r.Add(experiment, name, "Jain's index of grants", None, jain...).
			Notef("%s: a lottery among all peers would give %.3f", name, meanOf(lottery))
		r.Add(experiment, name, "p99 wait over mean wait", None, tail...).Notef("a lottery gives about 4.6")
		series, first := f.Add(name, figure.Line), runs[0].grants
		for i, grants := range first {
			series.Add(float64(i+1)/float64(peers), grants/meanOf(first))
		}
	}
	return nil
}

func ticketsCompete(ctx context.Context, s *world.Scenario) (shares ticketsShares, err error) {
	w, err := world.New(s)
	if err != nil {
		return shares, err
	}
	if err := lab.Advance(ctx, w, s.Cycles, nil); err != nil {
		return shares, err
	}
	t, _ := world.Find[*tickets.Protocol](w)
	for _, p := range w.Live() {
		shares.grants = append(shares.grants, float64(t.Grants(p)))
	}
	slices.Sort(shares.grants)
	shares.summary = w.Summary()
	return shares, lab.Violated(w)
}

func ticketsGossip(ctx context.Context, r *Report) error {
	const experiment = "Gossip: 200 peers, buffers of 8, 8 tickets"
	f := r.Figure("gossip", "Tickets keep gossip reliable", "peers that want to send", "share of the peers that an event reaches")
	f.X.Log = true
	f.Caption = "200 peers, 8 tickets, buffers of 8. The price is the wait for a ticket: fewer events are published."
	limited, open := f.Add("with tickets", figure.Line), f.Add("without", figure.Line)
	for _, senders := range Scale(r, []int{4, 8, 16, 32, 64, 128}, []int{8, 64}) {
		runs, err := ticketsReplicate(ctx, "tickets", Scale(r, 3, 1), set("cycles", Scale(r, 1200, 600)), "churn.rate=0", "load=1", "tickets.size=8", "tickets.hold=60",
			"tickets.application=gossip", set("tickets.demand", float64(senders)/8))
		if err != nil {
			return err
		}
		limited.Add(float64(senders), runs.Values("tickets_gossip_delivery")...)
		open.Add(float64(senders), runs.Values("tickets_gossip_open_delivery")...)
		if senders != 8 && senders != 64 {
			continue
		}
		for _, arm := range [][2]string{{"tickets", "tickets_gossip_"}, {"no tickets", "tickets_gossip_open_"}} {
			for _, metric := range [][2]string{{"delivery", "share reached"}, {"overflow", "share dropped early"}, {"events", "events per cycle"}} {
				r.Add(experiment, fmt.Sprintf("%d senders, %s", senders, arm[0]), metric[1], None, runs.Values(arm[1]+metric[0])...)
			}
		}
		r.Add(experiment, fmt.Sprintf("%d senders, tickets", senders), "cycles to get a ticket", None, runs.Values("tickets_wait_cycles")...)
	}
	return nil
}

func ticketsCausal(ctx context.Context, r *Report) error {
	const experiment = "Causal delivery: 16 tickets, jitter 2, 2% loss"
	f := r.Figure("causal", "A ticket clock stays the same size", "peers", "vector clock entries in an event")
	f.X.Log = true
	f.Caption = "A full clock has an entry for each peer that has sent so far, so it also grows with the length of the run."
	reused, full := f.Add("entries reused through tickets", figure.Line), f.Add("full vector clock", figure.Line)
	checked := 0.0
	for _, peers := range Scale(r, []int{25, 100, 400, 1600}, []int{25, 200}) {
		seeds := Scale(r, 2, 1)
		runs, err := ticketsReplicate(ctx, "tickets-causal", seeds, set("peers", peers), set("cycles", Scale(r, 2000, 1000)), "churn.rate=0", "tickets.hold=50")
		if err != nil {
			return err
		}
		name := fmt.Sprint(peers, " peers")
		reused.Add(float64(peers), runs.Values("tickets_causal_entries")...)
		full.Add(float64(peers), runs.Values("tickets_causal_full_entries")...)
		r.Add(experiment, name, "clock entries per event", None, runs.Values("tickets_causal_entries")...)
		r.Add(experiment, name, "entries of a full clock", None, runs.Values("tickets_causal_full_entries")...)
		r.Add(experiment, name, "share delivered", None, runs.Values("tickets_causal_delivery")...)
		checked += float64(seeds) * meanOf(runs.Values("tickets_causal_checked"))
	}
	r.Findf("Causal delivery: full vector clocks checked %.0f deliveries and found no cause after its effect.", checked)
	return nil
}
