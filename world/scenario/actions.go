package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/world/node"
)

// Action is a kind of event.
type Action struct {
	Name, Help string
	// Check, if there is one, refuses an event that lacks what it needs.
	Check func(s *Scenario, e Event) error
}

// Actions lists the world's own kinds of event. A protocol's are in its Protocol.
func Actions() []Action { return slices.Clone(worldActions) }

var worldActions = []Action{
	{"kill", "Crash `fraction` of the peers, or one `peer`.", needsPeers},
	{"leave", "Let `fraction` of the peers, or one `peer`, leave gracefully.", needsPeers},
	{"replace", "Crash `fraction` of the peers, or one `peer`, and add as many newcomers.", needsPeers},
	{"join", "Add newcomers: `fraction` of the starting population.", needsFraction},
	{"recover", "Restart one `peer` that crashed or left, or `fraction` of those that did. It keeps its number, type and capacity, and remembers nothing.", needsPeers},
	{"attack", "Crash `fraction` of the superpeers, the best linked first. Without superpeers, all peers are targets.", needsFraction},
	{"partition", "Cut `fraction` of the peers, or one `peer`, off from the rest.", needsPeers},
	{"isolate", "Cut `fraction` of the peers, or one `peer`, off from everyone.", needsPeers},
	{"mute", "A one-way partition: what `fraction` of the peers, or one `peer`, send does not reach the rest.", needsPeers},
	{"deafen", "A one-way partition: what the rest send does not reach `fraction` of the peers, or one `peer`.", needsPeers},
	{"pause", "Stop the nodes of `fraction` of the peers, or of one `peer`, for the time `value`. Their messages and timers wait, and their clocks go on.", needsDuration},
	{"slow", "A delay spike: messages to and from `fraction` of the peers, or one `peer`, take the time `value` longer than any node expects.", needsDuration},
	{"drift", "Make the clocks of `fraction` of the peers, or of one `peer`, run fast by the share `value`, or slow if it is below 0.", checkDrift},
	{"ambush", "Crash `fraction` of the peers, or one `peer`, in the middle of an exchange: as a message reaches them, of the kind `key` if there is one, after `value` such messages have passed.", checkAmbush},
	{"drop", "Lose the next message that reaches `peer`. Narrow it down by `from`, by `key` (its kind, or `kind: detail`) and by `value` (its `sent_ms`), as `trace` prints them.", needsMessage},
	{"hold", "Let such a message arrive one cycle later.", needsMessage},
	{"heal", "End every partition, isolation, delay spike, drift and ambush.", needsNothing},
	{"set", "Change the live setting `key` to `value`.", checkSet},
	{"say", "Show `text` as a caption.", checkSay},
	{"expect", "Check the metric `key` against `min` and `max` at the end of cycle `at`. A miss is a violation.", checkExpect},
	{"expect-recovery", "Demand that every protocol, or the one named by `key`, has recovered by the end of cycle `at` or of one of the next `value` cycles. With `min`, it must be so in that many of them in a row. A miss is a violation.", checkExpectRecovery},
}

// Cuts holds the events that cut the network.
var Cuts = map[string]node.Cut{"partition": node.Partition, "isolate": node.Isolate, "mute": node.Mute, "deafen": node.Deafen}

// MaxDrift is the most that a clock can gain or lose in a cycle.
const MaxDrift = 0.9

// nodeFaults are the events that only nodes notice. A heal ends them.
var nodeFaults = []string{"slow", "drift", "ambush"}

// findAction also returns the protocol that owns the action, or "" for the
// world. An event of a protocol that does not run is valid and does nothing,
// so that one list of events can hit different protocols.
func findAction(name string) (action Action, protocol string, err error) {
	named := func(a Action) bool { return a.Name == name }
	if i := slices.IndexFunc(worldActions, named); i >= 0 {
		return worldActions[i], "", nil
	}
	known := Actions()
	for _, p := range registry {
		if i := slices.IndexFunc(p.Actions, named); i >= 0 {
			return p.Actions[i], p.Name, nil
		}
		known = append(known, p.Actions...)
	}
	var names []string
	for _, a := range known {
		names = append(names, a.Name)
	}
	return Action{}, "", fmt.Errorf("do: %w", tomlfile.Unknown("action", name, names))
}

func needsFraction(_ *Scenario, e Event) error {
	if e.Fraction == 0 || e.Peer != nil {
		return fmt.Errorf("%s needs a fraction above 0, and no peer", e.Do)
	}
	return takesNoValue(e)
}

func needsPeers(_ *Scenario, e Event) error { return cmp.Or(aimsAtPeers(e), takesNoValue(e)) }

func aimsAtPeers(e Event) error {
	if (e.Fraction == 0) == (e.Peer == nil) {
		return fmt.Errorf("%s needs either a fraction above 0 or a peer", e.Do)
	}
	return nil
}

func needsNothing(_ *Scenario, e Event) error { return cmp.Or(takesNoPeers(e), takesNoValue(e)) }

func checkSet(_ *Scenario, e Event) error {
	if e.Key == "" || e.Value == nil {
		return fmt.Errorf("%s needs a key and a value", e.Do)
	}
	return takesNoPeers(e)
}

func checkSay(s *Scenario, e Event) error {
	if strings.TrimSpace(e.Text) == "" {
		return errors.New("say needs a text")
	}
	return needsNothing(s, e)
}

func checkExpect(_ *Scenario, e Event) error {
	switch {
	case e.Key == "" || e.Value != nil || e.Min == nil && e.Max == nil:
		return errors.New("expect needs a metric as its key, and a min, a max or both in place of a value")
	case e.Min != nil && e.Max != nil && *e.Min > *e.Max:
		return fmt.Errorf("no value can meet a min of %g and a max of %g", *e.Min, *e.Max)
	}
	return takesNoPeers(e)
}

func checkExpectRecovery(_ *Scenario, e Event) error {
	if e.Key != "" && !slices.Contains(protocolNames(), e.Key) {
		return fmt.Errorf("key: %w", tomlfile.Unknown("protocol", e.Key, protocolNames()))
	}
	if !isCount(e.Amount()) {
		return fmt.Errorf("the value of %s must be a whole number of cycles, not %s", e.Do, tomlfile.Show(e.Value))
	}
	if e.Max != nil {
		return fmt.Errorf("%s takes no max; expect does", e.Do)
	}
	if e.Min != nil && (!isCount(*e.Min) || *e.Min < 1 || *e.Min > e.Amount()+1) {
		return fmt.Errorf("the min of %s must be a whole number of cycles from 1 to its value + 1, not %g", e.Do, *e.Min)
	}
	return takesNoPeers(e)
}

func takesNoPeers(e Event) error {
	if e.Fraction != 0 || e.Peer != nil {
		return fmt.Errorf("%s acts on all peers, so it takes no fraction or peer", e.Do)
	}
	return nil
}

func takesNoValue(e Event) error {
	if e.Key != "" || e.Value != nil {
		return fmt.Errorf("%s takes no key or value", e.Do)
	}
	return nil
}

func needsMessage(_ *Scenario, e Event) error {
	switch {
	case e.Peer == nil || e.Fraction != 0:
		return fmt.Errorf("%s needs the peer that the message is sent to, and no fraction", e.Do)
	case e.From != nil && *e.From == *e.Peer:
		return fmt.Errorf("no message goes from peer %d to itself", *e.Peer)
	case !(e.Amount() >= 0):
		return fmt.Errorf("the value of %s must be the message's sent_ms, not %s", e.Do, tomlfile.Show(e.Value))
	}
	return nil
}

func needsDuration(s *Scenario, e Event) error {
	most := float64(MaxCycles)
	if e.Do == "slow" {
		most = MaxDelay
	}
	if length := e.Length(&s.Config); !(length > 0 && length <= most) || e.Key != "" {
		return fmt.Errorf(`%s needs no key, and as its value up to %.0f cycles or a time such as "500ms", not %s`, e.Do, most, tomlfile.Show(e.Value))
	}
	return aimsAtPeers(e)
}

func checkDrift(_ *Scenario, e Event) error {
	if !(math.Abs(e.Amount()) <= MaxDrift) || e.Value == nil || e.Key != "" {
		return fmt.Errorf("drift needs no key, and a value from -%g to %[1]g, not %s", MaxDrift, tomlfile.Show(e.Value))
	}
	return aimsAtPeers(e)
}

func checkAmbush(_ *Scenario, e Event) error {
	if !isCount(e.Amount()) {
		return fmt.Errorf("the value of ambush must be a whole number of messages, not %s", tomlfile.Show(e.Value))
	}
	return aimsAtPeers(e)
}

func isCount(x float64) bool { return x >= 0 && x <= MaxCycles && x == math.Trunc(x) }
