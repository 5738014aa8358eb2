package cli

import (
	"bytes"
	"encoding/csv"
	"math"
	"strings"
	"testing"

	"peerscope/presets"
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

// echo writes to the next of four peers, with text that a terminal or a spreadsheet would obey.
type (
	echo        struct{}
	echoNote    struct{ _ [16]byte }
	echoContext = node.Context[echoNote, []node.Peer]
)

var echoSpec = world.Define("echo", "Writes to the next peer.", struct{}{}, func(w *world.World, _ *struct{}) (world.Protocol, error) {
	first := append([]node.Peer{}, w.Live()...)
	return node.Add[echo, echoNote](w.Network(), &first, w.Traffic("echo_msgs", "")), nil
})

func (*echoNote) Describe([]uint64) (kind, detail string) { return "note", "=1+1\x1b\u202e" }

func (e *echo) Start(c *echoContext)                     { e.Turn(c) }
func (*echo) Turn(c *echoContext)                        { c.Send((*c.Env)[(c.Self().Slot()+1)%4], echoNote{}) }
func (*echo) Receive(*echoContext, node.Peer, *echoNote) {}

// The whole run is compared, because a duplicate or a hop of COLBA may count in a later cycle than it was sent.
func TestTraceAddsUpToTheMessageMetrics(t *testing.T) {
	const cycles = 12
	for _, name := range presets.Names() {
		t.Run(name, func(t *testing.T) {
			s, err := presets.Load(name, "network.loss=0.05", "network.duplicates=0.05", "network.jitter=0.3", "churn.rate=0.2", "churn.period=4", "churn.graceful=0.5")
			if err != nil {
				t.Fatal(err)
			}
			if s.Peers > 200 && presets.Apply(s, "peers=200") != nil {
				t.Fatal("it cannot run with 200 peers")
			}
			var out bytes.Buffer
			traced := worldtest.New(t, s)
			if err := streamTrace(t.Context(), traced, cycles, traceFilter{from: 1}, newTraceRows(&out, "csv", traced.Network(), s)); err != nil {
				t.Fatal(err)
			}
			rows, err := csv.NewReader(&out).ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			plain, counted := worldtest.New(t, s), 0.0
			for plain.Cycle() < cycles {
				plain.Step()
				for i, m := range plain.Last().Metrics {
					if perPeer := plain.Last().Values[i]; strings.Contains(m.Help, "Messages per peer per cycle") {
						counted += perPeer * float64(len(plain.Live()))
					}
				}
			}
			if got := len(rows) - 1; float64(got) != math.Round(counted) {
				t.Errorf("%d rows, but the metrics count %.1f messages", got, counted)
			}
			for i, m := range plain.Summary().Metrics {
				if got, want := traced.Summary().Values[i], plain.Summary().Values[i]; math.Float64bits(got) != math.Float64bits(want) {
					t.Errorf("tracing changed %s from %v to %v", m.Name, want, got)
				}
			}
		})
	}
}
