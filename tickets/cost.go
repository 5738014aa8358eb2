package tickets

import (
	"peerscope/newscast"
	"peerscope/world/scenario"
)

// Cost estimates what the rings and their application need.
func (s *Settings) Cost(c *scenario.Config) scenario.Cost {
	const messageBytes, recordBytes, processBytes = 48, 128, 4000
	peers, tickets, witnesses := float64(c.Peers), float64(s.Clusters*s.Size), float64(2*s.K+1)
	seekers := s.seekers(c)
	owners := min(tickets, peers, max(seekers, witnesses*float64(s.Clusters)))
	// While a ring fills, about a tenth of its owners are announced in a cycle.
	announcements := min(owners/10*peers/float64(s.Clusters), owners*announceCopies)
	return newscast.CostEvery(c, name, s.cacheSize(), gossipPeriod).
		Plus(scenario.Cost{Bytes: 56, Nanoseconds: 10}.Times(peers)).
		Plus(scenario.Cost{Bytes: processBytes, Nanoseconds: 300}.Times(seekers + owners)).
		Plus(scenario.Cost{Bytes: 8 * TimelineCycles, Nanoseconds: 50}.Times(tickets)).
		Plus(c.Messages(name, owners*(2*witnesses+1), messageBytes+recordBytes)).
		Plus(c.Messages(name, announcements, messageBytes)).
		Plus(s.applicationCost(c, seekers, owners))
}

func (s *Settings) applicationCost(c *scenario.Config, seekers, owners float64) scenario.Cost {
	const headerBytes = 32
	stateBytes := float64(220 + 8*newscast.Words(s.cacheSize()))
	peers, clusters, roundTrip := float64(c.Peers), float64(s.Clusters), wholeCycles(c.RoundTrip(name))
	switch s.Application {
	case Gossip:
		g := &s.Gossip
		news := min(seekers/clusters*s.Rate, float64(g.Fanout*g.Buffer)) // for one peer in a cycle
		seen := news * float64(g.memory(roundTrip))
		buffer := min(seen, float64(g.Buffer))
		each := scenario.Cost{Bytes: stateBytes + 24*seen, Nanoseconds: 40 * float64(g.Fanout) * buffer}
		return each.Times(peers).
			Plus(c.Messages(name, 2*float64(g.Fanout)*peers, headerBytes+16*int(buffer))).
			Plus(c.Messages(name, 2*peers, headerBytes+12*s.cacheSize()))
	case Causal:
		clock, events := float64(16*s.Size), owners/clusters*s.Rate
		// Senders keep what they deliver, and under loss any peer may hold events until the deadline.
		kept := events * (seekers*float64(s.Causal.life(roundTrip)) + peers*min(1, 10*c.Network.Loss)*float64(min(s.Causal.Deadline, 3*roundTrip)))
		return scenario.Cost{Bytes: peers*(stateBytes+2*clock) + kept*(clock+64), Nanoseconds: peers * events * (100 + clock/2)}.
			Plus(c.Messages(name, events*peers, headerBytes+2*int(clock)))
	}
	return scenario.Cost{}
}
