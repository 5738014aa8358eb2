package tickets

import (
	"peerscope/world"
	"peerscope/world/metric"
	"peerscope/world/node"
)

type metrics struct {
	owned, free, suspended, reclaiming, stranded, waiting *world.Gauge
	granted, returned, reclaimed, excludedAlive           *world.Counter
	unserved, refoundings                                 *world.Counter
	reclaimMedian                                         *world.Gauge
	reclaimTimes                                          metric.Samples
	wait, ownerMessages, ownerAlives                      *world.Mean
	longWait                                              *world.Quantile

	gossip [2]gossipMetrics // by epidemic
	causal causalMetrics

	ringTraffic, multicastTraffic, applicationTraffic, samplingTraffic *node.Traffic
}

func newMetrics(w *world.World) *metrics {
	return &metrics{
		owned:      w.Gauge("tickets_owned", "Tickets whose owner may use them."),
		free:       w.Gauge("tickets_free", "Tickets that a coordinator may hand out."),
		suspended:  w.Gauge("tickets_suspended", "Tickets whose coordinator runs but has no lease."),
		reclaiming: w.Gauge("tickets_reclaiming", "Tickets whose coordinator is gone, and that will be reclaimed."),
		stranded:   w.Gauge("tickets_stranded", "Tickets that only a refounding can bring back."),
		waiting:    w.Gauge("tickets_waiting", "Peers that want a ticket and have none."),

		granted:       w.Counter("tickets_granted", "Tickets granted, founders' included."),
		returned:      w.Counter("tickets_returned", "Tickets given back in a graceful leave."),
		reclaimed:     w.Counter("tickets_reclaimed", "Tickets taken back by excluding their owner."),
		excludedAlive: w.Counter("tickets_excluded_alive", "Exclusions of a peer that was still running: cut off, or falsely suspected."),
		unserved:      w.Counter("tickets_unserved", "Peers that ran out of patience before they got a ticket."),
		refoundings:   w.Counter("tickets_refoundings", "New epochs founded by the operator."),

		reclaimMedian: w.Gauge("tickets_reclaim_cycles", "Median cycles from an owner's crash until its ticket is free again, over the whole run."),
		wait:          w.Mean("tickets_wait_cycles", "Mean cycles from wanting a ticket to getting it."),
		longWait:      w.Quantile("tickets_wait_p99", "99th percentile of that wait.", 0.99),
		ownerMessages: w.Mean("tickets_owner_msgs", "Ring messages per owner per cycle. Requests for tickets count; announcements do not."),
		ownerAlives:   w.Mean("tickets_alive_msgs", "ALIVE messages per owner per cycle."),

		gossip: [...]gossipMetrics{
			limited: newGossipMetrics(w, "tickets_gossip", "when only owners publish"),
			open:    newGossipMetrics(w, "tickets_gossip_open", "when all who want a ticket publish"),
		},
		causal: newCausalMetrics(w),

		ringTraffic:        w.Traffic("tickets_msgs", "Messages per peer per cycle that run the ticket rings."),
		multicastTraffic:   w.Traffic("tickets_multicast_msgs", "Messages per peer per cycle that announce coordinators or refound a cluster."),
		applicationTraffic: w.Traffic("tickets_application_msgs", "Messages per peer per cycle of the ticket application; for gossip, of both epidemics."),
		samplingTraffic:    w.Traffic("tickets_sampling_msgs", "Messages per peer per cycle of the Newscast from which the ticket peers draw random others."),
	}
}

// Observe sets the gauges.
func (t *Protocol) Observe() {
	m := t.metrics
	total := func(gauge *world.Gauge, of func(*Cluster) int) {
		sum := 0
		for _, c := range t.clusters {
			sum += of(c)
		}
		gauge.Set(float64(sum))
	}
	inState := func(state State) func(*Cluster) int { return func(c *Cluster) int { return c.Count(state) } }
	total(m.free, inState(Free))
	total(m.owned, inState(Owned))
	total(m.suspended, inState(Suspended))
	total(m.reclaiming, inState(Reclaiming))
	total(m.stranded, inState(Stranded))
	total(m.waiting, func(c *Cluster) int { return c.Waiting })
	m.reclaimMedian.Set(m.reclaimTimes.Histogram().Quantile(0.5))
}

type gossipMetrics struct{ delivery, overflow, published *world.Mean }

func newGossipMetrics(w *world.World, prefix, when string) gossipMetrics {
	return gossipMetrics{
		w.Mean(prefix+"_delivery", "Share of the cluster that a gossiped event reaches "+when+"."),
		w.Mean(prefix+"_overflow", "Share of received events that a full buffer drops early "+when+"."),
		w.Mean(prefix+"_events", "Events per cluster per cycle "+when+"."),
	}
}

type causalMetrics struct {
	delivery, held, delay, entries, fullEntries *world.Mean
	checked                                     *world.Counter
}

func newCausalMetrics(w *world.World) causalMetrics {
	return causalMetrics{
		delivery:    w.Mean("tickets_causal_delivery", "Share of the peers that deliver an event, among those present throughout its life."),
		held:        w.Mean("tickets_causal_held", "Share of deliveries that had to wait for a cause."),
		delay:       w.Mean("tickets_causal_cycles", "Mean cycles from publishing an event to delivering it."),
		entries:     w.Mean("tickets_causal_entries", "Vector clock entries in an event."),
		fullEntries: w.Mean("tickets_causal_full_entries", "Entries that a full vector clock would need: one for each peer that has ever published."),
		checked:     w.Counter("tickets_causal_checked", "Deliveries checked against full vector clocks."),
	}
}
