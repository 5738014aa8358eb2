package vservers

import (
	"math"

	"peerscope/world/node"
	"peerscope/world/scenario"
)

type context = node.Context[message, env]

// unlimited is room for any load.
var unlimited = math.Inf(1)

// env is what the nodes have in common.
type env struct {
	settings *Settings
	scheme   *Scheme `clone:"share"`
	dht      dht
	observer observer

	directories int
	grades      scenario.Grades
	perCapacity float64 // the weight that fills one unit of capacity
	arrivals    float64 // objects per cycle on the whole circle

	// Scratch space, for one rule at a time.
	held, pool []holding `clone:"drop"`
	words      []uint64  `clone:"drop"`
}

// level is the load at which a peer has a given utilization.
func (e *env) level(h *host, utilization float64) float64 {
	return utilization * float64(h.capacity) * e.perCapacity
}

// excess is the load above the upper threshold. It is positive for an overloaded peer (section III-A).
func (e *env) excess(h *host) float64 { return float64(h.load) - e.level(h, e.upper(h)) }

// room is the load that a peer can take without becoming overloaded.
func (e *env) room(h *host) float64 { return -e.excess(h) }

// deficit is the load missing to the lower threshold. It is positive for an underloaded peer.
func (e *env) deficit(h *host) float64 { return e.level(h, e.lower(h)) - float64(h.load) }

func (e *env) utilization(h *host) float64 { return float64(h.load) / e.level(h, 1) }

// carries is the load that a transfer moves in some cycles.
func (e *env) carries(cycles float64) float64 { return cycles * e.settings.Bandwidth * meanWeight }

// streamTime is the inverse of carries, up to the length of the longest run.
func (e *env) streamTime(load int64) node.Time {
	return node.Cycles(min(float64(load)/e.carries(1), 1e9))
}

func seconds(c *context, t node.Time) float64 { return c.Millis(t) / 1000 }

// own returns the account of the node's own servers.
func own(c *context) *host { return c.Env.dht.account(&c.Host) }

// holdings lists the node's own servers. The list lasts until the next call.
func holdings(c *context) []holding {
	c.Env.held = c.Env.dht.appendHoldings(&c.Host, c.Env.held[:0])
	return c.Env.held
}
