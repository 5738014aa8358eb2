package clusters

import (
	"peerscope/tui/draw"
	"peerscope/world"
)

// A routing table or a cache has so many links that all of them would draw a blot.
const (
	mostOneWayLinks = 8
	thinnedLinks    = 2
)

// connectOneWay adds each node's links to other nodes or, if those are many, a few of them. The inspected peer keeps all.
func (g gatherer) connectOneWay(inspected world.Peer) {
	var ends []int
	for i, n := range g.s.nodes {
		ends = ends[:0]
		for _, l := range g.w.Overlay().Links(n.peer) {
			if j, pictured := g.s.index[l.Peer]; pictured {
				ends = append(ends, j)
			}
		}
		kept := len(ends)
		if kept > mostOneWayLinks && n.peer != inspected {
			kept, g.s.thinned = thinnedLinks, true
		}
		for k := range kept {
			g.s.links = append(g.s.links, link{i, ends[(2*k+1)*len(ends)/(2*kept)]})
		}
	}
}

// drawMeasures charts the graph, where there are no queues for clusters to share.
func drawMeasures(c draw.Canvas, s *snapshot) {
	const chartHeight = 8
	charts := [][2]string{{"Path length", "path_length"}, {"Links a peer", "degree"}, {"Clustering", "clustering"}, {"Components", "components"}}
	charts = charts[:max(1, min(c.H/chartHeight, len(charts)))]
	for i, named := range charts {
		chart := s.past.Chart(draw.Series{Values: s.past.Series(named[1]), Fill: true})
		chart.Fine = true
		c.Tile(i, 1, len(charts)).Pane(named[0], draw.Number(s.past.Latest(named[1]))).Chart(chart)
	}
}
