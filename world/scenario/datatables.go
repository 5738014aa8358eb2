package scenario

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"peerscope/world/node"
)

// Limits of the values in users' data.
const (
	// LeastCapacity and MaxCapacity bound the requests that a peer serves in a cycle.
	LeastCapacity = 1e-6
	MaxCapacity   = 1e6
	// MaxTypes is the most service types.
	MaxTypes = 65535
	// MaxSeconds is the latest time in a trace or a log.
	MaxSeconds = 1e10
	// MaxCost is the highest cost of a request in a log.
	MaxCost = 1e15
)

var (
	timeColumn = column{name: "time", most: MaxSeconds, rising: true}
	peerColumn = column{name: "peer", most: MaxPeers - 1, whole: true}
)

// PeerList holds each peer's capacity and, optionally, its type.
type PeerList struct {
	numbers
	types       int
	least, most float64
	whole       bool // every capacity is a whole number
}

// NewPeerList takes rows of a capacity, or of a type and a capacity.
func NewPeerList(values []float64, width int) (PeerList, error) {
	columns := []column{{name: "type", most: MaxTypes - 1, whole: true}, {name: "capacity", least: LeastCapacity, most: MaxCapacity}}
	if width == 1 {
		columns = columns[1:]
	}
	if err := checkColumns(values, width, columns...); err != nil {
		return PeerList{}, err
	}
	l := PeerList{numbers: newNumbers(values, width, fmt.Sprint(len(values)/width, " peers")), least: MaxCapacity, whole: true}
	for i := range l.Len() {
		kind, capacity := l.Peer(i)
		l.types, l.least, l.most = max(l.types, kind+1), min(l.least, capacity), max(l.most, capacity)
		l.whole = l.whole && capacity == math.Trunc(capacity)
	}
	return l, nil
}

// UnmarshalText reads the rows as a saved file has them.
func (l *PeerList) UnmarshalText(text []byte) error { return readRows(l, text, NewPeerList) }

// Peer returns a row. The type is -1 if the list has none.
func (l PeerList) Peer(i int) (kind int, capacity float64) {
	row := l.row(i)
	if len(row) == 1 {
		return -1, row[0]
	}
	return int(row[0]), row[1]
}

// Types returns a number above every type in the list.
func (l PeerList) Types() int { return l.types }

// EdgeList holds the links of a fixed overlay.
type EdgeList struct {
	numbers
	peers int
}

// NewEdgeList takes rows of two peers, the lower first, in order and each once.
func NewEdgeList(values []float64, width int) (EdgeList, error) {
	if err := checkColumns(values, width, peerColumn, peerColumn); err != nil {
		return EdgeList{}, err
	}
	l := EdgeList{numbers: newNumbers(values, width, fmt.Sprint(len(values)/width, " links"))}
	for i := range l.Len() {
		a, b := l.Link(i)
		if a >= b || i > 0 && slices.Compare(l.row(i-1), l.row(i)) >= 0 {
			return EdgeList{}, fmt.Errorf("row %d: links must be in order and each once, with the lower peer first", i+1)
		}
		l.peers = max(l.peers, b+1)
	}
	return l, nil
}

// UnmarshalText reads the rows as a saved file has them.
func (l *EdgeList) UnmarshalText(text []byte) error { return readRows(l, text, NewEdgeList) }

// Link returns a row.
func (l EdgeList) Link(i int) (a, b int) { return int(l.row(i)[0]), int(l.row(i)[1]) }

// Peers returns a number above every peer that has a link.
func (l EdgeList) Peers() int { return l.peers }

// timedRows is a table whose rows begin with a time in seconds, in order.
type timedRows struct{ numbers }

// At returns the moment of a row, in a world whose cycles have a length. It is Never beyond the longest run.
func (t timedRows) At(i int, cycleTime Duration) node.Time {
	cycles := t.row(i)[0] / cycleTime.Clock().Seconds()
	if cycles > MaxCycles {
		return node.Never
	}
	return node.Cycles(cycles)
}

// rowsIn returns how many rows lie in the first cycles.
func (t timedRows) rowsIn(cycles int, cycleTime Duration) int {
	return sort.Search(t.Len(), func(i int) bool { return t.At(i, cycleTime).Cycle() > cycles })
}

// cycles returns how many cycles it takes to play all the rows.
func (t timedRows) cycles(cycleTime Duration) float64 {
	return math.Floor(t.row(t.Len() - 1)[0]/cycleTime.Clock().Seconds()+1e-9) + 1
}

// ChurnTrace holds the moments at which peers go down and come up.
type ChurnTrace struct {
	timedRows
	peers int
}

// NewChurnTrace takes rows of a time in seconds, a peer, and 1 for up or 0 for down.
func NewChurnTrace(values []float64, width int) (ChurnTrace, error) {
	if err := checkColumns(values, width, timeColumn, peerColumn, column{name: "state", most: 1, whole: true}); err != nil {
		return ChurnTrace{}, err
	}
	t := ChurnTrace{timedRows: timedRows{newNumbers(values, width, fmt.Sprint(len(values)/width, " changes"))}}
	for i := range t.Len() {
		slot, _ := t.Change(i)
		t.peers = max(t.peers, slot+1)
	}
	return t, nil
}

// UnmarshalText reads the rows as a saved file has them.
func (t *ChurnTrace) UnmarshalText(text []byte) error { return readRows(t, text, NewChurnTrace) }

// Change returns what a row does.
func (t ChurnTrace) Change(i int) (slot int, up bool) { return int(t.row(i)[1]), t.row(i)[2] == 1 }

// Peers returns a number above every peer in the trace.
func (t ChurnTrace) Peers() int { return t.peers }

// RequestLog holds the moments at which requests arrive and, optionally, their costs.
type RequestLog struct {
	timedRows
	meanCost float64 // 0 without costs
}

// NewRequestLog takes rows of a time in seconds, or of a time and a cost.
func NewRequestLog(values []float64, width int) (RequestLog, error) {
	columns := []column{timeColumn, {name: "cost", most: MaxCost}}
	if err := checkColumns(values, width, columns[:min(width, 2)]...); err != nil {
		return RequestLog{}, err
	}
	l := RequestLog{timedRows: timedRows{newNumbers(values, width, fmt.Sprint(len(values)/width, " requests"))}}
	if width == 1 {
		return l, nil
	}
	for i := range l.Len() {
		l.meanCost += l.row(i)[1]
	}
	l.meanCost /= float64(l.Len())
	if l.meanCost == 0 {
		return RequestLog{}, errors.New("every cost is 0")
	}
	return l, nil
}

// UnmarshalText reads the rows as a saved file has them.
func (l *RequestLog) UnmarshalText(text []byte) error { return readRows(l, text, NewRequestLog) }

// HasCosts reports whether the log gives each request's cost.
func (l RequestLog) HasCosts() bool { return l.meanCost > 0 }

// MeanCost returns the work of an average request, in the unit of capacities. It is 1 without costs.
func (l RequestLog) MeanCost() float64 {
	if !l.HasCosts() {
		return 1
	}
	return l.meanCost
}

// Cost returns a request's cost as a share of the mean. The log must have costs.
func (l RequestLog) Cost(i int) float64 { return l.row(i)[1] / l.meanCost }
