package node

import "unsafe"

// Node is one peer's part in a protocol, with messages of type M and a common
// environment of type E. Its zero value is a node that has not started.
type Node[M, E any] interface {
	// Start runs when the peer joins.
	Start(c *Context[M, E])
	// Turn runs once a cycle, at this peer's own phase.
	Turn(c *Context[M, E])
	// Receive gets a message, or a timer, which comes from the peer itself.
	// It must not keep m, but may change it.
	Receive(c *Context[M, E], from Peer, m *M)
}

// Stopper is a node that has last words when its peer leaves gracefully.
type Stopper[M, E any] interface {
	Stop(c *Context[M, E])
}

// Context is all that a node can reach. It is valid for one call.
type Context[M, E any] struct {
	Host
	// Env is what the protocol's nodes have in common.
	Env *E

	calendar calendar[M]
	traffic  []*Traffic
	classify func(m *M) int `clone:"share"`
	draft    M              // a message being measured; a local would be allocated
	sized    bool           // M is a Sizer

	// These have a mailbox for each core, if there are several.
	inboxes, outboxes []*mailbox[M]

	// played counts the cycle's events, so that a long step can be interrupted.
	played uint

	layer     int            // its place among the network's
	callbacks []callbacks[M] // by slot, as far as any peer has made one
}

// Traffic counts one class of messages as they are sent.
type Traffic struct{ sent, bytes int }

// Sent returns the number of messages so far.
func (t *Traffic) Sent() int { return t.sent }

// Bytes returns their size, with headers.
func (t *Traffic) Bytes() int { return t.bytes }

func (t *Traffic) add(bytes int) { t.sent, t.bytes = t.sent+1, t.bytes+bytes }

// Send sends a message. One to the peer itself is a timer that is due at once.
func (c *Context[M, E]) Send(to Peer, m M) { c.send(to, m, 0, 0) }

// SendWith sends a message with a copy of some words, which the receiver reads with Payload.
func (c *Context[M, E]) SendWith(to Peer, m M, payload []uint64) {
	c.send(to, m, c.payloads.put(payload), 0)
}

// Give sends a message that carries the n newest of the peer's requests, to a
// peer of its type. If the message is dropped, their clients time out and send
// them to this peer again, so that none is lost or doubled. A request in
// service stays, so fewer than n go if n is more than Movable.
func (c *Context[M, E]) Give(to Peer, m M, n int) { c.give(to, m, n, false) }

// GiveOldest is Give with the requests that have waited longest.
func (c *Context[M, E]) GiveOldest(to Peer, m M, n int) { c.give(to, m, n, true) }

func (c *Context[M, E]) give(to Peer, m M, n int, oldest bool) {
	length, movable := c.net.queues.LengthAt(c.peer.name, c.now)
	if n < 0 || n > length {
		c.Violate("%v cannot give %d of its %d requests", c.peer.name, n, length)
		n = 0
	}
	n = min(n, movable)
	*c.net.travelling.On(&c.Host) += n
	c.cargo = c.net.queues.Pack(c.cargo[:0], c.peer.name, n, oldest, c.now)
	c.send(to, m, c.payloads.put(c.cargo), carriesCargo)
}

// After sets a timer: a message to the peer itself, which is neither counted nor lost.
// It cannot be cancelled, so a node ignores one that it no longer needs.
func (c *Context[M, E]) After(wait Time, m M) {
	if c.drifting {
		wait = c.net.troubles[c.peer.name.Slot()].clock.lasts(c.now, max(wait, 0))
	}
	e := c.calendar.add(c.now, max(wait, 0), c.peer.name)
	e.to, e.payload, e.flags, e.message = c.peer.name, 0, 0, m
}

func (c *Context[M, E]) send(to Peer, m M, payload uint32, flags uint8) {
	from, wait := c.peer.name, Time(0)
	if to != from {
		wait = c.least
		if c.byPair {
			wait = c.between(c.net.placeSeed, from, to)
		}
		if c.jitter != 0 {
			wait += Time(c.peer.rand.IntN(int(c.jitter)))
		}
		if c.metered {
			c.draft = m
			wait, flags = c.queueOnUplink(c.size(&c.draft, payload, flags), wait, flags)
		}
		if c.outboxes != nil && c.net.coreOf(to) != c.core {
			c.mail(to, wait, m, payload, flags)
			return
		}
	}
	var e *event[M]
	if wait == 0 {
		e = c.calendar.roomNow()
	} else {
		e = c.calendar.roomAt(c.now + wait)
	}
	if e == nil {
		e = c.calendar.add(c.now, wait, from)
	} else {
		c.calendar.stamp(&e.header, c.now, wait, from)
	}
	e.to, e.payload, e.flags, e.message = to, payload, flags, m
	if to != from {
		c.count(e)
		c.net.load.inCycle[from.Slot()]++
	}
}

func (c *Context[M, E]) count(e *event[M]) {
	class, bytes := 0, headerBytes+int(unsafe.Sizeof(e.message))
	if c.classify != nil {
		class = c.classify(&e.message)
	}
	if c.sized {
		bytes = c.size(&e.message, e.payload, e.flags)
	} else if e.payload != 0 {
		bytes += 8 * c.payloads.length(e.payload)
	}
	c.traffic[class].add(bytes)
}
