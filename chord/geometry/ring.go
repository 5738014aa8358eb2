package geometry

import "peerscope/chord"

// ring may take any hop that gains ground clockwise without overshooting.
type ring struct{}

// link adds a finger for each arc from 2^i to 2^(i+1) ahead.
func (ring) link(t table) {
	t.add(t.ahead(1))
	if t.Rules == Fitted {
		t.add(t.ahead(2))
	}
	gap := t.id().Distance(t.ids[t.ahead(1)])
	for span := uint64(1) << 63; span > gap/2; span >>= 1 {
		start := t.id() + chord.ID(span)
		switch {
		case t.PNS:
			first, end := int(t.successor(start)), int(t.successor(start+chord.ID(span)))
			t.addOneOf(first, max(1, (end-first+t.Nodes)%t.Nodes))
		case t.Rules == Fitted:
			t.add(t.successor(start + chord.ID(t.rand.Uint64()%span)))
		default:
			t.add(t.successor(start))
		}
	}
}

func (ring) next(r *route) int32 {
	return r.choose(chord.ID.Distance, r.halfLogHops(chord.ID.Distance))
}
