package presets

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

// wantFormat1Delays demands the delay of each protocol as format 1 had it: the
// file's for tickets, 100 ms by distance for two others, and none for the rest.
func wantFormat1Delays(t *testing.T, c *world.Config, delay, jitter float64) {
	t.Helper()
	conditions := c.Conditions()
	for _, name := range c.Protocols {
		var want node.Delay
		switch name {
		case "tickets":
			want = node.Delay{Mean: node.Cycles(delay), Jitter: node.Cycles(jitter)}
		case "chord", "vservers":
			want = node.Delay{Mean: node.Cycles(0.1 / c.CycleTime.Clock().Seconds()), Spread: 1}
		}
		all, extra := conditions.Delay, conditions.Extra[name]
		got := node.Delay{Mean: all.Mean + extra.Mean, Jitter: all.Jitter + extra.Jitter}
		if got.Mean > 0 {
			got.Spread = (all.Spread*float64(all.Mean) + extra.Spread*float64(extra.Mean)) / float64(got.Mean)
		}
		if got != want {
			t.Errorf("%s has %+v, want %+v", name, got, want)
		}
	}
}

func parse(t *testing.T, text string) *world.Scenario {
	t.Helper()
	s, err := world.ParseScenario("old.toml", []byte(text), Get)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryPresetOfFormat1KeepsItsMeaning(t *testing.T) {
	stored, err := txtar.ParseFile("testdata/format1-presets.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range stored.Files {
		name, jitter := strings.TrimSuffix(file.Name, ".toml"), 0.0
		if name == "tickets-causal" {
			jitter = 2
		}
		t.Run(name, func(t *testing.T) {
			s := parse(t, string(file.Data))
			written := string(s.TOML())
			for line := range strings.Lines(string(file.Data)) {
				if key, _, _ := strings.Cut(line, " "); !slices.Contains([]string{"format", "delay", "jitter"}, key) && !strings.Contains(written, line) {
					t.Errorf("lost %q", line)
				}
			}
			wantFormat1Delays(t, &s.Config, 1, jitter)
			wantFormat1Delays(t, &parse(t, written).Config, 1, jitter)
			wantFormat1Delays(t, &parse(t, fmt.Sprintf("format = 1\nbase = %q", name)).Config, 1, jitter)
		})
	}
}

func TestFormat1EventsChangeOnlyTheTicketsDelay(t *testing.T) {
	for _, protocols := range []string{`"tickets"`, `"tickets", "chord", "myconet"`, `"chord"`, `"myconet"`} {
		w := worldtest.New(t, parse(t, `format = 1
peers = 40
protocols = [`+protocols+`]
network.delay = 2
events = [
  { at = 3, do = "set", key = "network.jitter", value = 1 },
  { at = 2, do = "set", key = "Network.Delay", value = 3 },
]`))
		for _, want := range [][2]float64{{2, 0}, {3, 0}, {3, 1}} {
			w.Step()
			wantFormat1Delays(t, w.Config(), want[0], want[1])
		}
	}
}

func TestFormat1TakesNoFractionsFromItsBase(t *testing.T) {
	wantFormat1Delays(t, &parse(t, "format = 1\nbase = 'colba'\nprotocols = ['tickets']").Config, 1, 0)
	wantFormat1Delays(t, &parse(t, "format = 1\nbase = 'demo'\nnetwork.delay = 4").Config, 4, 0)
}

func TestAFileWithoutAFormat(t *testing.T) {
	wantFormat1Delays(t, &parse(t, `protocols = ["tickets", "chord", "myconet", "vservers"]`).Config, 1, 0)
	// One that speaks of time, or has a base, means what it would today.
	if n := parse(t, "protocols = ['myconet']\nnetwork.delay = 2").Network; n.Delay.String() != "2" || len(n.Extra) > 0 {
		t.Errorf("a delay of 2 became %+v", n)
	}
	if got, want := parse(t, "base = 'tickets'").Network, variant(t, "tickets").Network; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the base's network %+v became %+v", want, got)
	}
}

func TestFormat1KeepsItsThresholds(t *testing.T) {
	const file = "base = 'vservers-plus'\nvservers.upper = 0.95"
	for format, fixed := range map[string]bool{"format = 1\n": true, "": false} {
		s := parse(t, format+file)
		relative, _ := s.Setting("vservers.relative")
		if notes := s.Notes(); relative.IsZero() != fixed || (len(notes) == 0) != fixed {
			t.Errorf("with %q, vservers.relative is %v and the notes are %q", format, relative.Value(), notes)
		}
	}
}

func TestFormat1OpensBeyondTheMemoryLimit(t *testing.T) {
	const file = "base = 'tickets-causal'\npeers = 2000000\ntickets.rate = 1"
	if _, err := world.ParseScenario("new.toml", []byte(file), Get); err == nil || !strings.Contains(err.Error(), "memory_gb") {
		t.Errorf("a file of today's format gave %v", err)
	}
	old := parse(t, "format = 1\n"+file)
	for _, s := range []*world.Scenario{old, parse(t, string(old.TOML()))} {
		if notes := strings.Join(s.Notes(), "\n"); !strings.Contains(notes, "GB of memory") || s.Validate() != nil {
			t.Errorf("got %v, and the notes %q", s.Validate(), notes)
		}
	}
}
