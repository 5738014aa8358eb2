package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// TraceOptions are a user's answers about a churn trace.
type TraceOptions struct {
	Times                   TimeOptions
	PeerColumn, StateColumn string
	Peers                   Peers
}

// isUp holds the words for a state.
var isUp = map[string]bool{
	"up": true, "online": true, "on": true, "join": true, "true": true,
	"down": false, "offline": false, "off": false, "leave": false, "false": false,
}

func readState(cell string) (up, known bool) {
	if up, known := isUp[strings.ToLower(cell)]; known {
		return up, true
	}
	number, ok := parseNumber(cell, '.')
	return number == 1, ok && (number == 0 || number == 1)
}

// Trace reads a table of time, peer and state. It returns rows of seconds, a
// peer, and 1 for up or 0 for down, in order. The sheet comes from Cells.
func (s *Sheet) Trace(o TraceOptions) (Numbers, error) {
	if err := s.findRecords("time", "peer", "state"); err != nil {
		return Numbers{}, err
	}
	peers, peerErr := s.field("peer_column", o.PeerColumn, "peer")
	states, stateErr := s.field("state_column", o.StateColumn, "state")
	err := errors.Join(peerErr, stateErr)
	if err == nil && states == nil {
		states, err = s.onlyColumn("state_column", "states (up or down)", s.likelyStates(s.others(peers)))
	}
	if err != nil {
		return Numbers{}, err
	}
	m, err := s.eventTimes(o.Times, peers, states)
	if err == nil && peers == nil {
		peers, err = s.onlyColumn("peer_column", "peers", s.others(append(m.Columns, states)...))
	}
	used := append(slices.Clone(m.Columns), peers, states)
	if err == nil {
		err = checkDistinct(used...)
	}
	if err != nil {
		return Numbers{}, err
	}
	mentions, err := peers.filled("peer")
	if err != nil {
		return Numbers{}, err
	}
	n, err := s.numberPeers(mentions, o.Peers, s.Line)
	if err != nil {
		return Numbers{}, err
	}
	trace, named, err := s.changes(m.Times, n, states)
	s.noteColumns(fmt.Sprintf("took %s of %s %v%s, with the peers in %v and the states in %v",
		counted(len(trace.Values)/3, "change", "changes"), counted(named, "peer", "peers"), m.Timeline, m.how, peers, states), used)
	return trace, err
}

// likelyStates returns the columns that begin with states. Words are likelier than 0 and 1, and without headings the last column is.
func (s *Sheet) likelyStates(columns []*Column) []*Column {
	columns = slices.DeleteFunc(columns, func(c *Column) bool {
		sample, known := min(s.Rows(), sampleSize), 0
		for i := range sample {
			if _, isState := readState(c.Cell(i)); isState {
				known++
			}
		}
		return 2*known < sample || c.Kind == Number && known < sample
	})
	if words := ofKind(columns, Text); len(words) > 0 {
		return words
	}
	if !s.isHeaded() {
		return columns[max(0, len(columns)-1):]
	}
	return columns
}

// changes leaves out the rows that change nothing, and counts the peers that have any.
func (s *Sheet) changes(times []float64, n numbering, states *Column) (trace Numbers, named int, err error) {
	values := make([]float64, s.Rows())
	for i := range values {
		up, known := readState(states.Cell(i))
		if !known {
			return trace, 0, states.Errorf(i, "is not a state; write up or down")
		}
		if up {
			values[i] = 1
		}
	}
	trace = Numbers{make([]float64, 0, 3*len(values)), 3}
	var repeats lineCount
	last := make([]int, n.count) // each peer's latest row, from 1
	for _, i := range s.inOrder(times) {
		peer := n.peers[i]
		if last[peer] == 0 {
			named++
		} else if values[last[peer]-1] == values[i] {
			repeats.add(s.Line(i))
			continue
		}
		last[peer], trace.Values = i+1, append(trace.Values, times[i], float64(peer), values[i])
	}
	if repeats.count > 0 {
		s.note("left out %v, where the peer is in that state already", repeats)
	}
	return trace, named, nil
}
