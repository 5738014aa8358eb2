package geometry

import "slices"

// The methods here are for drawing a small network.

// Links returns the nodes that a node links to.
func (n *Network) Links(node int) []int {
	var links []int
	for _, neighbour := range n.neighbours(int32(node)) {
		links = append(links, int(neighbour))
	}
	return links
}

// Level returns a node's level in a butterfly, from 0 at the top. In other geometries it is 0.
func (n *Network) Level(node int) int {
	if b, ok := n.geometry.(*butterfly); ok {
		return int(b.nodes[node].level)
	}
	return 0
}

// Route returns the nodes that a message visits, the first included, while some have failed.
// It ends short of its destination if it gets stuck.
func (n *Network) Route(from, to int, failed ...int) []int {
	r := route{Network: n, dead: make([]bool, n.Nodes), at: int32(from), to: int32(to)}
	for node := range r.dead {
		r.dead[node] = slices.Contains(failed, node)
	}
	path := []int{from}
	for r.at != r.to && r.hop() {
		path = append(path, int(r.at))
	}
	return path
}
