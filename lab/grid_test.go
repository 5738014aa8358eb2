package lab

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"peerscope/world"
)

func TestGridSpellsValuesInOneWay(t *testing.T) {
	grid, err := ParseGrid([]string{
		"LOAD=30%, 0.50,1e0", `protocols=myconet+dimexchange,["dimexchange"],[]`, `about=plain,"a, b"`,
	})
	want := Grid{
		{"load", []string{"0.3", "0.5", "1"}},
		{"protocols", []string{"myconet+dimexchange", "dimexchange", "[]"}},
		{"about", []string{"plain", "'a, b'"}},
	}
	if err != nil || !reflect.DeepEqual(grid, want) {
		t.Fatalf("got %v, %v", grid, err)
	}
	s, err := grid.Scenario(world.NewScenario(), 9)
	if err != nil || s.Load != 0.5 || !slices.Equal(s.Protocols, []string{"dimexchange"}) || s.About != "a, b" {
		t.Errorf("cell 9 is %+v, %v", s, err)
	}
}

// Whatever is accepted must mean the same when it is read back from results.csv.
func FuzzParseGrid(f *testing.F) {
	for _, text := range []string{
		"load=0.1,20%", "protocols=[myconet,chord],dimexchange", `about="x,y",'z',é`, "churn.redraw=true,F",
		`events=[],[{at=3,do="kill",fraction=0.5}]`, "peers=1e3,", "=", "name=[[", `about=0",'0`, "about=\xcd",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		grid, err := ParseGrid([]string{text})
		if err != nil {
			return
		}
		again, err := ParseGrid([]string{grid[0].Key + "=" + strings.Join(grid[0].Values, ",")})
		if err != nil || !reflect.DeepEqual(grid, again) {
			t.Errorf("%q gave %q, then %q, %v", text, grid, again, err)
		}
	})
}

func TestRanges(t *testing.T) {
	for axis, want := range map[string]string{
		"types=1..3,10":                "1 2 3 10",
		"load=0.1..0.7:0.2":            "0.1 0.3 0.5 0.7",
		"load=10%..35%:10%":            "0.1 0.2 0.3",
		"peers=100..10000:x10":         "100 1000 10000",
		"network.delay=0..1s:400ms":    "0 400ms 800ms",
		"traffic.file=../a.csv,2..b":   "../a.csv 2..b",
		"load=0.1..0.7":                "needs a step",
		"types=5..1":                   "lower end",
		"load=0..1:0":                  "step above 0",
		"load=0..1:x2":                 "first value above 0",
		"load=0..1:1e-9":               "more than 10000 values",
		"network.delay=1..50ms:10ms":   "is not a range",
		"network.delay=1ms..50ms:some": "is not a range",
	} {
		grid, err := ParseGrid([]string{axis})
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && strings.Join(grid[0].Values, " ") != want {
			t.Errorf("%s: got %v, %v", axis, grid, err)
		}
	}
}
