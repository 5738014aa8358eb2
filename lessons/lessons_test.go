package lessons_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"peerscope/lessons"
	"peerscope/presets"
	"peerscope/world"
	"peerscope/world/scenario"
)

func parse(steps string) (*world.Scenario, error) {
	return world.ParseScenario("mine.toml", []byte("base = 'chord-classroom'\n[[steps]]\nsay = 'first'\n[[steps]]\n"+steps), presets.Get)
}

func play(s *world.Scenario) ([]lessons.Verdict, error) {
	_, verdicts, err := lessons.Play(context.Background(), s, func(scenario.Scene, *world.World) error { return nil })
	return verdicts, err
}

func TestBadStepsAreRefusedWithTheirPlace(t *testing.T) {
	for steps, want := range map[string]string{
		"run = 3":                               "mine.toml:4: step 2: it needs something to say",
		"sya = 'x'":                             "say",
		"ask = 'x'":                             "needs an answer",
		"ask = 'x'\nchoices = ['a', 'b']":       "right must be",
		"say = 'x'\nwait = 'ctrl+c'":            "wait must be",
		"say = 'x'\nselect = 8":                 "select must be a table",
		"say = 'x'\nrun = 1\nmessages = 1":      "not both",
		"say = 'x'\nrestart = {peer = 3}":       "peers",
		"say = 'x'\nexpect = [{key = 'rto'}]":   "a min, a max or both",
		"say = '{chord_hop}'":                   `"chord_hops"`,
		"say = 'x'\nevents = [{do = 'kil'}]":    `step 2: do: unknown action "kil"`,
		"say = 'x'\nevents = [{at = 3}]":        "takes no at",
		"say = 'x'\nrestart.traffic.file = 'a'": "cannot name a file",
	} {
		s, err := parse(steps)
		if err == nil {
			_, err = play(s)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", steps, err, want)
		}
	}
}

func TestAViolationIsAMissUnlessExpected(t *testing.T) {
	s, err := world.ParseScenario("mine.toml", []byte(`peers = 5
events = [{at = 2, do = "expect", key = "peers_alive", max = 1}]
[[steps]]
say = "x"
run = 3`), presets.Get)
	if err != nil {
		t.Fatal(err)
	}
	if verdicts, err := play(s); err != nil || len(verdicts) != 1 || verdicts[0].Met {
		t.Errorf("got %v, %v", verdicts, err)
	}
	s.Steps[0].Expect = []scenario.Expectation{{Key: "violations", Min: new(1.0)}}
	if verdicts, err := play(s); err != nil || len(verdicts) != 1 || !verdicts[0].Met {
		t.Errorf("got %v, %v", verdicts, err)
	}
}

// FuzzSteps demands that whatever opens is written out as the same lesson.
func FuzzSteps(f *testing.F) {
	for _, name := range lessons.Names() {
		file, _ := lessons.File(name)
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		s, err := world.ParseScenario("mine.toml", file, presets.Get)
		if err != nil {
			return
		}
		again, err := world.ParseScenario("again.toml", s.TOML(), presets.Get)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(again.TOML(), s.TOML()) || len(again.Steps) != len(s.Steps) {
			t.Errorf("it became\n%s", again.TOML())
		}
	})
}
