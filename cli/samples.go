package cli

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"peerscope/internal/table"
	"peerscope/lab"
	"peerscope/world"
)

func distributionNames(w *world.World) []string { return lab.HistogramNames(w.Samples().All()) }

// usualWidth is a guess, since an aligned table is written before its cells are known.
const usualWidth = 8

// newStream writes rows as they come. Only an aligned table uses the widths.
func newStream(out io.Writer, format string, widths []int, columns ...string) table.Stream {
	switch format {
	case "csv":
		return table.NewCSV(out, columns...)
	case "json":
		return table.NewJSON(out, columns...)
	}
	return table.NewAligned(out, widths, columns...)
}

// streamSamples prints a distribution's samples as they are taken, or a peer value's at the end.
func streamSamples(cmd *cobra.Command, format string, w *world.World, cycles int, name string) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	if slices.ContainsFunc(w.Samples().PeerValues(), func(v world.PeerValue) bool { return v.Name == name }) {
		return streamPeers(ctx, out, format, w, cycles, name)
	}
	rows := newStream(out, format, []int{usualWidth, usualWidth}, "cycle", "value")
	var err error
	taken := false
	w.Samples().Listen(name, func(value float64, n int) {
		taken = true
		for ; n > 0 && err == nil; n-- {
			err = rows.Add(w.Cycle(), value)
		}
	})
	ended := advanceBesideRows(ctx, w, cycles, func() error { return err })
	if ended == nil && !taken {
		note(cmd, name+" has no sample in this run")
	}
	return cmp.Or(ended, rows.Flush())
}

// streamPeers prints a row for each live peer at the end: all its values, or only the named one.
func streamPeers(ctx context.Context, out io.Writer, format string, w *world.World, cycles int, only string) error {
	if err := advance(ctx, w, cycles, nil); err != nil {
		return err
	}
	columns, values := []string{"peer", "type"}, []world.PeerValue{}
	for _, v := range w.Samples().PeerValues() {
		switch only {
		case "":
			columns, values = append(columns, v.Name), append(values, v)
		case v.Name:
			columns, values = append(columns, "value"), append(values, v)
		}
	}
	rows, cells := newStream(out, format, slices.Repeat([]int{usualWidth}, len(columns)), columns...), []any{}
	for _, p := range slices.SortedFunc(slices.Values(w.Live()), func(a, b world.Peer) int { return a.Slot() - b.Slot() }) {
		cells = append(cells[:0], p.Slot(), world.TypeName(w.Type(p)))
		for _, v := range values {
			cells = append(cells, peerCell(v, p))
		}
		if err := cmp.Or(ctx.Err(), rows.Add(cells...)); err != nil {
			return err
		}
	}
	return rows.Flush()
}

// peerCell gives a capacity only the digits of the float32 in which the world keeps it.
func peerCell(v world.PeerValue, p world.Peer) float64 {
	value := v.Of(p)
	if v.Name == "peer_capacity" && value != math.Trunc(value) {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', -1, 32), 64) // it was just written
	}
	return value
}
