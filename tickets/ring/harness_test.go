package ring

import (
	"slices"

	"peerscope/world"
)

// conditions is what the network and the machines do wrong.
type conditions struct {
	loss, duplicate float64
	jitter          int     // usual extra delay
	straggle        float64 // chance of a delay of up to 40 rounds
}

type process struct {
	Node
	rate, offset float64
	dead         bool
	pausedUntil  int
	side         int
	deaf, mute   bool
	askAt        int
	wants        bool
	inbox        []Message
}

// A rig runs nodes on a network of its own, which unlike the world's also cuts single links.
type rig struct {
	env        Env
	rand       *world.Rand
	conditions conditions
	peers      []*process // by address; 0 is unused
	live       []*process
	cuts       map[[2]Peer]bool
	flight     [64][]Message
	round      int
	monitor    Monitor
	checker    Checker
	conflict   *Conflict
	events     [Abandoned + 1]int
	sent       int
	onNote     func(*process, Note)
}

func newRig(seed int64, c Config, peers int) *rig {
	b := &rig{env: Env{Config: c}, rand: world.NewRand(seed, "bench"), peers: []*process{nil}, cuts: map[[2]Peer]bool{}}
	b.monitor.Reset(c.Tickets)
	for range peers {
		b.spawn()
	}
	founder := b.live[0]
	founder.wants = true
	b.Inspect(&b.env, founder.Self).Found(&b.env)
	b.flush(founder)
	return b
}

func (b *rig) spawn() *process {
	// Clocks at the very limits are the dangerous ones.
	p := &process{rate: 1 + b.env.Drift*float64(b.rand.IntN(3)-1), offset: 1000 * b.rand.Float64()}
	p.Self = Peer(len(b.peers))
	b.peers, b.live = append(b.peers, p), append(b.live, p)
	return p
}

func (b *rig) crash(p *process) {
	p.dead = true
	b.live = slices.DeleteFunc(b.live, func(q *process) bool { return q == p })
}

func (b *rig) anyone() *process { return b.live[b.rand.IntN(len(b.live))] }

func (b *rig) Inspect(e *Env, address Peer) *Node {
	p := b.peers[address]
	if p.dead {
		return nil
	}
	e.Now = p.offset + p.rate*float64(b.round)
	return &p.Node
}

func (b *rig) step() {
	b.round++
	due := &b.flight[b.round%len(b.flight)]
	for i := range *due {
		m := &(*due)[i]
		if p := b.peers[m.To]; p.pausedUntil > b.round {
			p.inbox = append(p.inbox, *m)
		} else if b.Inspect(&b.env, m.To) != nil {
			p.Receive(&b.env, m)
			b.flush(p)
		}
	}
	*due = (*due)[:0]
	for _, p := range b.live {
		if p.pausedUntil <= b.round {
			b.turn(p)
		}
	}
	b.checker.Begin(b.env.Tickets)
	for _, p := range b.live {
		if c := b.checker.Add(&b.env, b.Inspect(&b.env, p.Self)); c != nil && b.conflict == nil {
			b.conflict = c
		}
	}
}

func (b *rig) turn(p *process) {
	contact := b.anyone()
	b.Inspect(&b.env, p.Self)
	for i := range p.inbox {
		p.Receive(&b.env, &p.inbox[i])
		b.flush(p)
	}
	p.inbox = p.inbox[:0]
	if !p.wants {
		p.Leave()
	} else if b.round >= p.askAt && contact.Role == Member {
		p.Seek(&b.env, contact.Self, 0)
		p.askAt = b.round + 4
	}
	p.Tick(&b.env)
	p.Recruit(&b.env, func() Peer { return b.anyone().Self })
	b.flush(p)
}

func (b *rig) flush(p *process) {
	for i := range b.env.Out {
		b.send(p, &b.env.Out[i])
	}
	for _, note := range b.env.Notes {
		b.events[note.Event]++
		if note.Event <= Proposed {
			b.monitor.Add(p.Snapshot())
		}
		if note.Event == Granted {
			b.announce(p)
		}
		if b.onNote != nil {
			b.onNote(p, note)
		}
	}
	b.env.Out, b.env.Notes = b.env.Out[:0], b.env.Notes[:0]
}

func (b *rig) announce(from *process) {
	for _, to := range b.live {
		if to != from && b.passes(from, to) {
			to.Learn(&from.Record)
		}
	}
}

func (b *rig) passes(from, to *process) bool {
	return from.side == to.side && !from.mute && !to.deaf && !b.rand.Chance(b.conditions.loss) &&
		(len(b.cuts) == 0 || !b.cuts[[2]Peer{from.Self, to.Self}])
}

func (b *rig) send(from *process, m *Message) {
	if m.To == Everyone {
		for _, to := range b.live {
			addressed := *m
			addressed.To = to.Self
			b.send(from, &addressed)
		}
		return
	}
	b.sent++
	if !b.passes(from, b.peers[m.To]) {
		return
	}
	for again := true; again; again = b.rand.Chance(b.conditions.duplicate) {
		delay := 1 + b.rand.IntN(b.conditions.jitter+1)
		if b.rand.Chance(b.conditions.straggle) {
			delay += b.rand.IntN(40)
		}
		due := &b.flight[(b.round+delay)%len(b.flight)]
		*due = append(*due, *m)
	}
}

func (b *rig) run(rounds int) {
	for range rounds {
		b.step()
	}
}

// until runs up to limit rounds and reports whether done came true.
func (b *rig) until(limit int, done func() bool) bool {
	for ; limit > 0 && !done(); limit-- {
		b.step()
	}
	return done()
}

func (b *rig) heal() {
	clear(b.cuts)
	for _, p := range b.live {
		p.side, p.deaf, p.mute = 0, false, false
	}
}

func (b *rig) ranges() []Range {
	b.monitor.Refresh(&b.env, b)
	return b.monitor.Ranges
}

func (b *rig) owner(r Range) *process { return b.peers[r.Record.Member.Peer] }

// held counts the tickets in the ranges of leased members, by the nodes' own word.
func (b *rig) held() int {
	tickets := 0
	for _, p := range b.live {
		if b.Inspect(&b.env, p.Self).Holds(&b.env) {
			tickets += p.Record.Size(b.env.Tickets)
		}
	}
	return tickets
}

func (b *rig) whole() bool { return b.held() == b.env.Tickets }

var usual = Config{Tickets: 16, K: 2, Lease: 6, BeatEvery: 1, Drift: 0.05}

// settled returns a calm ring of so many members.
func settled(seed int64, c Config, members int) *rig {
	b := newRig(seed, c, members)
	for _, p := range b.live {
		p.wants = true
	}
	b.until(2000, func() bool { return b.events[Granted] == members })
	b.run(30)
	return b
}
