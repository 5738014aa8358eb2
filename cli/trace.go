package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"peerscope/internal/table"
	"peerscope/lab"
	"peerscope/world"
	"peerscope/world/node"
)

func init() { register(traceCommand) }

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace SCENARIO",
		Short: "Print every message of a run",
		Long: "Run a scenario and print a row for each message, in order of arrival. Its fate is\n" +
			"delivered, lost, cut (by a partition), dead (the receiver was) or, at the end, in flight.",
		Example: `  peerscope trace chord-classroom --cycles 2
  peerscope trace tickets --from 50 --cycles 60 --peer 3
  peerscope trace mycoload --cycles 20 --format csv > messages.csv`,
		Args: arguments(1, 1),
	}
	flags, out := addScenarioFlags(cmd), formatFlag(cmd)
	from := cmd.Flags().Int("from", 1, "leave out what was sent before this `CYCLE`")
	peer := cmd.Flags().Int("peer", 0, "keep only the messages from and to peer `N`, counting from 0")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := flags.load(args[0])
		if err != nil {
			return err
		}
		filter := traceFilter{from: *from}
		if cmd.Flag("peer").Changed {
			filter.peer = peer
		}
		if err := filter.check(s); err != nil {
			return err
		}
		w, err := world.New(s)
		if err != nil {
			return err
		}
		rows := newTraceRows(cmd.OutOrStdout(), out.format.value, w.Network(), s)
		return failed(cmp.Or(streamTrace(cmd.Context(), w, s.Cycles, filter, rows), lab.Violated(w)))
	}
	return cmd
}

type traceFilter struct {
	from int
	peer *int
}

func (f traceFilter) check(s *world.Scenario) error {
	if f.from < 1 || f.from > s.Cycles {
		return fmt.Errorf("--from: %d is not a cycle of this run (1 to %d); --cycles sets its length", f.from, s.Cycles)
	}
	if most := s.MostPeers(); f.peer != nil && (*f.peer < 0 || *f.peer >= most) {
		return fmt.Errorf("--peer: %d is not a peer of this run (0 to %d)", *f.peer, most-1)
	}
	return nil
}

func (f traceFilter) keeps(r *node.Record) bool {
	isPeer := func(p node.Peer) bool { return p != node.None && p.Slot() == *f.peer }
	return r.Sent.Cycle() >= f.from && (f.peer == nil || isPeer(r.From) || isPeer(r.To))
}

func streamTrace(ctx context.Context, w *world.World, cycles int, filter traceFilter, rows *traceRows) error {
	traceWhenDue := func() error {
		if w.Cycle() == filter.from-1 {
			w.Network().Trace(filter.keeps, rows.add)
		}
		return rows.err
	}
	err := cmp.Or(traceWhenDue(), advanceBesideRows(ctx, w, cycles, traceWhenDue))
	if err == nil {
		w.Network().EndTrace()
	}
	return cmp.Or(err, rows.err, rows.out.Flush())
}

var traceColumns = []string{"sent_ms", "arrived_ms", "protocol", "kind", "from", "to", "bytes", "fate", "detail"}

// traceRows prints records, and keeps the first error.
type traceRows struct {
	out  table.Stream
	net  *node.Network
	time func(millis float64) any
	err  error
}

func newTraceRows(out io.Writer, format string, net *node.Network, s *world.Scenario) *traceRows {
	// Digits below a nanosecond would show only the clock's own rounding.
	rows := &traceRows{net: net, time: func(millis float64) any { return math.Round(millis*1e6) / 1e6 }}
	var widths []int
	if format == "table" {
		rows.time = func(millis float64) any { return strconv.FormatFloat(millis, 'f', 3, 64) }
		time, peer, protocol := len(fmt.Sprint(rows.time(net.Millis(node.Time(s.Cycles)*node.Cycle)))), len(fmt.Sprint(s.Peers)), 1
		for _, name := range s.Protocols {
			protocol = max(protocol, len(name))
		}
		widths = []int{time, time, -protocol, -16, peer, peer, 0, -len(node.Delivered), -1}
	}
	rows.out = newStream(out, format, widths, traceColumns...)
	return rows
}

func (t *traceRows) add(r *node.Record) {
	var arrived any
	if r.Fate != node.InFlight {
		arrived = t.time(t.net.Millis(r.Arrived))
	}
	if t.err == nil {
		t.err = t.out.Add(t.time(t.net.Millis(r.Sent)), arrived, r.Protocol, r.Kind, slotOrNil(r.From), slotOrNil(r.To), r.Bytes, string(r.Fate), r.Detail)
	}
}

func slotOrNil(p node.Peer) any {
	if p == node.None {
		return nil
	}
	return p.Slot()
}
