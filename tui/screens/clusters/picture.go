package clusters

import (
	"fmt"
	"slices"

	"peerscope/myconet"
	"peerscope/tui/draw"
	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/overlay"
)

var roleGlyphs = [...]rune{myconet.Biomass: '•', myconet.Extending: '△', myconet.Branching: '◆', myconet.Immobile: '■'}

const aloneGlyph = '◦'

func glyph(r overlay.Role) rune { return roleGlyphs[min(int(r), len(roleGlyphs)-1)] }

func (s *snapshot) state(r overlay.Role) string {
	if !s.tiered {
		return "peer"
	}
	return myconet.RoleName(min(r, myconet.Immobile))
}

// picture draws the overlay.
type picture struct {
	layout layout
	// maxPeers is how many peers suit the size at which it was last drawn.
	maxPeers int
	// linksBetweenTypes shows the links between types.
	linksBetweenTypes bool
}

func (p *picture) fit(c draw.Canvas) {
	const cellsPerPeer, step = 5, 20 // viewers of like sizes share snapshots
	p.maxPeers = min(c.W*c.H/cellsPerPeer/step*step+step, mostPeers*2/3)
}

func (p *picture) draw(c draw.Canvas, s *snapshot) {
	plot := c.Plotter()
	if c.Empty() || len(s.nodes) == 0 {
		return
	}
	p.layout.place(s, draw.Point{X: plot.W, Y: plot.H})
	if p.layout.frames > 0 {
		c.Animate()
	}
	p.drawSevered(plot, s)
	p.drawLinks(plot, s)
	s.log.DrawMoving(trace.Picture{Plot: plot, Place: func(peer world.Peer) (draw.Point, bool) {
		i, pictured := s.index[peer]
		return p.layout.shown[i], pictured
	}})
	size := make([]int, s.clusters)
	for _, n := range s.nodes {
		size[n.cluster]++
	}
	// Hyphae come last, so that they win a shared cell.
	for _, hyphae := range [...]bool{false, true} {
		for i, n := range s.nodes {
			mark := glyph(n.role)
			if n.role == overlay.Leaf && size[n.cluster] == 1 {
				mark = aloneGlyph
			}
			if hyphae == (n.role != overlay.Leaf) {
				plot.Mark(p.layout.shown[i], draw.Hue(n.serviceType), mark)
			}
		}
	}
	p.drawGone(c, s)
	if s.query.zoomed {
		p.namePeers(plot, s)
	} else if s.typeCount > 1 {
		p.nameClusters(plot, s, size)
	}
}

// namePeers marks the inspected peer, and numbers as many others as there is room for.
func (p *picture) namePeers(plot draw.Plotter, s *snapshot) {
	const roomForHyphae, roomForAll = 5, 9
	shown, unit := p.layout.shown, p.layout.unit
	for i, n := range s.nodes {
		if s.inspected != nil && n.peer == s.inspected.peer {
			plot.Mark(shown[i], draw.Bold, glyph(n.role))
			label(plot, shown[i], 5, draw.Bold|draw.Reverse, " "+n.peer.String()+" ")
		}
	}
	for i, n := range s.nodes {
		switch {
		case s.inspected != nil && n.peer == s.inspected.peer:
		case n.role != overlay.Leaf && unit >= roomForHyphae:
			label(plot, shown[i], 5, draw.Hue(n.serviceType)|draw.Bold, n.peer.String())
		case unit >= roomForAll:
			label(plot, shown[i], 5, draw.Faint, n.peer.String())
		}
	}
}

// drawSevered draws the links that cross a cut.
func (p *picture) drawSevered(plot draw.Plotter, s *snapshot) {
	at := p.layout.shown
	for _, k := range s.severed {
		plot.Dotted(at[k.a], at[k.b], draw.Bad.Dim())
	}
}

func (p *picture) drawLinks(plot draw.Plotter, s *snapshot) {
	at, crowded := p.layout.shown, p.layout.unit < 2.6
	for _, k := range s.links {
		a, b := &s.nodes[k.a], &s.nodes[k.b]
		switch {
		case a.serviceType != b.serviceType && p.linksBetweenTypes:
			plot.Dotted(at[k.a], at[k.b], draw.Border)
		case a.serviceType != b.serviceType, crowded && (a.parent >= 0 || b.parent >= 0):
		default:
			plot.Line(at[k.a], at[k.b], draw.Hue(a.serviceType).Dim())
		}
	}
	for _, k := range s.links {
		if in := s.inspected; in != nil && (s.nodes[k.a].peer == in.peer || s.nodes[k.b].peer == in.peer) {
			plot.Line(at[k.a], at[k.b], draw.Plain)
		}
	}
}

// nameClusters writes the type's name by each cluster of some size, so that colour is not needed.
func (p *picture) nameClusters(plot draw.Plotter, s *snapshot, size []int) {
	const leastNamed = 4
	for first := 0; first < len(s.nodes); first += size[s.nodes[first].cluster] {
		n := s.nodes[first]
		if size[n.cluster] < leastNamed {
			continue
		}
		centre, top := draw.Point{}, plot.H
		for i, at := range p.layout.shown[first:][:size[n.cluster]] {
			centre, top = centre.Toward(at, 1/float64(i+1)), min(top, at.Y)
		}
		style := draw.Hue(n.serviceType) | draw.Bold
		if size[n.cluster] > s.types[n.serviceType].Peers/2 {
			style |= draw.Reverse
		}
		label(plot, centre, centre.Y-top+4, style, " "+world.TypeName(n.serviceType)+" ")
	}
}

// label writes text at the first free place on a circle around a point.
func label(plot draw.Plotter, around draw.Point, distance float64, style draw.Style, text string) {
	for _, turn := range [...]float64{0.875, 0.125, 0, 0.75, 0.25, 0.625, 0.375, 0.5} {
		if plot.Label(around.Polar(turn, distance), style, text) {
			return
		}
	}
}

func drawLegend(c draw.Canvas, s *snapshot) {
	symbols := []draw.Symbol{{Glyph: "•", Meaning: "linked to its type"}}
	if s.tiered {
		symbols = nil
		for role := myconet.Immobile + 1; role > 0; role-- {
			symbols = append(symbols, draw.Symbol{Glyph: string(glyph(role - 1)), Meaning: s.state(role - 1)})
		}
	}
	symbols = append(symbols, draw.Symbol{Glyph: string(aloneGlyph), Meaning: "alone"})
	if len(s.gone) > 0 {
		symbols = slices.Insert(symbols, 0, draw.Symbol{Glyph: "✕", Style: draw.Bad, Meaning: "gone"})
	}
	if len(s.severed) > 0 {
		symbols = slices.Insert(symbols, 0, draw.Symbol{Glyph: "⋯", Style: draw.Bad, Meaning: "cut"})
	}
	c.Legend(symbols...)
}

// scope says which peers the picture holds.
func (s *snapshot) scope() string {
	first, last := world.TypeName(s.firstType), world.TypeName(s.firstType+s.typeCount-1)
	switch {
	case s.typeCount == 0:
		return ""
	case s.partial && s.typeCount == 1:
		return fmt.Sprintf("%d of %s's %s", len(s.nodes), first, draw.Count(s.types[s.firstType].Peers))
	case s.partial:
		return fmt.Sprintf("%d of types %s to %s", len(s.nodes), first, last)
	case s.typeCount == len(s.types):
		return "all " + draw.Plural(s.alive, "peer")
	case s.typeCount == 1:
		return "type " + first
	}
	return fmt.Sprintf("types %s to %s of %s", first, last, draw.Count(len(s.types)))
}
