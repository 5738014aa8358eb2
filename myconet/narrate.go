package myconet

import (
	"fmt"
	"slices"

	"peerscope/newscast"
	"peerscope/world/node"
)

// Inspect implements node.Inspector.
func (p *peer) Inspect(_ *env, words []uint64, _ bool) []node.Field {
	linked := func(name string, wanted class) node.Field {
		var peers []node.Peer
		for i := range p.links {
			if wanted.has(p.links[i].class) {
				peers = append(peers, p.links[i].Peer)
			}
		}
		slices.Sort(peers)
		return node.Field{Name: name, Value: node.Names(peers)}
	}
	return []node.Field{
		{Name: "state", Value: RoleName(p.card.Role())},
		linked("own hyphae", sameHypha), linked("biomass", child), linked("other hyphae", otherHypha),
		linked("asking", 1<<asking), linked("handing over", 1<<leaving|1<<closing), p.cache.Field(words),
	}
}

// Narrate implements node.Narrator.
func (m *message) Narrate(n node.Narration[env]) (string, node.Weight) {
	say := func(weight node.Weight, format string, args ...any) (string, node.Weight) {
		return fmt.Sprintf(format, append([]any{n.From, n.To}, args...)...), weight
	}
	switch m.kind {
	case gossip, gossipReply:
		return newscast.Narrate(m.kind == gossipReply, n.From, n.To, n.Payload)
	case hello:
		return say(node.Routine, "%v greets %v: I am here, %s, with capacity %d.", RoleName(m.card.Role()), m.card.Capacity)
	case ping:
		return say(node.Notable, "%v has not heard from %v lately, and asks whether it is there.")
	case link:
		return say(node.Notable, "%v asks %v for a link.")
	case accept:
		return say(node.Routine, "%v accepts the link to %v.")
	case bye:
		return say(node.Notable, "%v closes its link to %v, or refuses one.")
	case move:
		return say(node.Notable, "%v sends %v away: link to %v, then leave me.", m.other)
	case introduce:
		return say(node.Notable, "%v tells %v to link to %v as well.", m.other)
	case absorb:
		return say(node.Notable, "%v absorbs %v: give me your links, and become my biomass.")
	case pull:
		return say(node.Notable, "%v has room, and asks %v for some of its biomass.")
	case promote:
		return say(node.Notable, "%v promotes its child %v to an extending hypha.")
	case yield:
		return say(node.Notable, "%v gives its place to its larger child %v.")
	case survey:
		return say(node.Routine, "%v asks %v what links it has.")
	case surveyReply:
		return say(node.Routine, "%v tells %v of its links; its biomass numbers %d.", m.n)
	case whoIsYours:
		return say(node.Routine, "%v has met its own type in gossip, and asks %v for its hypha.")
	case mineIs:
		return say(node.Routine, "%v tells %v that its hypha is %v.", m.other)
	case suggest:
		return say(node.Routine, "%v suggests that %v link to %v, which may be in another cluster.", m.other)
	case offer:
		return say(node.Routine, "%v offers %v a link, in case their clusters are apart.")
	case probeDue:
		return fmt.Sprintf("%v stops waiting for a silent peer.", n.To), node.Notable
	case surveyDue, attachDue:
		return fmt.Sprintf("%v stops waiting for answers, and acts on what it knows.", n.To), node.Notable
	}
	return "", node.Notable
}
