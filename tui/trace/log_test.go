package trace

import (
	"testing"

	"peerscope/world"
	"peerscope/world/node"
)

func TestAnEffectNeedsNoNameForItsReceiver(t *testing.T) {
	l := Log{names: map[world.Peer]string{}}
	r := node.Record{To: world.None + 1, Changes: []node.Change{{Name: "successor", Before: "8", After: "14"}}}
	if got, want := l.Effect(&r), "At the receiver: successor 8 → 14."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDifferencesStayShort(t *testing.T) {
	for _, c := range [][3]string{
		{"", "32", "none → 32"},
		{"38 42", "32 38", "38 42 → 32 38"},
		{"p100 p200 p300 p400 p500", "p100 p300 p400 p500 p600", "+ p600, − p200"},
		{"p100 p200 p300 p400 p500", "p200 p100 p300 p400 p500", "rearranged"},
		{"[{p1 2} {p3 4} {p5 6} {p7 8}]", "[{p1 2} {p3 5} {p5 6} {p7 8}]", "[1] {p3 4} → {p3 5}"},
		{"[]", "[100 200 300 400 500 600]", "+ 6 entries"},
		{"p100 p200 p300 p400 +4", "p100 p200 p300 p400 +5", "now 9 entries"},
		{"p100 p200 p300 p400 +4", "p100 p150 p200 p300 +4", "+ p150"},
		{"p100 p200 p300 p400 +4", "p100 p300 p400 p500 +3", "− p200"},
	} {
		if got := difference(c[0], c[1]); got != c[2] {
			t.Errorf("from %q to %q is %q, not %q", c[0], c[1], got, c[2])
		}
	}
}
