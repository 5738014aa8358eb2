package clusters

import (
	"slices"

	"peerscope/tui/draw"
	"peerscope/world"
)

// A gonePeer is dead, though some nodes still hold links to it.
type gonePeer struct {
	// own and foreign are those nodes: of its type, and of others.
	own, foreign []int
}

// findGone lists the dead peers of the page's types, each once.
func (g gatherer) findGone() {
	places := map[world.Peer]int{}
	for i, n := range g.s.nodes {
		for _, l := range g.w.Overlay().Links(n.peer) {
			serviceType := int(l.Type)
			if g.w.Alive(l.Peer) || serviceType < g.s.firstType || serviceType >= g.s.firstType+g.s.typeCount {
				continue
			}
			if _, seen := places[l.Peer]; !seen {
				places[l.Peer] = len(g.s.gone)
				g.s.gone = append(g.s.gone, gonePeer{})
			}
			gone := &g.s.gone[places[l.Peer]]
			if serviceType == n.serviceType {
				gone.own = append(gone.own, i)
			} else {
				gone.foreign = append(gone.foreign, i)
			}
		}
	}
}

// drawGone puts a cross for each, amid the nodes that still trust it. It follows the nodes, so that none hides a cross.
func (p *picture) drawGone(c draw.Canvas, s *snapshot) {
	for _, gone := range s.gone {
		holders := gone.own
		if len(holders) == 0 {
			holders = gone.foreign
		}
		var centre draw.Point
		for i, holder := range holders {
			centre = centre.Toward(p.layout.shown[holder], 1/float64(i+1))
		}
		x, y := centre.Cell()
		if i := slices.IndexFunc(nearby[:], func(d [2]int) bool { return c.Blank(x+d[0], y+d[1]) }); i >= 0 {
			c.Set(x+nearby[i][0], y+nearby[i][1], draw.Bad, '✕')
		}
	}
}

// nearby leads to the cells around one, nearest first.
var nearby = [...][2]int{{0, 0}, {1, 0}, {-1, 0}, {2, 0}, {-2, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}}
