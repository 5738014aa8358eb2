package world

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

type workload struct {
	queues []queue // by slot
	// orphans holds, by type, the requests of departed peers until they can be sent again.
	orphans []queue
	// owed carries the fraction of a request that each type's last burst could not hold.
	owed        []float64
	dealt       []int
	arrivalRand *Rand
	resendRand  *Rand

	arrived, served, lost *Counter
	queued                *Gauge
	waiting               int
	throughput            *Mean
}

func (w *World) initWorkload() {
	w.orphans, w.owed = make([]queue, w.settings.Types), make([]float64, w.settings.Types)
	w.arrivalRand, w.resendRand = w.Stream("arrivals"), w.Stream("resend")
	w.arrived = w.Counter("requests_arrived", "Requests that entered the world.")
	w.served = w.Counter("requests_served", "Requests that finished.")
	w.queued = w.Gauge("requests_queued", "Requests that still wait.")
	w.lost = w.Counter("requests_lost", "Requests dropped with a crashed peer.")
	w.throughput = w.Mean("throughput", "Requests served as a share of capacity.")
	w.queued.Set(0)
}

// Load returns the demand now, as a share of capacity.
func (w *World) Load() float64 { return w.settings.Load * w.trafficShare() }

func (w *World) injectLoad() {
	w.resendOrphans()
	c := &w.settings.Workload
	if c.Arrivals == "none" || c.Arrivals == "burst" && (w.cycle-1)%c.Period != 0 {
		return
	}
	total, demandPerWeight := 0, w.demandPerWeight()
	for kind, s := range w.services {
		if len(s.members) == 0 {
			continue
		}
		n := w.countArrivals(kind, demandPerWeight*w.demandWeight(kind))
		hot := binomial(w.arrivalRand, n, c.HotShare)
		w.scatter(w.arrivalRand, Run{w.cycle, hot}, s.members[:max(1, share(c.HotPeers, len(s.members)))])
		w.scatter(w.arrivalRand, Run{w.cycle, n - hot}, s.members)
		total += n
	}
	w.arrived.Add(total)
	w.noteArrivals(total)
}

// demandWeight is a type's capacity, tilted toward the first types by the skew.
func (w *World) demandWeight(kind int) float64 {
	return float64(w.services[kind].capacity) * math.Pow(float64(kind+1), -w.settings.Workload.TypeSkew)
}

func (w *World) demandPerWeight() float64 {
	weights := 0.0
	for kind := range w.services {
		weights += w.demandWeight(kind)
	}
	return w.Load() * (float64(w.capacity) / weights)
}

// countArrivals gives a burst the paper's size: period x capacity x load.
func (w *World) countArrivals(kind int, perCycle float64) int {
	c := &w.settings.Workload
	if c.Arrivals == "poisson" {
		return w.arrivalRand.Poisson(perCycle)
	}
	const roundoff = 1e-6
	w.owed[kind] += perCycle * float64(c.Period)
	n := int(w.owed[kind] + roundoff)
	w.owed[kind] -= float64(n)
	return n
}

// scatter places each request on a uniformly chosen peer.
func (w *World) scatter(r *Rand, requests Run, peers []Peer) {
	if requests.Count < len(peers)/4 {
		for range requests.Count {
			w.queues[peers[r.IntN(len(peers))].Slot()].add(Run{requests.Arrival, 1})
		}
		return
	}
	w.dealt = slices.Grow(w.dealt[:0], len(peers))[:len(peers)]
	deal(r, requests.Count, w.dealt)
	for i, n := range w.dealt {
		if n > 0 {
			w.queues[peers[i].Slot()].add(Run{requests.Arrival, n})
		}
	}
}

// deal shares out n at random. Beyond a few dozen each, one binomial draw per
// hand is cheaper than a draw per request.
func deal(r *Rand, n int, hands []int) {
	if n > 64*len(hands) {
		for i := range hands {
			hands[i] = binomial(r, n, 1/float64(len(hands)-i))
			n -= hands[i]
		}
		return
	}
	clear(hands)
	local := *r // kept in a register
	for range n {
		hands[local.IntN(len(hands))]++
	}
	*r = local
}

func binomial(r *Rand, n int, p float64) int {
	if n == 0 || p == 0 || p == 1 {
		return n * int(p)
	}
	return int(distuv.Binomial{N: float64(n), P: p, Src: r}.Rand())
}

// orphanQueue takes the requests of a peer that is going. A graceful leaver loses none.
func (w *World) orphanQueue(p Peer, graceful bool) {
	for q := &w.queues[p.Slot()]; q.length > 0; {
		r := q.takeOldest(q.length)
		if graceful || w.settings.Workload.OnFailure == "resend" {
			w.orphans[w.Type(p)].add(r)
		} else {
			w.lost.Add(r.Count)
			w.burstOf(r.Arrival).left -= r.Count
		}
	}
}

// resendOrphans leaves requests waiting while their type has no peer.
func (w *World) resendOrphans() {
	for kind := range w.orphans {
		for q := &w.orphans[kind]; q.length > 0 && len(w.Members(kind)) > 0; {
			w.scatter(w.resendRand, q.takeOldest(q.length), w.Members(kind))
		}
	}
}

// serve lets each peer finish up to its capacity, oldest first.
func (w *World) serve() {
	served, waiting := 0, 0
	batch := Run{} // consecutive requests of one age are recorded together
	for slot := range w.queues {
		q := &w.queues[slot]
		if q.length == 0 {
			continue
		}
		for room := int(w.traits[slot].capacity); room > 0 && q.length > 0; {
			r := q.takeOldest(room)
			if r.Arrival != batch.Arrival {
				w.noteServed(batch)
				batch = Run{Arrival: r.Arrival}
			}
			batch.Count += r.Count
			room -= r.Count
			served += r.Count
		}
		waiting += q.length
	}
	w.noteServed(batch)
	for kind := range w.orphans {
		waiting += w.orphans[kind].length
	}
	w.waiting = waiting
	w.served.Add(served)
	w.queued.Set(float64(waiting))
	w.throughput.AddRatio(float64(served), float64(w.capacity))
	w.compareWithOptimum(served + waiting)
}

func (w *World) checkConservation() {
	if arrived, served, lost := w.arrived.Total(), w.served.Total(), w.lost.Total(); arrived != served+w.waiting+lost {
		w.Violate("world", "%d requests arrived, but %d were served, %d are queued and %d were lost", arrived, served, w.waiting, lost)
	}
}
