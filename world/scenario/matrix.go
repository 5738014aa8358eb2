package scenario

import (
	"fmt"

	"peerscope/world/node"
)

// Matrix holds the round-trip times between places, in milliseconds.
type Matrix struct {
	numbers
	// totals[i] is of the round trips among the first i+1 rows.
	totals *[]roundTrips `clone:"share"`
	// joinedUpTo is how many rows are in use once peers have joined beyond the first population.
	joinedUpTo int
}

type roundTrips struct{ sum, longest float64 }

// NewMatrix takes the rows of a square, one after the other. The diagonal is for two peers in one place.
func NewMatrix(values []float64, columns int) (Matrix, error) {
	if len(values) != columns*columns || columns == 0 {
		return Matrix{}, fmt.Errorf("has %d columns and %d rows, so it is not square", columns, len(values)/max(columns, 1))
	}
	totals := make([]roundTrips, columns)
	for row := range columns {
		for column, value := range values[row*columns:][:columns] {
			if !(value >= 0 && value <= MaxRoundTrip) {
				return Matrix{}, fmt.Errorf("row %d: %v is no round trip from 0 to %v ms", row+1, value, MaxRoundTrip)
			}
			t := &totals[max(row, column)]
			t.sum, t.longest = t.sum+value, max(t.longest, value)
		}
	}
	for i := 1; i < columns; i++ {
		totals[i] = roundTrips{totals[i].sum + totals[i-1].sum, max(totals[i].longest, totals[i-1].longest)}
	}
	return Matrix{numbers: newNumbers(values, columns, fmt.Sprintf("%d x %[1]d round trips", columns)), totals: &totals}, nil
}

// UnmarshalText reads the rows as a saved file has them.
func (m *Matrix) UnmarshalText(text []byte) error { return readRows(m, text, NewMatrix) }

// among returns the mean and the longest round trip in the rows that so many peers take.
func (m Matrix) among(peers int) (mean, longest float64) {
	rows := min(peers, m.Len())
	if rows <= 0 {
		return 0, 0
	}
	t := (*m.totals)[rows-1]
	return t.sum / float64(rows*rows), t.longest
}

// UseRow notes that a peer has joined in a slot, and reports whether its row of the matrix is new to the Conditions.
func (c *Config) UseRow(slot int) bool {
	m := &c.Data.Network
	if slot < max(c.Peers, m.joinedUpTo) || slot >= m.Len() {
		return false
	}
	m.joinedUpTo = slot + 1
	return true
}

// matrixInTicks lets only the rows in use decide the mean delay and the timeouts.
func (c *Config) matrixInTicks() node.Matrix {
	m, perMilli := c.Data.Network, float64(node.Cycle)/c.cycleMillis()/2
	mean, longest := m.among(max(c.Peers, m.joinedUpTo))
	return node.Matrix{
		Size: uint32(m.Len()), Cells: m.all(), TicksPerUnit: perMilli,
		MeanDelay: node.Time(mean * perMilli), Longest: node.Time(longest*perMilli + 0.5),
	}
}
