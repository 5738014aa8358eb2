package node

// Layers on one peer call each other's methods directly. What takes time, such as
// a lookup, goes down by Layer.Hand and comes back by a Callback. Neither is a
// message on the network, so neither is counted or lost.

// Hand gives a message to this layer's node on the host, as a timer that is due
// at once. It is how a service that another layer's node has called starts to send.
func (l *Layer[N, M, E]) Hand(h *Host, m M) { l.parts[h.core].hand(h, m, nil) }

// hand delivers at once within a layer. Another layer may have played this step
// already, so it gets the message at the start of the next.
func (l *Layer[N, M, E]) hand(h *Host, m M, payload []uint64) {
	q, self, wait := &l.c.calendar, h.Self(), Time(0)
	var e *event[M]
	if h == &l.c.Host {
		e = q.add(h.now, 0, self)
	} else {
		wait = max(q.stepEnd-h.now, 0)
		e = q.extend(q.bucketOf(h.now + wait))
		q.stamp(&e.header, h.now, wait, self)
	}
	e.to, e.payload, e.flags, e.message = self, l.c.payloads.put(payload), 0, m
}

// Callback stands for a message that a node wants back when a lower layer has a
// result. It is a number, so that layer can keep it or carry it in its own
// messages. It is good for one use, on the peer that made it. The zero value does nothing.
type Callback uint64

// A Callback holds, from the top, its layer (8 bits), its place among the peer's (24) and a serial number.
const (
	callbackLayer = 56
	callbackPlace = 32
)

// callbacks holds one peer's messages that await results.
type callbacks[M any] struct {
	waiting []awaited[M]
	free    []int32
	serial  uint32
}

type awaited[M any] struct {
	callback Callback
	message  M
}

// Callback keeps a message until a lower layer returns a result. The node then
// receives it from itself, with the result as its Payload. That is up to 1/128
// of a cycle later, as layers advance in steps; Sent tells the exact moment.
func (c *Context[M, E]) Callback(m M) Callback {
	slot := c.Self().Slot()
	c.callbacks = lengthen(c.callbacks, slot+1)
	own := &c.callbacks[slot]
	place := len(own.waiting)
	if last := len(own.free) - 1; last >= 0 {
		place, own.free = int(own.free[last]), own.free[:last]
	}
	own.waiting = lengthen(own.waiting, place+1)
	own.serial++
	callback := Callback(c.layer+1)<<callbackLayer | Callback(place)<<callbackPlace | Callback(own.serial)
	own.waiting[place] = awaited[M]{callback, m}
	return callback
}

// Return gives a result to the node on the host that made the callback.
func (c Callback) Return(h *Host, result ...uint64) {
	if c != 0 {
		// The copy keeps the caller's words off the heap.
		h.cargo = append(h.cargo[:0], result...)
		h.net.layersOf(h.Self())[c>>callbackLayer-1].(caller).resume(h, c, h.cargo)
	}
}

type caller interface {
	resume(h *Host, callback Callback, result []uint64)
}

func (l *Layer[N, M, E]) resume(h *Host, callback Callback, result []uint64) {
	slot, place := h.Self().Slot(), int(callback>>callbackPlace&(1<<(callbackLayer-callbackPlace)-1))
	if slot >= len(l.c.callbacks) {
		return
	}
	own := &l.c.callbacks[slot]
	if place < len(own.waiting) && own.waiting[place].callback == callback {
		l.hand(h, own.waiting[place].message, result)
		own.waiting[place], own.free = awaited[M]{}, append(own.free, int32(place))
	}
}
