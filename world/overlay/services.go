package overlay

import "peerscope/world/node"

// These are what protocols commonly offer each other, through world.Use. A node
// passes its Host to each call, and is served by its own peer's part of the layer.

// Sampler is a peer sampling service, such as Newscast. Any protocol that keeps
// links serves as one too, by naming a random neighbour.
type Sampler interface {
	// Sample returns a random peer, which may have died, or None while the host knows nobody.
	Sample(h *node.Host) node.Peer
}

// Router finds the peer that owns a key, as Chord does.
type Router interface {
	// Lookup starts a search by messages, and calls Found once when it ends.
	// Keys should be spread evenly over all 64 bits, as hashes are.
	Lookup(h *node.Host, key uint64, done node.Callback)
}

// Found is how a Router ends a lookup. The owner is None if it has failed.
func Found(h *node.Host, done node.Callback, owner node.Peer) { done.Return(h, uint64(owner)) }

// Owner returns the result of a lookup, while its callback's message is being received.
func Owner(h *node.Host) node.Peer { return node.Peer(h.Payload()[0]) }
