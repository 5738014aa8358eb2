package chord

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peerscope/world"
)

// namer names nodes and keys for people.
type namer struct {
	*env
	byID bool // nodes go by their identifiers, and not by their peers
}

// digits is how many hex digits tell most nodes of a wide ring apart.
func (e *env) digits() int { return min(int(e.width+3)/4, max(4, (e.levels+8)/4)) }

func (name namer) id(id ID) string {
	if name.width <= narrowWidth {
		return strconv.FormatUint(name.width.Number(id), 10)
	}
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(id)))[:name.digits()]
}

func (name namer) node(r ref) string {
	if name.byID {
		return name.id(r.id())
	}
	return r.peer.String()
}

func (name namer) nodes(list []ref) string {
	const most = 6
	names := make([]string, min(len(list), most))
	for i := range names {
		names[i] = name.node(list[i])
	}
	if len(list) > most {
		names = append(names, fmt.Sprint("+", len(list)-most))
	}
	return strings.Join(names, " ")
}

// keyList names a few keys, and counts many.
func keyList[K key | uint64](name namer, keys []K) string {
	const most = 5
	if len(keys) > most {
		return fmt.Sprint(len(keys), " keys")
	}
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = "k" + name.id(name.keyIDs[k])
	}
	return strings.Join(names, " ")
}

// Digits returns how many leading hex digits name a node, if the ring is too wide for plain numbers.
func (r *Ring) Digits() int { return r.env.digits() }

// IDOf returns the identifier of a peer that has one node, or had until lately.
func (r *Ring) IDOf(p world.Peer) (id ID, known bool) {
	if r.settings.VirtualNodes > 1 || p == world.None {
		return 0, false
	}
	if host := r.layer.At(p); host != nil {
		return host.first.self.id(), host.nodes > 0
	}
	for _, gone := range r.departures.latest[:min(r.departures.count, len(r.departures.latest))] {
		if gone.Peer == p {
			return gone.ID, true
		}
	}
	return 0, false
}

// Name calls a peer by its node's identifier, or returns "".
func (r *Ring) Name(p world.Peer) string {
	if id, known := r.IDOf(p); known {
		return namer{env: r.env}.id(id)
	}
	return ""
}

// Named returns the peer of a Name, or None.
func (r *Ring) Named(name string) world.Peer {
	id, valid := r.parse(name)
	if valid && r.Len() > 0 {
		if p := r.trueOwner(id).peer; r.Name(p) == name {
			return p
		}
	}
	gone := r.Departures()
	if i := slices.IndexFunc(gone, func(d Departure) bool { return r.Name(d.Peer) == name }); i >= 0 {
		return gone[i].Peer
	}
	return world.None
}

// parse returns the least identifier that has a name.
func (r *Ring) parse(name string) (id ID, valid bool) {
	if r.env.width <= narrowWidth {
		number, err := strconv.ParseUint(name, 10, int(r.env.width))
		return r.env.width.ID(number), err == nil
	}
	leading, err := strconv.ParseUint(name+strings.Repeat("0", max(0, 16-len(name))), 16, 64)
	return ID(leading), err == nil
}

// name is for the checks' messages, and agrees with the trace.
func (r *Ring) name(id ID) string { return r.env.width.name(id) }
