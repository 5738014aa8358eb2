package servers

import (
	"fmt"
	"math"
	"slices"

	"peerscope/chord"
	"peerscope/tui/draw"
	"peerscope/vservers"
	"peerscope/world"
)

// A ring is drawn only for a table with at most so many peers and servers.
const mostDrawnPeers, mostDrawnServers = 10, 160

type host struct {
	peer        world.Peer
	utilization float64
	servers     []vservers.Range
}

func hosts(w *world.World, b *vservers.Balancer) []host {
	if len(w.Live()) > mostDrawnPeers {
		return nil
	}
	var all []host
	servers := 0
	for _, p := range w.Live() {
		h := host{p, b.Utilization(p), b.Ranges(p)}
		all, servers = append(all, h), servers+len(h.servers)
	}
	if servers > mostDrawnServers {
		return nil
	}
	slices.SortFunc(all, func(a, b host) int { return a.peer.Slot() - b.peer.Slot() })
	return all
}

func hue(p world.Peer) draw.Style { return draw.Hue(p.Slot()) }

func middle(r vservers.Range) float64 {
	return r.From.Turn() + chord.ID(r.From.Distance(r.To)).Turn()/2
}

// drawRing has the servers as arcs, and their hosts inside. A server on its way travels between two hosts.
func (s *snapshot) drawRing(c draw.Canvas) {
	ring := c.FocusedPane("Ring of servers", "arcs, by host").Ring(2)
	inner, p := ring.Scaled(0.55), ring.Plotter
	place := func(peer world.Peer) draw.Point {
		return inner.At(float64(slices.IndexFunc(s.hosts, func(h host) bool { return h.peer == peer })) / float64(len(s.hosts)))
	}
	for _, h := range s.hosts {
		for _, server := range h.servers {
			ring.Arc(server.From.Turn(), server.To.Turn(), hue(h.peer))
			if server.Leaving {
				ring.Scaled(1-1.5/ring.Radius).Arc(server.From.Turn(), server.To.Turn(), hue(h.peer))
				p.Dotted(ring.At(middle(server)), place(h.peer), hue(h.peer))
				ring.Label(middle(server), hue(h.peer)|draw.Bold|draw.Reverse, h.peer.String())
			}
		}
	}
	for _, h := range s.hosts {
		p.Label(place(h.peer), hue(h.peer)|draw.Bold, h.peer.String())
		for _, server := range h.servers {
			ring.Mark(server.To.Turn(), hue(h.peer), '•')
			ring.Label(middle(server), hue(h.peer), h.peer.String())
		}
	}
	for _, t := range s.transfers {
		if !math.IsNaN(t.sender + t.receiver) {
			from, to := place(t.From), place(t.To)
			p.Line(from, to, draw.Warn)
			p.Mark(from.Toward(to, 0.15+0.7*t.progress), draw.Warn|draw.Bold, '◆')
		}
	}
}

// drawHosts stacks each peer's servers against the upper threshold.
func (s *snapshot) drawHosts(c draw.Canvas) {
	top := 1.5 * s.upper
	for _, h := range s.hosts {
		top = max(top, h.utilization)
	}
	c = c.Pane("Peers", "┃ overloaded beyond").Table(draw.Table{
		Columns: []draw.Column{{}, {Title: "used", Right: true}, {Width: 5}, {Title: "its servers", Grow: true}}, Gap: 1, Rows: len(s.hosts),
		Row: func(i int) []draw.Cell {
			h, state := s.hosts[i], draw.Cell{Text: "ok", Style: draw.Muted}
			if h.utilization > s.upper {
				state = draw.Cell{Text: "over", Style: draw.Bad | draw.Bold}
			} else if h.utilization < s.lower {
				state = draw.Cell{Text: "under", Style: draw.Info}
			}
			return []draw.Cell{{Text: h.peer.String(), Style: hue(h.peer) | draw.Bold}, {Text: draw.Percent(h.utilization)}, state, {Paint: func(c draw.Canvas) {
				h.drawStack(c, top)
				c.Set(min(int(s.upper/top*float64(c.W)+0.5), c.W-1), 0, draw.Plain, '┃')
			}}}
		},
	}).Below(1)
	for _, t := range s.transfers {
		pen := c.At(0, 0).Put(draw.Warn, "◆ ").Put(draw.Plain, fmt.Sprintf("%v to %v, %s left ", t.From, t.To, seconds(t.secondsLeft)))
		pen.Rest().Meter(draw.Warn, t.progress)
		c = c.Below(1)
	}
	if len(s.decisions) > 0 {
		d := s.decisions[0]
		c.Wrap(draw.Muted, fmt.Sprintf("Cycle %d: %s", d.Cycle, explain(d, d.Edge.Survival(d.Seconds))))
	}
}

func (h host) drawStack(c draw.Canvas, top float64) {
	parts := []draw.Part{}
	for i, server := range h.servers {
		part := draw.Part{Size: server.Share, Style: hue(h.peer), Glyph: []rune("■□")[i%2]}
		if server.Leaving {
			part.Style, part.Glyph = draw.Warn, '◆'
		}
		parts = append(parts, part)
	}
	c.Stack(append(parts, draw.Part{Size: top - h.utilization, Glyph: ' '})...)
}
