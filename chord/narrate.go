package chord

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peerscope/world/node"
)

// Inspect implements node.Inspector.
func (p *peer) Inspect(e *env, row []uint64, ownNames bool) []node.Field {
	name, fields := namer{e, ownNames}, make([]node.Field, 0, 4+e.levels)
	for i := range int(p.nodes) {
		n, prefix := p.member(i, e, row, nil), ""
		if p.nodes > 1 {
			prefix = name.id(n.id) + "'s "
		}
		add := func(label, value string) { fields = append(fields, node.Field{Name: prefix + label, Value: value}) }
		pointer := func(label string, to ref) {
			if to == n.self {
				add(label, "")
			} else {
				add(label, name.node(to))
			}
		}
		pointer("successor", n.successor)
		pointer("predecessor", n.predecessor)
		add("keys", strings.TrimSuffix(keyList(name, n.held), " keys"))
		add("backups", name.nodes(n.successors()[min(1, n.listLength):]))
		for level, finger := range slices.Backward(n.fingers()) {
			if power := int(e.width) - 1 - level; e.width <= narrowWidth {
				pointer("finger +"+strconv.Itoa(1<<power), finger)
			} else {
				pointer("finger +2^"+strconv.Itoa(power), finger)
			}
		}
	}
	return fields
}

// Narrate implements node.Narrator.
func (m *message) Narrate(n node.Narration[env]) (sentence string, weight node.Weight) {
	name := namer{n.Env, n.OwnNames}
	from, to, origin := name.node(refTo(m.from, n.From)), name.node(refTo(m.to, n.To)), n.From
	receiver, _ := n.Node(n.To).(*peer)
	switch {
	case m.phase == expired:
		return m.narrateSilence(to, name.node(refTo(m.from, m.awaited))), node.Notable
	case m.kind == startLookup || m.kind == startJoin:
		return "", node.Routine
	case m.phase == reply:
		origin = n.To
	case m.role == asContact && m.kind == find && name.byID: // it knows the contact by its peer alone
		to = "its contact"
		if receiver != nil && receiver.nodes > 0 {
			to = name.node(receiver.first.self)
		}
	}
	asker, _ := n.Node(origin).(*peer)
	joining := m.purpose == probeRing && asker != nil && asker.first.joinTries > 0
	if m.kind == find || m.kind == forward {
		sentence, weight = m.narrateLookup(name, from, to), node.Minor
	} else {
		sentence, weight = m.narrateUpkeep(name, from, to, n.Payload)
	}
	if joining && m.kind == find {
		sentence, weight = m.narrateJoin(name, from, to), node.Notable
	}
	if m.attempt > 0 && m.phase == request {
		sentence = fmt.Sprintf("Try %d of %d: %s", m.attempt+1, attempts, sentence)
	}
	return sentence, weight
}

func (m *message) narrateJoin(name namer, from, to string) string {
	switch {
	case m.role == isOwner:
		return fmt.Sprintf("%s tells %s: your place is just before me.", from, to)
	case m.role == noWay:
		return fmt.Sprintf("%s cannot tell %s where it belongs.", from, to)
	case m.phase == reply && m.role == asOwner:
		return fmt.Sprintf("%s tells %s: your successor should be %s.", from, to, name.node(m.other))
	case m.phase == reply:
		return fmt.Sprintf("%s tells %s: ask %s, which is closer to your place.", from, to, name.node(m.other))
	case m.role == asOwner:
		return fmt.Sprintf("The newcomer %s asks %s: are you my successor?", from, to)
	}
	return fmt.Sprintf("The newcomer %s asks %s where on the ring it belongs.", from, to)
}

func (m *message) narrateSilence(self, silent string) string {
	if m.kind == forward {
		return self + " has had no answer to its lookup, and tries it hop by hop."
	}
	return fmt.Sprintf("After %d tries with no answer, %s takes %s for dead.", attempts, self, silent)
}

func (m *message) narrateLookup(name namer, from, to string) string {
	sought, why := "k"+name.id(m.key), ""
	switch m.purpose {
	case probeRing:
		why = "To check the ring, "
	case fixFinger:
		why = "To mend a finger, "
	}
	switch {
	case m.role == isOwner:
		return fmt.Sprintf("%s tells %s: I own %s.", from, to, sought)
	case m.role == noWay:
		return fmt.Sprintf("%s tells %s that it knows no way to %s.", from, to, sought)
	case m.phase == reply && m.role == asOwner:
		return fmt.Sprintf("%s tells %s that %s should own %s.", from, to, name.node(m.other), sought)
	case m.phase == reply:
		return fmt.Sprintf("%s tells %s that %s is closer to %s.", from, to, name.node(m.other), sought)
	case m.kind == forward:
		return fmt.Sprintf("%s forwards %s's lookup of %s to %s.", from, name.node(m.other), sought, to)
	case m.role == asOwner:
		return fmt.Sprintf("%s%s asks whether %s owns %s.", why, from, to, sought)
	}
	return fmt.Sprintf("%s%s asks %s who owns %s.", why, from, to, sought)
}

func (m *message) narrateUpkeep(name namer, from, to string, payload []uint64) (sentence string, weight node.Weight) {
	say := func(format string, args ...any) string {
		return fmt.Sprintf(format, append([]any{from, to}, args...)...)
	}
	switch m.kind {
	case stabilize, ping:
		switch m.purpose {
		case upkeep:
			weight = node.Routine
		case fixFinger:
			weight = node.Minor
		}
		return m.narrateCheck(name, say), weight
	case put:
		if m.phase == reply {
			return say("%s tells %s that it has stored k%s.", name.id(m.key)), node.Minor
		}
		return say("%s asks %s to store k%s.", name.id(m.key)), node.Minor
	case notify:
		return say("%s notifies %s: I may be your predecessor."), node.Notable
	case introduce:
		return say("%s introduces itself to %s: I may be your successor."), node.Notable
	case tipOff:
		return say("%s warns %s that nobody points at it any more."), node.Notable
	case welcome:
		return say("%s has taken %s as its predecessor, and asks to compare keys."), node.Notable
	case offer:
		return say("%s offers %s the copies that it should keep: %s.", cmp.Or(keyList(name, payload[m.note:]), "none")), node.Notable
	case handBack:
		return say("%[1]s hands %[3]s over to %[2]s, which comes before it.", keyList(name, payload)), node.Notable
	case release:
		return say("%s tells %s that it now has %s, so spare copies can go.", keyList(name, payload)), node.Notable
	case bequeath:
		return say("%s is leaving, and gives %s its keys: %s.", cmp.Or(keyList(name, payload), "none")), node.Notable
	case goodbye:
		return say("%s is leaving, and tells %s who comes next: %s.", name.nodes(refsIn(payload))), node.Notable
	}
	return "", node.Notable
}

func (m *message) narrateCheck(name namer, say func(string, ...any) string) string {
	switch {
	case m.phase == reply && m.other.id() == m.from:
		return say("%s answers %s: I know no predecessor.")
	case m.phase == reply && m.other.id() == m.to:
		return say("%s answers %s: you are my predecessor.")
	case m.phase == reply:
		return say("%s answers %s: my predecessor is %s.", name.node(m.other))
	case m.purpose == fixFinger:
		return say("%s checks its finger %s.")
	case m.purpose == replacePredecessor:
		return say("%s checks that its predecessor %s lives, as %s claims that place.", name.node(refTo(m.key, node.Peer(m.note))))
	case m.kind == ping:
		return say("%s checks that %s lives.")
	case m.purpose == tryCloser:
		return say("%s has heard of a closer successor, %s, and first checks that it answers.")
	case m.purpose == probeRing:
		return say("%s has found its place before %s, and asks for its neighbours.")
	}
	return say("%s asks its successor %s for its predecessor and its list.")
}
