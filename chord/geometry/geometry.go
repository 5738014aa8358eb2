// Package geometry compares the six routing geometries of Gummadi et al.
// (SIGCOMM 2003) on static networks: build the tables, fail some nodes, repair
// nothing, and route between the survivors.
package geometry

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// geometry is all that tells one design from another.
type geometry interface {
	// link fills in one node's routing table.
	link(t table)
	// next returns the live neighbour to forward to, or stuck.
	next(r *route) int32
}

// Shape names a geometry and the freedom it leaves to choose by proximity.
type Shape struct {
	Name     string
	Example  string // a well-known design of this shape
	PNS, PRS bool   // whether it can choose among neighbours, and among routes
	build    func(*Network) geometry
}

// Shapes lists the geometries in the order of the paper's table.
var Shapes = []Shape{
	{"tree", "Tapestry", true, false, func(*Network) geometry { return tree{} }},
	{"hypercube", "CAN", false, true, newHypercube},
	{"ring", "Chord", true, true, func(*Network) geometry { return ring{} }},
	{"butterfly", "Viceroy", false, false, newButterfly},
	{"xor", "Kademlia", true, true, func(*Network) geometry { return xor{} }},
	{"hybrid", "Pastry", true, true, func(*Network) geometry { return hybrid{} }},
}

// Rules selects how routing tables are built.
type Rules string

const (
	// Textbook gives each geometry only the links that define it.
	Textbook Rules = "textbook"
	// Fitted adds a successor and a predecessor (on the ring, a second successor
	// and randomised fingers). It is a reconstruction, fitted to second-hand
	// figures of the paper, and may differ from the authors' rules.
	Fitted Rules = "fitted"
)

// Limits on a network's size.
const (
	MinNodes      = 4
	MaxNodes      = 1 << 20
	MaxSequential = 64
)

// Options describes a network to build.
type Options struct {
	Shape      string
	Nodes      int
	Rules      Rules
	Sequential int  // successors that every node also links to
	PNS        bool // proximity neighbour selection: prefer nearby table entries
	PRS        bool // proximity route selection: prefer nearby next hops
	Even       bool // space the identifiers and deal the levels evenly, as a small picture needs
	Seed       int64
}

// Allows reports whether the geometry leaves room for the given proximity methods.
func (s Shape) Allows(pns, prs bool) bool { return (s.PNS || !pns) && (s.PRS || !prs) }

func shapeNamed(name string) (Shape, error) {
	var names []string
	for _, shape := range Shapes {
		if strings.EqualFold(shape.Name, name) {
			return shape, nil
		}
		names = append(names, shape.Name)
	}
	return Shape{}, fmt.Errorf("unknown geometry %q: choose from %s", name, strings.Join(names, ", "))
}

// Validate says why the network cannot be built, if it cannot.
func (o Options) Validate() error {
	shape, err := shapeNamed(o.Shape)
	switch {
	case err != nil:
		return err
	case !slices.Contains([]Rules{Textbook, Fitted}, o.Rules):
		return fmt.Errorf("unknown rules %q: choose %s or %s", o.Rules, Textbook, Fitted)
	case o.Nodes < MinNodes || o.Nodes > MaxNodes:
		return fmt.Errorf("nodes must be from %d to %d, not %d", MinNodes, MaxNodes, o.Nodes)
	case o.Sequential < 0 || o.Sequential > MaxSequential:
		return fmt.Errorf("sequential neighbours must be from 0 to %d, not %d", MaxSequential, o.Sequential)
	case shape.Name == "hypercube" && bits.OnesCount(uint(o.Nodes)) != 1:
		return fmt.Errorf("a hypercube's nodes must be a power of two, not %d", o.Nodes)
	case o.PNS && !shape.PNS:
		return fmt.Errorf("the %s has no choice of neighbours, so no PNS", shape.Name)
	case o.PRS && !shape.PRS:
		return fmt.Errorf("the %s has no choice of routes, so no PRS", shape.Name)
	}
	return nil
}
