package vservers

import "peerscope/chord"

// arrivalRate is the objects per cycle that keep the table at its size.
func (b *Balancer) arrivalRate() float64 {
	return b.settings.Objects * float64(len(b.w.Live())) / b.settings.Lifetime
}

// placeFirstObjects starts the table in its steady state, a Poisson scatter, before
// the servers have hosts. It goes sector by sector, which keeps its work in the cache.
func (b *Balancer) placeFirstObjects() {
	r, expected := b.objectRand, b.settings.Objects*float64(len(b.w.Live()))
	b.objects = newObjectSet(expected, r.Uint64())
	sectors, shift := len(b.objects.counts), b.objects.shift
	for sector := 0; sector < sectors && !b.w.Interrupted(); sector++ {
		for range r.Poisson(expected / float64(sectors)) {
			o := b.objects.add(chord.ID(sector)<<shift | chord.ID(r.Uint64())>>(64-shift))
			b.server(b.circle.successor(o.id)).load += o.weight
		}
	}
}

// turnOverObjects lets a cycle's objects expire and arrive. Lifetimes are
// exponential, so every object is as likely to expire as any other.
func (b *Balancer) turnOverObjects() {
	if len(b.w.Live()) == 0 {
		return
	}
	r, batch := b.objectRand, make([]object, 0, batchSize)
	changed := func(o object) {
		batch = append(batch, o)
		if len(batch) == batchSize {
			b.tellOwners(batch)
			batch = batch[:0]
		}
	}
	for range r.Poisson(float64(len(b.objects.places)) / b.settings.Lifetime) {
		gone, found := b.objects.removeAtRandom(r)
		if found {
			changed(gone)
		}
	}
	for range r.Poisson(b.arrivalRate()) {
		changed(b.objects.add(chord.ID(r.Uint64())))
	}
	b.tellOwners(batch)
}

// batchSize is how many keys are looked up together.
const batchSize = 32

// tellOwners goes through a batch of objects once for each table that it reads, so that the cache misses overlap.
func (b *Balancer) tellOwners(batch []object) {
	var ids [batchSize]chord.ID
	var owners [batchSize]int32
	for k, o := range batch {
		ids[k] = o.id
	}
	b.circle.prefetch(ids[:len(batch)])
	for k, o := range batch {
		owners[k] = b.circle.successor(o.id)
	}
	for k, o := range batch {
		s := b.server(owners[k])
		s.load += o.weight
		b.addLoad(s.host, o.weight)
	}
}
