package tickets

import (
	"fmt"
	"math"

	"peerscope/tickets"
	"peerscope/tui/draw"
	"peerscope/tui/trace"
	"peerscope/world"
)

// picture is the ring of tickets, with the peers that have none inside it.
type picture struct {
	draw.Ring
	*snapshot
	owned map[world.Peer]int
}

func (p picture) turn(ticket int) float64 { return float64(ticket) / float64(len(p.tickets)) }

func (p picture) place(peer world.Peer) (draw.Point, bool) {
	if ticket, owns := p.owned[peer]; owns {
		return p.At(p.turn(ticket)), true
	}
	// The golden ratio keeps neighbouring numbers apart, and a peer in its place.
	return p.Scaled(0.45).At(float64(peer.Slot()) * math.Phi), true
}

// drawRing pictures an arc for each range, and either lines from a member to its witnesses or the messages under way.
func (s *snapshot) drawRing(c draw.Canvas) {
	c = c.Pane("Ring", fmt.Sprintf("k = %d, lease %s", s.config.K, draw.Plural(int(s.config.Lease), "cycle")))
	p := picture{c.Ring(5), s, map[world.Peer]int{}}
	for i, t := range s.tickets {
		if t.Own {
			p.owned[t.Coordinator] = i
		}
	}
	var inside []world.Peer
	if s.log.Within {
		for _, m := range s.log.Moving() {
			if trace.Eventful(m) || m == s.log.Step() {
				inside = append(inside, m.From, m.To)
			}
		}
	} else {
		inside = p.drawWitnesses()
	}
	for i, t := range s.tickets {
		if t.State == tickets.Free {
			t.State = tickets.Owned
		}
		p.Arc(p.turn(i), p.turn(i+1), styleOf(t).Dim())
	}
	if s.log.Within {
		s.log.DrawMoving(trace.Picture{Plot: p.Plotter, Centre: &p.Centre, Place: p.place})
	}
	p.drawOwners()
	for _, peer := range inside {
		if _, owns := p.owned[peer]; !owns {
			at, _ := p.place(peer)
			p.Plotter.Mark(at, draw.Muted, '○')
			p.Plotter.Label(draw.Point{X: at.X, Y: at.Y + 4}, draw.Muted, peer.String())
		}
	}
}

func (p picture) drawWitnesses() (peers []world.Peer) {
	member, _ := p.place(p.member.peer)
	for _, w := range p.member.witnesses {
		at, _ := p.place(w.peer)
		peers = append(peers, w.peer)
		switch {
		case w.peer == p.member.peer:
		case w.cut || w.dead:
			p.Plotter.Dotted(member, at, draw.Bad)
		default:
			p.Plotter.Curve(member, member.Toward(at, 0.5).Toward(p.Centre, 0.4), at, w.look().style.Dim())
		}
	}
	return peers
}

func (p picture) drawOwners() {
	for i, t := range p.tickets {
		switch fault := p.faults[t.Coordinator]; {
		case p.disputed[i] != nil:
			p.Mark(p.turn(i), draw.Bad|draw.Bold, '!')
		case t.Own && fault != 0:
			p.Mark(p.turn(i), draw.Bad|draw.Bold, [...]rune{crashed: '✕', cutOff: '/'}[fault])
		case t.Own || len(p.tickets) <= 64:
			p.Mark(p.turn(i), styleOf(t), looks[t.State].mark)
		}
	}
	named := map[world.Peer]bool{}
	label := func(peer world.Peer, style draw.Style) {
		i, owns := p.owned[peer]
		for _, scale := range [...]float64{1, 1.12, 0.6} {
			if owns && !named[peer] {
				named[peer] = p.Scaled(scale).Label(p.turn(i), styleOf(p.tickets[i])|style, peer.String())
			}
		}
	}
	label(p.member.peer, draw.Bold|draw.Reverse)
	if step := p.log.Step(); step != nil {
		label(step.From, draw.Bold)
		label(step.To, draw.Bold)
	}
	for _, t := range p.tickets {
		if t.Own && len(p.tickets) <= 32 {
			label(t.Coordinator, draw.Plain)
		}
	}
}
