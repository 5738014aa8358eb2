package clusters

import (
	"cmp"
	"math"
	"slices"

	"peerscope/tui/draw"
	"peerscope/world"
)

// A layout places peers by their links, and remembers the places, so that one
// sees peers drift together as they link up.
//
// Biomass circles its hypha. All other peers are bodies: those of a cluster
// push each other away and are held by their links, and clusters push each
// other away as whole discs. Links between types exert no force.
type layout struct {
	places map[world.Peer]place
	of     *snapshot // that at is for
	size   draw.Point
	frames int // left until it comes to rest

	at, shown []draw.Point // by node; shown is the middle of a cell
	// unit is the radius of the room that one peer gets.
	unit float64
}

// A place is kept in shares of the picture's size, which may change.
type place struct{ exact, shown draw.Point }

type body struct {
	node     int
	radius   float64
	children []int
}

type disc struct {
	bodies []body
	centre draw.Point
	radius float64
}

const (
	// filled is the share of the picture that the peers' room adds up to.
	filled = 0.4
	// pairBudget bounds the pairs of bodies compared, on average, in a round.
	pairBudget     = 3000
	settlingFrames = 12
)

// place moves the layout on by one frame, unless it has come to rest.
func (l *layout) place(s *snapshot, size draw.Point) {
	if l.of == s && l.size == size && l.frames == 0 {
		return
	}
	rounds, ease := 6, 0.45
	switch known := l.recall(s, size); {
	case known <= len(s.nodes)/3 || l.size != size || l.of.typeCount != s.typeCount || max(l.of.cycle-s.cycle, s.cycle-l.of.cycle) > 30:
		// After a jump there is no motion to show, only the result.
		rounds, ease, l.frames = 120, 1, 0
	case l.of.cycle != s.cycle || known != len(s.nodes):
		l.frames = settlingFrames
	case l.frames == 0:
		rounds, ease = 0, 0 // only the selection has changed
	default:
		l.frames--
	}
	l.of, l.size = s, size
	l.unit = min(math.Sqrt(filled*size.X*size.Y/(math.Pi*float64(len(s.nodes)))), size.Y/8)
	discs, pairs := l.discs(s), 1
	for _, d := range discs {
		pairs += len(d.bodies)*len(d.bodies)/2 + len(discs)/2
	}
	for range min(rounds, max(pairBudget*rounds/pairs, 1)) {
		for i := range discs {
			discs[i].centre = l.centre(discs[i])
		}
		l.pullLinks(s)
		for i := range discs {
			l.spread(discs[i])
		}
		l.separate(discs)
	}
	for _, d := range discs {
		for _, b := range d.bodies {
			l.orbit(b, ease)
		}
	}
	l.remember()
}

// remember picks each peer's cell. A peer keeps its cell until it is well
// outside it, so that a settled picture stands still.
func (l *layout) remember() {
	share := func(p draw.Point) draw.Point { return draw.Point{X: p.X / l.size.X, Y: p.Y / l.size.Y} }
	l.places = make(map[world.Peer]place, len(l.at))
	for i, at := range l.at {
		if math.Abs(at.X-l.shown[i].X) > 2 || math.Abs(at.Y-l.shown[i].Y) > 3 {
			l.shown[i] = at
		}
		l.shown[i] = draw.CellCentre(l.shown[i].Cell())
		l.places[l.of.nodes[i].peer] = place{share(at), share(l.shown[i])}
	}
}

// recall starts each peer where it was, or at a random place, and counts the former.
func (l *layout) recall(s *snapshot, size draw.Point) (known int) {
	l.at, l.shown = l.at[:0], l.shown[:0]
	scaled := func(p draw.Point) draw.Point { return draw.Point{X: p.X * size.X, Y: p.Y * size.Y} }
	for _, n := range s.nodes {
		p, ok := l.places[n.peer]
		if ok {
			known++
		} else {
			r := world.NewRand(int64(n.peer), "picture")
			p.exact = draw.Point{X: r.Float64(), Y: r.Float64()}
			p.shown = p.exact
		}
		l.at, l.shown = append(l.at, scaled(p.exact)), append(l.shown, scaled(p.shown))
	}
	return known
}

func (l *layout) discs(s *snapshot) []disc {
	children := make([][]int, len(s.nodes))
	for i, n := range s.nodes {
		if n.parent >= 0 {
			children[n.parent] = append(children[n.parent], i)
		}
	}
	discs := make([]disc, s.clusters)
	for i, n := range s.nodes {
		if n.parent < 0 {
			d := &discs[n.cluster]
			d.bodies = append(d.bodies, body{i, l.unit * math.Sqrt(float64(1+len(children[i]))), children[i]})
		}
	}
	for i, d := range discs {
		const packing = 1.17 // discs leave gaps between them
		for _, b := range d.bodies {
			discs[i].radius = math.Hypot(discs[i].radius, b.radius)
		}
		if len(d.bodies) > 1 {
			discs[i].radius *= packing
		}
	}
	return discs
}

// pullLinks draws linked bodies of a cluster toward each other.
func (l *layout) pullLinks(s *snapshot) {
	const pull = 0.02
	for _, k := range s.links {
		if a, b := &s.nodes[k.a], &s.nodes[k.b]; a.cluster == b.cluster && a.parent < 0 && b.parent < 0 {
			l.at[k.a], l.at[k.b] = l.at[k.a].Toward(l.at[k.b], pull), l.at[k.b].Toward(l.at[k.a], pull)
		}
	}
}

func (l *layout) centre(d disc) (centre draw.Point) {
	area := 0.0
	for _, b := range d.bodies {
		area += b.radius * b.radius
		centre = centre.Toward(l.at[b.node], b.radius*b.radius/area)
	}
	return centre
}

// spread packs a cluster's bodies around its centre.
func (l *layout) spread(d disc) {
	const cohesion = 0.15
	for i, a := range d.bodies {
		at := &l.at[a.node]
		if outside := at.Distance(d.centre) + a.radius - d.radius; outside > 0 {
			*at = at.Toward(d.centre, cohesion*outside/(outside+d.radius))
		}
		for _, b := range d.bodies[:i] {
			repel(at, &l.at[b.node], a.radius+b.radius, 0.5)
		}
	}
}

// separate moves overlapping clusters apart, the smaller further, and keeps all in the picture.
func (l *layout) separate(discs []disc) {
	centres := make([]draw.Point, len(discs))
	// Clusters keep more distance than they must, which spreads them over the picture.
	const spacing = 1.22
	for i, a := range discs {
		centres[i] = a.centre
		for j, b := range discs[:i] {
			repel(&centres[i], &centres[j], (a.radius+b.radius)*spacing, b.radius*b.radius/(a.radius*a.radius+b.radius*b.radius))
		}
	}
	for i, d := range discs {
		if len(d.bodies) > 1 {
			centres[i] = centres[i].Toward(draw.Point{X: l.size.X / 2, Y: l.size.Y / 2}, 0.01)
		}
		// Going by where the bodies are now undoes any drift from the forces within.
		to, from := l.inside(centres[i], d.radius), l.centre(d)
		for _, b := range d.bodies {
			at := l.at[b.node]
			l.at[b.node] = l.inside(draw.Point{X: at.X + to.X - from.X, Y: at.Y + to.Y - from.Y}, b.radius)
		}
	}
}

// repel moves two points apart to a distance, a taking the given share of the way.
func repel(a, b *draw.Point, distance, share float64) {
	dx, dy := a.X-b.X, a.Y-b.Y
	if dx*dx+dy*dy >= distance*distance {
		return
	}
	if dx == 0 && dy == 0 {
		dx, dy = 0.01, 0.007
	}
	const firmness = 0.7
	push := firmness * (distance/math.Sqrt(dx*dx+dy*dy) - 1)
	a.X, a.Y = a.X+dx*push*share, a.Y+dy*push*share
	b.X, b.Y = b.X-dx*push*(1-share), b.Y-dy*push*(1-share)
}

func (l *layout) inside(p draw.Point, margin float64) draw.Point {
	x, y := min(margin, l.size.X/2), min(margin, l.size.Y/2)
	return draw.Point{X: max(min(p.X, l.size.X-x), x), Y: max(min(p.Y, l.size.Y-y), y)}
}

// orbit moves a hypha's biomass toward even places around it.
func (l *layout) orbit(b body, ease float64) {
	slices.SortFunc(b.children, func(i, j int) int { return cmp.Compare(l.of.nodes[i].peer, l.of.nodes[j].peer) })
	phase := float64(l.of.nodes[b.node].peer.Slot()) * math.Phi
	for i, child := range b.children {
		target := l.at[b.node].Polar(phase+float64(i)/float64(len(b.children)), max(b.radius*0.72, 3.5))
		l.at[child] = l.inside(l.at[child].Toward(target, ease), 0.5)
	}
}
