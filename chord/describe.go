package chord

import "fmt"

// What is here words a message for a trace. narrate.go words it for the Messages screen.

var kindNames = [...][2]string{
	find: {"find", "find reply"}, forward: {"forward", "answer"}, stabilize: {"stabilize", "stabilize reply"},
	ping: {"ping", "ping reply"}, put: {"put", "put reply"}, notify: {"notify"}, introduce: {"introduce"},
	tipOff: {"tip off"}, welcome: {"welcome"}, offer: {"offer keys"}, handBack: {"hand back keys"},
	release: {"release keys"}, bequeath: {"bequeath keys"}, goodbye: {"goodbye"},
	startLookup: {"start lookup"}, startJoin: {"start join"},
}

// Describe names the message's kind, its two nodes and what it says.
func (m *message) Describe(payload []uint64) (kind, detail string) {
	to := m.name(m.to)
	if m.role == asContact {
		to = "a contact"
	}
	detail = m.name(m.from) + " to " + to
	if content := m.content(payload); content != "" {
		detail += ": " + content
	}
	if m.attempt > 0 && m.phase == request {
		detail += fmt.Sprintf(" (attempt %d)", m.attempt+1)
	}
	return kindNames[m.kind][m.phase%2], detail
}

func (m *message) content(payload []uint64) string {
	switch m.kind {
	case find, forward:
		return m.lookupContent(payload)
	case stabilize, ping:
		if m.phase == reply {
			return "predecessor " + m.name(m.other.id()) + m.names(", successors", payload)
		}
	case put:
		return "key " + m.name(m.key)
	case introduce, goodbye:
		return m.names("successors", payload)
	case tipOff:
		return "probe from " + m.name(m.other.id())
	case offer, handBack, release, bequeath:
		return fmt.Sprint("keys: ", len(payload)-int(m.note))
	}
	return ""
}

func (m *message) lookupContent(payload []uint64) string {
	key := m.name(m.key)
	switch {
	case m.role == isOwner:
		return "I own " + key
	case m.role == noWay:
		return "I know no way to " + key
	case m.phase == reply && m.role == asOwner:
		return m.name(m.other.id()) + " should own " + key
	case m.phase == reply:
		return m.name(m.other.id()) + " is closer to " + key
	case m.role == asOwner:
		return "do you own " + key + m.names(", without", payload) + "?"
	}
	return "who owns " + key + m.names(", without", payload) + "?"
}

func (m *message) name(id ID) string { return m.width.name(id) }

func (m *message) names(title string, list []uint64) string {
	if len(list) == 0 {
		return ""
	}
	for _, r := range refsIn(list) {
		title += " " + m.name(r.id())
	}
	return title
}
