package vservers

import (
	"fmt"
	"strings"

	"peerscope/world/node"
)

// sentences has one for each kind of message and timer. FROM and TO stand for its ends, OTHER for
// the peer in its report, USED for its utilization, SERVER for its key, LOAD for its load and WHY for its purpose.
var sentences = [...]struct {
	text   string
	weight node.Weight
}{
	probe:      {"FROM asks TO how loaded it is, in order WHY.", node.Routine},
	reply:      {"FROM tells TO that it is at USED of its capacity.", node.Routine},
	suggestion: {"FROM tells TO that OTHER, at USED of its capacity, could take a server.", node.Routine},
	filing:     {"FROM tells the directory at TO that it is at USED of its capacity, and lists its servers.", node.Routine},
	request:    {"FROM is at USED of its capacity, and asks the directory at TO for a receiver.", node.Notable},
	emergency:  {"FROM is at USED of its capacity, and asks the directory at TO for relief at once.", node.Notable},
	command:    {"The directory at FROM orders TO to send the server SERVER, with LOAD, to OTHER.", node.Notable},
	claim:      {"FROM is at only USED of its capacity, and asks TO for some of its load.", node.Notable},
	offer:      {"FROM offers TO the server SERVER, with LOAD, in order WHY.", node.Notable},
	accept:     {"FROM accepts the server SERVER from TO.", node.Notable},
	refuse:     {"FROM refuses the server SERVER, which stays with TO.", node.Notable},
	data:       {"FROM has sent TO LOAD of the server SERVER so far.", node.Routine},
	handOver:   {"FROM has sent all LOAD of the server SERVER, and hands it over to TO.", node.Notable},
	ack:        {"FROM confirms what TO has sent of the server SERVER.", node.Routine},
	average:    {"FROM sends TO its estimate of the mean load, so that the two can meet halfway.", node.Background},
	averaged:   {"FROM has met TO halfway, and tells it how to change its estimate.", node.Background},

	alarm:     {"TO notices that its load has jumped.", node.Minor},
	joined:    {"TO has joined, and starts to look for ranges to take over.", node.Minor},
	claimOver: {"TO stops waiting for an answer to its claim.", node.Minor},
	found:     {"A lookup by TO has found OTHER, the owner of SERVER.", node.Minor},
	roundOver: {"TO stops waiting for replies to its probes.", node.Minor},
	matchDue:  {"The directory at TO ends its period, and plans what transfers it can.", node.Minor},
	streamed:  {"TO has streamed another stretch of its server, and asks whether it has arrived.", node.Minor},
	noAnswer:  {"TO has had no answer from the receiver of its server.", node.Minor},
}

// Narrate implements node.Narrator.
func (m *message) Narrate(n node.Narration[env]) (string, node.Weight) {
	s := sentences[m.kind]
	words := strings.NewReplacer(
		"FROM", n.From.String(), "TO", n.To.String(), "OTHER", m.report.peer.String(), "WHY", m.purpose.String(),
		"USED", fmt.Sprintf("%.0f%%", 100*n.Env.utilization(&m.report.host)), "SERVER", short(m.key), "LOAD", objects(m.load),
	)
	return words.Replace(s.text), s.weight
}

// Inspect implements node.Inspector. The peer's servers and their load are the table's, and not the node's.
func (p *peer) Inspect(*env, []uint64, bool) []node.Field {
	var sending, receiving string
	if o := &p.out; o.stage != resting {
		stage := [...]string{offering: "offered", streaming: "streaming", confirming: "awaiting an ack"}[o.stage]
		sending = fmt.Sprintf("%s to %v, %s", short(o.server), o.to, stage)
	}
	if p.in != (incoming{}) {
		receiving = fmt.Sprintf("%s from %v", short(p.in.server), p.in.from)
	}
	var probing []string
	for _, r := range [...]*round{p.search, p.upkeep} {
		if r != nil {
			probing = append(probing, r.purpose.String())
		}
	}
	fields := []node.Field{{Name: "sending", Value: sending}, {Name: "expecting", Value: receiving}, {Name: "probing", Value: strings.Join(probing, ", ")}}
	if len(p.orders) > 0 {
		fields = append(fields, node.Field{Name: "orders", Value: fmt.Sprint(len(p.orders))})
	}
	if p.directory != nil {
		fields = append(fields, node.Field{Name: "reports filed", Value: fmt.Sprint(len(p.directory.entries))})
	}
	return fields
}
