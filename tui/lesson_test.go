package tui_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"peerscope/lessons"
	"peerscope/presets"
	"peerscope/tui"
	"peerscope/tui/live"
	"peerscope/tui/tuitest"
	"peerscope/world"
)

func openLesson(t *testing.T, s *world.Scenario, options tui.Options) *tuitest.UI {
	t.Helper()
	var err error
	if options.Lesson, err = tui.NewLesson(s); err != nil {
		t.Fatal(err)
	}
	session, err := live.Start(s, live.Options{Paused: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return tuitest.Open(t, session.Join(false), options)
}

// finishRun does not wait for a step's cycles to pass at their own speed.
func finishRun(ui *tuitest.UI, cycle int) *tuitest.UI {
	if viewer := ui.Model.Viewer(); viewer.Frame().Running {
		_ = viewer.Run(false)
		_ = viewer.Jump(cycle)
	}
	return ui.Send(nil).Send(nil)
}

// onScreen holds, by lesson and step, what a caption points to and no metric can check.
var onScreen = map[string]map[int]string{
	"lookup":       {7: "chose 42", 8: "chose 51", 9: "56 owns key 54", 10: "recursive", 12: "timeout"},
	"join":         {4: "The newcomer 26 asks", 5: "should be 32", 6: "32 38 42", 7: "predecessor 21 → 26", 9: "hands k24", 11: "successor 32 → 26", 15: "is gone", 16: "successor 32 → 38"},
	"broken-chord": {4: "successor 38 → 42", 6: "38✕ 8✕", 8: "1 gap", 12: "first checks", 13: "1 ring"},
	"geometries":   {3: "3 hops", 6: "stuck", 9: "3 hops, without node 8", 10: "5  0101", 16: "16 successors", 11: "hops, without node"},
	"tickets":      {4: "Member p0", 6: "Exclusion of p0", 10: "░", 12: "! disputed", 14: "4 peers"},
	"servers":      {1: "over", 5: "◆", 6: "so it is held", 9: "so it is held"},
	"colba":        {6: "▲", 12: "missed"},
}

func TestEveryLessonPlaysThrough(t *testing.T) {
	for _, name := range lessons.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, err := lessons.Get(name)
			if err != nil {
				t.Fatal(err)
			}
			if _, marks, err := lessons.Play(context.Background(), s, tui.CheckScene); err != nil || len(marks) == 0 && name != "geometries" {
				t.Fatalf("%d checks: %v", len(marks), err)
			}
			scenes, _ := s.Scenes()
			ui := openLesson(t, s, tui.Options{})
			for i, scene := range scenes {
				finishRun(ui, scene.To)
				if scene.Ask != "" {
					lacks(t, ui, "✓ Right")
					ui.Press(strings.Repeat("down ", max(scene.Right-1, 0)) + "enter")
				}
				text := ui.Text()
				above, _, _ := strings.Cut(text, fmt.Sprintf(" %d of %d \n", i+1, len(scenes)))
				card := strings.Count(above, "\n")
				switch {
				case card < 16, card > 18:
					t.Errorf("step %d does not fit 80x24:\n%s", i+1, text)
				case strings.Contains(text, ", and should be"), strings.Contains(text, "select:"), strings.Contains(text, "Not quite"):
					t.Errorf("step %d is not as it says:\n%s", i+1, text)
				case !strings.Contains(above, onScreen[name][i+1]):
					t.Errorf("step %d lacks %q:\n%s", i+1, onScreen[name][i+1], text)
				case scene.Zoom != "" && strings.Count(text, "╭ ") != 1:
					t.Errorf("step %d has no pane %q:\n%s", i+1, scene.Zoom, text)
				}
				if scene.Wait != "" {
					ui.Press(scene.Wait)
				} else {
					ui.Press("enter")
				}
			}
			if ui.Shows("end of the lesson").Model.Unsaved() != nil {
				t.Error("a lesson leaves something to save")
			}
		})
	}
}

func TestTheManualsLessonWorks(t *testing.T) {
	manual, err := os.ReadFile("../docs/lessons.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(manual), "```toml")
	file, _, _ := strings.Cut(rest, "```")
	s, err := world.ParseScenario("crash.toml", []byte(file), presets.Get)
	if err != nil {
		t.Fatal(err)
	}
	ui := openLesson(t, s, tui.Options{}).Shows("56 owns key 54").Press("enter down enter").Shows("✓ Right").Press("enter K")
	finishRun(ui, 10).Shows("1 owns key 54", "100% of the nodes", "✓ no key is lost")
}

const smallLesson = `base = "chord-classroom"
[[steps]]
screen = "ring"
select = { node = 21 }
say = "There are {peers_alive} peers."
wait = "v"
[[steps]]
ask = "Who owns key 54?"
choices = ["51", "56"]
right = 2
answer = "It is the first at or after 54."
[[steps]]
say = "One is gone."
select = { node = 8, key = 54 }
events = [{ do = "kill", peer = 3 }]
run = 2
expect = [{ key = "peers_alive", min = 9, max = 9 }]`

func parseLesson(t *testing.T) *world.Scenario {
	s, err := world.ParseScenario("small.toml", []byte(smallLesson), presets.Get)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestALessonWaitsAsksAndChecks(t *testing.T) {
	ui := openLesson(t, parseLesson(t), tui.Options{}).Shows("Node 21", "1 of 3").Press("enter").Shows("Press v to go on", "1 of 3")
	ui.Press("n").Shows("There are 10 peers").Press("x v").Shows("2 of 3", "cycle 0 ", "Hops per lookup", "Who owns")
	lacks(t, ui, "first at or after")
	ui.Press("enter").Shows("Not quite", "56", "first at or after").Press("enter").Await("✓ peers_alive is 9").Shows("cycle 2 ", "paused", "Key 54")
	ui.Press("J n").Shows("peers_alive is 10, and should be 9")
	ui.Press("backspace backspace").Shows("1 of 3", "cycle 0 ", "10 peers", "Node 21")
	ui.Press("T enter")
	lacks(t, ui, "1 of 3")
}

func TestViewersFollowUntilTheyLookElsewhere(t *testing.T) {
	s := parseLesson(t)
	options := tui.Options{Role: "presenter", Fork: &live.Options{}}
	presenter := openLesson(t, s, options)
	session := presenter.Model.Viewer().Session()
	student := tuitest.Open(t, session.Join(true), tui.Options{Role: "viewer", Fork: &live.Options{}}).Shows("Node 21", "1 of 3")
	presenter.Press("right")
	student.Send(nil).Shows("Node 32")
	lacks(t, student, "K kill", "go on")

	student.Press("left left").Shows("Node 14", "f follow")
	presenter.Press("8 z")
	student.Send(nil).Shows("Node 14").Press("f").Shows("╭ Metrics")
	lacks(t, student, "Checks", "f follow")

	presenter.Press("v down enter")
	student.Send(nil).Shows("✓ Right: 56").Press("F").Shows("private copy")
	lacks(t, student, "2 of 3")
	student.Press("F").Shows("2 of 3")

	presenter.Model.Close()
	options.Lesson, _ = tui.NewLesson(s)
	tuitest.Open(t, session.Join(false), options).Shows("2 of 3", "✓ Right: 56").Press("enter")
	student.Await("One is gone").Await("Key 54")
}

func TestEventsAreToldOnEveryScreen(t *testing.T) {
	ui := tuitest.Start(t, "chord-classroom", `events=[{at=2,do="kill",peer=3},{at=30,do="say",text="All {peers_alive} are well."}]`)
	jump(ui.Press("8"), "3").Shows("Before cycle 2: p3 crashed.")
	lacks(t, jump(ui, "25"), "crashed.")
	jump(ui, "30").Shows("All 9 are well.").Press("3 J").Shows("1 peer joined")
}

func TestALessonThatPointsAtNothingIsRefused(t *testing.T) {
	for step, want := range map[string]string{
		`screen = "ring"; zoom = "fingers"`:                          `no pane has "fingers" in its title`,
		`screen = "compare"; zoom = "fingers"`:                       `no pane has "fingers" in its title`,
		`screen = "metrics"; zoom = "fingers"`:                       `no pane has "fingers" in its title`,
		`zoom = "fingers"`:                                           `no pane has "fingers" in its title`,
		`screen = "messages"; select = { protocol = "chrod" }`:       `"chrod"`,
		`screen = "messages"; select = { peers = "8 99" }`:           "no peer is called 99",
		`screen = "ring"; zoom = "steps"`:                            "",
		`screen = "compare"; zoom = "summary"`:                       "",
		`screen = "messages"; select = { peers = "8" }; zoom = "of"`: "",
	} {
		file := `base = "chord-classroom"; [[steps]]; skip = 2; say = "Look."; ` + step
		s, err := world.ParseScenario("typo.toml", []byte(strings.ReplaceAll(file, "; ", "\n")), presets.Get)
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = lessons.Play(context.Background(), s, tui.CheckScene)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", step, err, want)
		}
	}
}
