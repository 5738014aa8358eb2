package node

import (
	"math"
	"testing"
)

func TestTicketsCloseOnce(t *testing.T) {
	tickets := Tickets{last: math.MaxUint32 - 40}
	var open []Ticket
	for range 100 {
		open = append(open, tickets.Open())
	}
	Shuffle(NewRand(1, ""), open)
	for _, ticket := range open {
		if !tickets.IsOpen(ticket) || !tickets.Close(ticket) || tickets.IsOpen(ticket) || tickets.Close(ticket) {
			t.Fatalf("ticket %d", ticket)
		}
	}
}
