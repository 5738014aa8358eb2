package chord

import "peerscope/world"

// A Departure is a node that has gone, which a screen still shows and names for a while.
type Departure struct {
	ID       ID
	Peer     world.Peer
	Cycle    int // the last that it lived through
	Graceful bool
}

// departures holds the latest, and overwrites the oldest.
type departures struct {
	latest [64]Departure
	count  int
}

func (d *departures) add(gone Departure) {
	d.latest[d.count%len(d.latest)] = gone
	d.count++
}

// Departures returns the latest few, newest first.
func (r *Ring) Departures() []Departure {
	d := &r.departures
	all := make([]Departure, min(d.count, len(d.latest)))
	for i := range all {
		all[i] = d.latest[(d.count-1-i)%len(d.latest)]
	}
	return all
}
