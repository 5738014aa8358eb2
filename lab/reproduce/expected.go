package reproduce

// This file holds the results that must keep holding, in quick runs as in full
// ones. Each bound comes from the published figure or claim, with room for the
// spread of a quick run's seeds. A row on which we are known to differ from the
// paper has none.

func chordTolerances(r *Report) {
	// Half a hop is the step from one size to the next.
	r.expect("path length", "*", "mean hops").near(0.5)
	// The percentiles are published to one decimal, and vary by 3% among seeds.
	r.expect("key balance", "*", "1st percentile / mean").near(0.05)
	r.expect("key balance", "*", "99th percentile / mean").timesPublished(0.9, 1.1)
	r.expect("key loss", "* replicas 1", "share of keys lost").timesPublished(0.9, 1.1)
	// The published hops themselves wander by 0.25 from one rate of churn to another.
	for _, table := range []string{"simultaneous failure", "churn (2003)"} {
		r.expect(table, "*", "mean hops").near(0.25)
	}
	r.expect("simultaneous failure", "*", "mean timeouts").timesPublished(0.7, 1.3)
	r.expect("simultaneous failure", "*", "failures per 10,000").atMost(0.5) // published as a whole number, 0
	r.expect("churn (2003)", "*", "mean timeouts").timesPublished(0.5, 2)
	r.expect("churn (2003)", "*", "failures per 10,000").atMost(15) // the table's worst
	// These are read from a plot, and at the lowest rate our seeds differ by a factor of three.
	r.expect("churn (2001)", "*", "% failed, no retries").timesPublished(1.0/3, 3)
	r.expect("churn (2001)", "*", "% failed, rerouting").below(r.expect("churn (2001)", "*", "% failed, no retries"))
	for _, fault := range []string{"partition", "loopy ring"} {
		r.expect("healing", fault, "right at the end").atLeast(1)
	}
}

// The slides give directions and bounds, but no numbers.
func colbaTolerances(r *Report) {
	calm := func(metric string) selection { return r.expect("Arrival rate*", "c5 at 1.0x", metric) }
	surged := func(metric string) selection { return r.expect("Arrival rate*", "c5 at 1.5x", metric) }
	surged("c5's instances").above(calm("c5's instances"))
	surged("c1's instances").below(calm("c1's instances"))
	surged("c1's response").above(calm("c1's response"))
	r.expect("Arrival rate*", "*", "c5's response").atMost(2)

	before := func(metric string) selection { return r.expect("Worst response*", "c4 at 5*", metric) }
	swapped := func(metric string) selection { return r.expect("Worst response*", "c4 at 9*", metric) }
	swapped("c7's instances of *").above(before("c7's instances of *"))
	swapped("c4's instances of F").below(before("c4's instances of F"))

	const steady, day = "Baselines on the same requests*", "Baselines over a synthetic day*"
	r.expect(steady, "load 0.5, COLBA", "bounds met").atLeast(0.99)
	r.expect(steady, "load 0.75, COLBA", "bounds met").atLeast(0.99)
	r.expect(steady, "*, COLBA", "bounds met").times(r.expect(steady, "*, microservice-oriented", "bounds met"), 1, None)
	r.expect(day, "COLBA", "bounds met").atLeast(0.99)
	r.expect(day, "COLBA", "mean response").below(r.expect(day, "instance-oriented", "mean response"))
	// The policies part at the two highest loads. The floors are the least that
	// we claim for priorities, and with a chain tripled 86% is the most possible.
	competing := func(traffic, policy, metric string) selection {
		return r.expect("Competing consumers*", "load 0.9*, "+traffic+", "+policy, metric)
	}
	competing("steady", "priorities", "bounds met").atLeast(0.85)
	competing("tripled", "priorities", "bounds met").atLeast(0.75)
	competing("*", "COLBA", "bounds met").below(competing("*", "priorities", "bounds met"))
	competing("tripled", "shared pool", "bounds met").below(competing("tripled", "COLBA", "bounds met"))
	// Priorities only reorder the pool's work, which leaves the mean about the same.
	competing("steady", "priorities", "mean response").times(competing("steady", "shared pool", "mean response"), 0.9, 1.15)
	// The model is exact in these cases, so the error is that of sampling seven means.
	r.expect("The M/G/1 model*", "sharing, *", "worst chain's error").atMost(0.1)
	r.expect("The M/G/1 model*", "fifo, exponential", "worst chain's error").atMost(0.1)
	r.expect("Rounding down*", "*", "search: share proved").atLeast(0.99)
}

func geometryTolerances(r *Report) {
	r.expect("hop count", "*, fitted", "mean").timesPublished(0.95, 1.05)
	r.expect("hop count", "*, textbook", "mean").timesPublished(0.9, 1.1)
	r.expect("hop count", "*", "median").near(1)
	r.expect("hop count", "*", "90th percentile").near(1)
	failed := func(shape string) selection { return r.expect("30% of nodes failed", shape+", *", "% of paths failed") }
	for _, middling := range []string{"xor", "hybrid"} {
		failed("ring").below(failed(middling))
		failed("hypercube").below(failed(middling))
		failed("tree").above(failed(middling))
		failed("butterfly").above(failed(middling))
	}
	r.expect("16 sequential*", "*", "% of paths failed").near(0.1)
	for _, shape := range []string{"ring", "xor", "hybrid"} {
		latency := func(variant string) selection { return r.expect("latency", shape+", "+variant, "median ms") }
		latency("PRS").below(latency("plain"))
		latency("PNS").below(latency("PRS"))
		latency("PNS+PRS").times(latency("PNS"), 0.9, 1.1)
	}
}

// Our RTO is above the paper's throughout, and only falling below it would be a failure.
func mycoloadTolerances(r *Report) {
	for _, experiment := range []string{"Table II", "Churn", "Our rules"} {
		r.expect(experiment, "*", "rto").timesPublished(1, None)
	}
	// Counts depend on what is taken for a message, so only their order of size compares.
	r.expect("Table II", "*", "converge_cycles").timesPublished(None, 2)
	r.expect("Table II", "*", "balance_msgs").timesPublished(0.5, 2)
	r.expect("Churn", "*", "*_msgs").timesPublished(0.5, 2)
	r.expect("Disruption", "*", "peak topology_msgs").timesPublished(0.5, 2)
	r.expect("Disruption", "*", "components at the end").near(0)
	r.expect("Disruption", "*", "rto in cycles 551-600").atLeast(0.94)
	r.expect("Throughput", "mycoload", "messages per peer to *").timesPublished(None, 2)
	r.expect("Throughput", "mycoload*", "throughput").atLeast(0.995)
	for _, rival := range []string{"two-choices", "link-swap", "unbalanced"} {
		r.expect("Balancers", rival, "rto").below(r.expect("Balancers", "mycoload", "rto"))
	}
	r.expect("Delay", "mycoload, delay 1", "rto").atLeast(0.95)
	r.expect("Our rules", "*", "converge_cycles").timesPublished(None, 1)
	r.expect("Our rules", "*", "messages").timesPublished(None, 1)
	// One seed's RTO varies by about 0.01.
	r.expect("Other worlds", "*", "our rto").times(r.expect("Other worlds", "*", "paper's rto"), 0.99, None)
	r.expect("Other worlds", "*", "our messages").below(r.expect("Other worlds", "*", "paper's messages"))
}

func ticketsTolerances(r *Report) {
	for _, k := range []string{"k=1", "k=2", "k=3"} {
		r.expect("Overhead*", k, "ALIVEs per owner").timesPublished(0.98, 1.02)
	}
	// An owner's work does not grow with the cluster.
	work := func(size string) selection { return r.expect("Scalability*", size, "messages per owner") }
	work("10000 peers").times(work("100 peers"), None, 1.1)
	work(Scale(r, "1024 tickets", "128 tickets")).times(work("16 tickets"), None, 1.1)
	r.expect("Reliability under loss*", "loss 10%", "false exclusions").atMost(0.5)
	strandings := func(k string) selection { return r.expect("Reliability under crashes*", k+", 0.004", "strandings*") }
	strandings("k=3").times(strandings("k=1"), None, 1)
	r.expect("Fairness*", "*", "Jain's index of grants").atLeast(0.9)
	r.expect("Fairness*", "*", "p99 wait over mean wait").atMost(4.6) // a lottery's
	r.expect("Availability*", "at once, within k, alpha 0.75", "share served").atLeast(ticketsHighProbability)
	r.expect("Gossip*", "* senders, tickets", "share reached").atLeast(0.99)
	r.expect("Gossip*", "64 senders, no tickets", "share reached").below(r.expect("Gossip*", "64 senders, tickets", "share reached"))
	r.expect("Causal*", "*", "clock entries per event").atMost(16)
	r.expect("Causal*", "*", "share delivered").atLeast(0.99)
}

func vserversTolerances(r *Report) {
	r.expect("figure 2", "* churn 10 s", "vs_moved_vs_dht").atMost(1)
	r.expect("figure 2", "* churn 10 s", "vs_lmr").above(r.expect("figure 2", "* churn 60 s", "vs_lmr"))
	r.expect("figure 3", "24 servers, churn 10 s", "vs_lmr").below(r.expect("figure 3", "4 servers, churn 10 s", "vs_lmr"))
	r.expect("figure 5", "load 0.9*", "quantile_ms").below(r.expect("figure 5", "load 0.5*", "quantile_ms"))
	rule := func(name, metric string) selection { return r.expect("rules", name, metric) }
	rule("paper", "vs_p999").below(rule("none", "vs_p999"))
	rule("plus", "vs_p999").below(rule("paper", "vs_p999"))
	rule("plus", "vs_p999").atMost(1)                              // within capacity
	r.expect("other loads", "plus at 0.88", "vs_p999").atMost(1.1) // the paper's rule is above 2
	rule("plus", "vs_lmr").below(rule("paper", "vs_lmr"))
	if !r.Quick { // a small world has too few stale transfers to compare
		rule("paper", "vs_bandwidth_lost").below(rule("paper, beta 0", "vs_bandwidth_lost"))
	}
}
