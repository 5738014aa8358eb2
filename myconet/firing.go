package myconet

import "peerscope/world"

// Rule names something that a peer did.
type Rule uint8

// The rules.
const (
	Attach Rule = iota + 1
	Sprout
	Promote
	Demote
	Absorb
	Anchor
	Explore
	Recruit
	Yield
	Matchmake
	Grow
	Pair
	PassOn
	Pull
	Push
	LinkSame
	LinkOther
	Wander
	DropLink
	LoseLink
	Meet
)

var ruleWords = [...]struct{ name, about string }{
	Attach:    {"attach", "joined an extending hypha of its type"},
	Sprout:    {"sprout", "found no hypha of its type and became one"},
	Promote:   {"promote", "rose to a higher state"},
	Demote:    {"demote", "fell to a lower state"},
	Absorb:    {"absorb", "took over a smaller hypha and its links"},
	Anchor:    {"anchor", "tied itself to one stable hypha"},
	Explore:   {"explore", "tried a random hypha, looking for its type"},
	Recruit:   {"recruit", "took a neighbour's large child"},
	Yield:     {"yield", "gave its place to a larger child"},
	Matchmake: {"matchmake", "introduced two hyphae of another type"},
	Grow:      {"grow", "made its largest child an extending hypha"},
	Pair:      {"pair", "linked its extending neighbours"},
	PassOn:    {"pass on", "gave an extending neighbour to a branching one"},
	Pull:      {"pull", "took biomass from a lesser hypha"},
	Push:      {"push", "gave away biomass beyond B_S"},
	LinkSame:  {"link C_S", "linked to its own type two hops away"},
	LinkOther: {"link C_O", "linked to a hypha from gossip"},
	Wander:    {"wander", "added a random link, to avoid a local optimum"},
	DropLink:  {"drop", "closed a link beyond C_S or C_O"},
	LoseLink:  {"lose link", "a neighbour fell silent"},
	Meet:      {"meet", "saw its type in gossip and linked up"},
}

func (r Rule) String() string { return ruleWords[r].name }

// About says in a few words what the peer did.
func (r Rule) About() string { return ruleWords[r].about }

// Firing is a rule and the cycle in which it fired.
type Firing struct {
	Cycle int
	Rule  Rule
}

// firings holds a peer's last rules, newest first, each under the low bits of its cycle.
type firings [4]uint32

const ruleBits = 5

func (p *peer) record(c *context, rule Rule) {
	f := &p.recent
	*f = firings{uint32(c.Now().Cycle())<<ruleBits | uint32(rule), f[0], f[1], f[2]}
}

// Recent returns the rules that a live peer last fired, newest first.
func (o *Overlay) Recent(p world.Peer) []Firing {
	var recent []Firing
	for _, f := range o.nodes.At(p).recent {
		if f != 0 {
			// Only the cycle's low bits are kept, and a fast clock may be one cycle ahead.
			age := (o.w.Cycle()-int(f>>ruleBits)+1)%(1<<(32-ruleBits)) - 1
			recent = append(recent, Firing{o.w.Cycle() - age, Rule(f % (1 << ruleBits))})
		}
	}
	return recent
}
