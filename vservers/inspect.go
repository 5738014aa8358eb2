package vservers

import (
	"slices"

	"peerscope/chord"
	"peerscope/world"
)

// The methods here are for observers, between cycles.

// Utilization is a live peer's load over its capacity.
func (b *Balancer) Utilization(p world.Peer) float64 { return b.utilization(b.host(p)) }

// Thresholds returns the utilizations below which a peer is underloaded and above
// which it is overloaded. If they follow the load, peers' own differ a little from these.
func (b *Balancer) Thresholds() (lower, upper float64) {
	informed := &host{mean: float32(b.w.Requests().Load())}
	return b.lower(informed), b.upper(informed)
}

// Settings returns the settings in force.
func (b *Balancer) Settings() Settings { return *b.settings }

// Scheme returns the scheme in force.
func (b *Balancer) Scheme() Scheme { return *schemeNamed(b.settings.Scheme) }

// Schemes lists the schemes.
func Schemes() []Scheme { return slices.Clone(schemes) }

// A Range is a virtual server: the identifiers after From, up to To.
type Range struct {
	From, To chord.ID
	// Share is what it adds to its host's utilization.
	Share float64
	// Leaving is true while its host is handing it over.
	Leaving bool
}

// Ranges returns a live peer's virtual servers.
func (b *Balancer) Ranges(p world.Peer) []Range {
	var ranges []Range
	for _, i := range b.serversOf(p) {
		s, t := b.server(i), b.transferFrom(p)
		share := b.Utilization(p) * float64(s.load) / float64(max(b.host(p).load, 1))
		ranges = append(ranges, Range{b.circle.from(i), s.id, share, t != nil && t.server == s.id})
	}
	return ranges
}
