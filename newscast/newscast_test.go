package newscast

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

const size = 20

// caches observes Newscast alone.
type caches struct {
	*node.Layer[gossiper, message, env]
	w *world.World
}

func init() {
	world.Register(world.Define("caches", "", struct{}{}, func(w *world.World, _ *struct{}) (world.Protocol, error) {
		layer := node.Add[gossiper, message](w.Network(), &env{period: 1}, w.Traffic("topology_msgs", ""))
		layer.Reserve(Words(size))
		return &caches{layer, w}, nil
	}), world.Define("reader", "", struct{}{}, func(w *world.World, _ *struct{}) (world.Protocol, error) {
		traffic := w.Traffic("topology_msgs", "")
		return node.Add[reader, int](w.Network(), &tally{Add(w.Network(), traffic, size), make([]float64, w.Slots())}, traffic), nil
	}))
}

func (c *caches) of(p node.Peer) []Entry { return c.At(p).Entries(c.Words(p)) }

func (c *caches) Check() {
	for p := range c.All {
		for i, e := range c.of(p) {
			if e.Peer() == p || e.Peer() == node.None || mentions(c.of(p)[:i], e.Peer()) || c.w.Alive(e.Peer()) && e.Type() != c.w.Type(e.Peer()) {
				c.w.Violate("caches", "entry %d of %v is %v, of type %d", i, p, e.Peer(), e.Type())
			}
		}
	}
}

func (c *caches) components() int {
	g := simple.NewUndirectedGraph()
	for p := range c.All {
		g.AddNode(simple.Node(p))
	}
	for p := range c.All {
		for _, e := range c.of(p) {
			if c.w.Alive(e.Peer()) {
				g.SetEdge(simple.Edge{F: simple.Node(p), T: simple.Node(e.Peer())})
			}
		}
	}
	return len(topo.ConnectedComponents(g))
}

func setUp(t *testing.T, settings string) *world.Scenario {
	return worldtest.Scenario(t, strings.Fields("protocols=caches workload.arrivals=none peers=200 "+settings)...)
}

func start(t *testing.T, settings string) *caches {
	c, _ := world.Find[*caches](worldtest.New(t, setUp(t, settings)))
	worldtest.Step(t, c.w, 30)
	return c
}

var networks = []string{"network.delay=0", "network.delay=0.1", "network.delay=1 network.jitter=1 network.loss=0.1 network.duplicates=0.1"}

func TestConforms(t *testing.T) {
	for _, network := range networks {
		worldtest.Conforms(t, setUp(t, "peers=60 churn.rate=0.1 "+network))
	}
}

// The run is longer than an entry's clock, which wraps.
func TestCachesAreFullAndFresh(t *testing.T) {
	for _, network := range networks {
		c := start(t, network)
		for range 300 {
			worldtest.Step(t, c.w, 1)
			for p := range c.All {
				entries := c.of(p)
				// A peer forgets one that does not answer, until its next exchange.
				if least := size - int(50*c.w.Config().Network.Loss); len(entries) < least {
					t.Fatalf("%s: %v has %d entries in cycle %d", network, p, len(entries), c.w.Cycle())
				}
				for _, e := range entries {
					if age := e.age(c.w.Network().Now()); age > 30*node.Cycle {
						t.Fatalf("%s: an entry is %.0f cycles old", network, age.InCycles())
					}
				}
			}
		}
	}
}

// reader counts how often each peer is in the caches, as a protocol above them finds them.
type reader struct{}

type tally struct {
	sampler  Sampler
	mentions []float64
}

func (*reader) Start(*node.Context[int, tally])                    {}
func (*reader) Receive(*node.Context[int, tally], node.Peer, *int) {}

func (*reader) Turn(c *node.Context[int, tally]) {
	for _, e := range c.Env.sampler.Entries(&c.Host) {
		c.Env.mentions[e.Peer().Slot()]++
	}
}

// The first peers take their turns in the order of their slots, which must favour none.
// Distance is left out, since news of a central peer does travel faster.
func TestCachesAreFair(t *testing.T) {
	const cycles = 600
	for _, network := range networks {
		w := worldtest.Run(t, setUp(t, fmt.Sprint("protocols=reader network.spread=0 cycles=", cycles, " ", network)))
		layer, _ := world.Find[*node.Layer[reader, int, tally]](w)
		shares := layer.Env().mentions
		floats.Scale(1/stat.Mean(shares, nil), shares)
		early := stat.Mean(shares[:len(shares)/2], nil)
		if least, most := slices.Min(shares), slices.Max(shares); least < 0.8 || most > 1.2 || math.Abs(early-1) > 0.02 {
			t.Errorf("%s: peers have %.2f to %.2f of their share, and those with early turns %.2f", network, least, most, early)
		}
	}
}

func TestCachesHeal(t *testing.T) {
	for _, network := range networks {
		for _, e := range []world.Event{
			{Do: "partition", Fraction: 0.5}, {Do: "partition", Fraction: 0.15}, {Do: "isolate", Fraction: 1}, {Do: "isolate", Fraction: 0.1},
			{Do: "mute", Fraction: 0.3}, {Do: "deafen", Fraction: 0.3}, {Do: "kill", Fraction: 0.9},
		} {
			c := start(t, "peers=150 "+network)
			worldtest.Do(t, c.w, e)
			for range 300 {
				_ = c.w.Network().RunCycle(t.Context()) // without the costly check
			}
			worldtest.Do(t, c.w, world.Event{Do: "heal"})
			worldtest.Step(t, c.w, 40)
			if n := c.components(); n != 1 {
				t.Errorf("%s: %d components after %v", network, n, e)
			}
		}
	}
}

func TestTheDeadAreForgotten(t *testing.T) {
	for _, network := range networks {
		c := start(t, network)
		worldtest.Do(t, c.w, world.Event{Do: "replace", Fraction: 0.5})
		worldtest.Step(t, c.w, 30)
		for p := range c.All {
			if slices.ContainsFunc(c.of(p), func(e Entry) bool { return !c.w.Alive(e.Peer()) }) {
				t.Fatalf("%s: %v still lists a dead peer", network, p)
			}
		}
	}
}

func TestMergeKeepsTheFreshestEntryOfEachPeer(t *testing.T) {
	var m merger
	rapid.Check(t, func(t *rapid.T) {
		now := node.Time(rapid.IntRange(0, 600).Draw(t, "cycle")) * node.Cycle
		// Names collide in the merger's table.
		peer := rapid.Custom(func(t *rapid.T) node.Peer {
			return node.NextPeer(rapid.IntRange(0, 20).Draw(t, "low")+seenSize*rapid.IntRange(0, 3).Draw(t, "high"), node.None)
		})
		entry := rapid.Custom(func(t *rapid.T) Entry {
			return stamp(now-node.Time(rapid.Uint8().Draw(t, "age"))*node.Cycle) | Entry(peer.Draw(t, "peer"))
		})
		freshFirst := func(a, b Entry) int { return cmp.Or(cmp.Compare(a.age(now), b.age(now)), cmp.Compare(b, a)) }
		cache := rapid.SliceOfNDistinct(entry, 0, MaxSize, Entry.Peer)
		a, b, p, q, wanted := cache.Draw(t, "a"), cache.Draw(t, "b"), peer.Draw(t, "p"), peer.Draw(t, "q"), rapid.IntRange(1, MaxSize-1).Draw(t, "wanted")
		slices.SortFunc(a, freshFirst)
		slices.SortFunc(b, freshFirst)
		var want []Entry
		for _, e := range slices.SortedFunc(slices.Values(slices.Concat(a, b)), freshFirst) {
			if len(want) < wanted && e.Peer() != p && e.Peer() != q && !mentions(want, e.Peer()) {
				want = append(want, e)
			}
		}
		if got := m.merge(a, b, wanted, p, q, now)[1:]; !slices.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}
