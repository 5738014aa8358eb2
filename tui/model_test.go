package tui_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"peerscope/presets"
	"peerscope/tui"
	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/tuitest"
	"peerscope/world"
	"peerscope/world/worldtest"
)

// open switches to the screen with that name.
func open(ui *tuitest.UI, name string) *tuitest.UI {
	return ui.Press(strconv.Itoa(slices.Index(ui.Model.Screens(), name) + 1))
}

func jump(ui *tuitest.UI, cycle string) *tuitest.UI { return ui.Press("g").Answer(cycle) }

func TestTheHeaderFollowsTheKeys(t *testing.T) {
	ui := tuitest.Start(t, "demo").Shows("cycle 0", "paused", "200 peers", "load 80%", "churn 0.3%", "checks ok")
	ui.Press("n n n b L > < l C").Shows("cycle 2 ", "load 90%", "churn 5%")
	jump(ui, "+20").Press("x n").Shows("cycle 23 ", "50% replaced")
	jump(ui, "1").Shows("cycle 1 ", "load 80%", "churn 0.3%")
	jump(ui, "soon").Shows("type a cycle").Press("esc X down enter").Answer("100%").Shows(" 0 peers")
	ui.Press("ctrl+r").Shows("cycle 0", "200 peers")
	ui.Press("+ space").Await("20/s").Press("w").Answer("rtp 1").Shows(`"rto"`)
	ui.Press("ctrl+u esc w").Answer("requests_arrived 5000").Press("+ + +").Await("requests_arrived crossed 5000").Shows("paused")
}

func TestASavedRunGivesTheNumbersOnTheScreen(t *testing.T) {
	var file []byte
	save := func(name string, data []byte) (string, error) { file = data; return "Saved as " + name, nil }
	ui := tuitest.Open(t, tuitest.Session(t, live.Options{Paused: true}, "demo", "events=[]").Join(false), tui.Options{Save: save})
	jump(ui, "20").Press("x L")
	jump(ui, "40").Press("x")
	jump(ui, "30").Press("C C X down down down down down enter enter") // drops the x at cycle 40
	jump(ui, "60").Press("s").Await("Saved as demo-60.toml")

	saved, err := world.ParseScenario("saved.toml", file, presets.Get)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(saved.Events); got != "[replace 50% set load 0.9 set churn.rate 0.05 set churn.rate 0.1 partition 50%]" {
		t.Fatalf("the file has the events %s", got)
	}
	shown := strings.Join(strings.Fields(open(ui.Resize(200, 500), "Compare").Text()), " ")
	summary := worldtest.Run(t, saved).Summary()
	for i, m := range summary.Metrics {
		if want := " " + m.Name + " " + draw.Number(summary.Values[i]) + " "; !strings.Contains(shown, want) {
			t.Errorf("the screen lacks %q", want)
		}
	}
}

func TestAPromptEditsItsSuggestion(t *testing.T) {
	ui := tuitest.Start(t, "demo").Press("X down enter").Shows("Share to kill: 30%")
	ui.Press("left backspace 5").Shows("Share to kill: 35%").Press("end ctrl+w ctrl+v").Send(tea.PasteMsg{Content: "0.\x1b1"})
	ui.Shows("Share to kill: 0.1").Press("enter").Shows("180 peers")
}

func TestSettings(t *testing.T) {
	ui := jump(tuitest.Start(t, "demo").Resize(160, 48), "5")
	ui.Press("o /").Answer("network.loss").Shows("Chance that a message is lost")
	ui.Press("enter").Answer("2").Shows("out of range").Press("esc enter").Answer("5%").Shows("cycle 5 ", "loss 5%")
	ui.Press("/").Answer("peers at the start").Press("enter").Answer("50").Shows("cycle 0 ", "50 peers", "loss 5%")
}

func TestWhatHasNoEffectGetsANote(t *testing.T) {
	ui := tuitest.Start(t, "chord-classroom", "tickets.size=8").Resize(120, 36).Shows("Note: tickets.size has no effect", "1 note")
	ui.Press("n X end enter").Shows("(heal at cycle 2) has no effect", "2 notes").Press("?").Shows("• tickets.size", "• event 1")
	ui.Press("u").Shows("1 note ")
	// A live run has no end, so no event is too late.
	if ui := tuitest.Start(t, "demo", "cycles=1").Resize(120, 36).Press("n n x"); strings.Contains(ui.Text(), "note") {
		t.Error(ui.Text())
	}
}

func TestTheOverviewSaysThatQueuesAreGrowing(t *testing.T) {
	jump(tuitest.Start(t, "mycoload", "peers=50", "load=3"), "150").Shows("queues growing").Resize(160, 48).Shows("Unstable")
	if ui := jump(tuitest.Start(t, "ideal", "peers=50"), "150"); strings.Contains(ui.Text(), "growing") {
		t.Error(ui.Text())
	}
}

func TestAZoomedPaneKeepsTheFigureInItsTitle(t *testing.T) {
	jump(tuitest.Start(t, "ideal", "peers=50").Resize(80, 16), "5").Press("z").Shows("all panes", "optimality 0.")
}

func TestChooser(t *testing.T) {
	ui := tuitest.Start(t, "demo").Press("p right space enter")
	open(ui, "Clusters")
	if ui.Model.Viewer().Frame().Settings.Runs(world.Specs()[0].Name) {
		t.Error("the unmarked protocol still runs")
	}
	ui.Press("p"+strings.Repeat(" down", slices.Index(presets.Names(), "mycoload"))+" enter").Shows("mycoload", "1,000 peers")
	open(ui, "Tickets").Shows("tickets is not running").Press("enter")
	if !ui.Model.Viewer().Frame().Settings.Runs("tickets") {
		t.Error("enter did not turn tickets on")
	}
}

func TestRivalsBeginToBalanceTogether(t *testing.T) {
	for _, s := range open(tuitest.Start(t, "demo", "dimexchange.start=7"), "Compare").Press("enter").Model.Viewer().Frame().Variants {
		if start, _ := s.Setting("dimexchange.start"); start.Text() != "7" {
			t.Errorf("%s begins in cycle %s", s.Name, start.Text())
		}
	}
}

func TestASmallTerminalLeadsToAProtocolsKeys(t *testing.T) {
	tuitest.Start(t, "chord-classroom").Shows("Press 3 for details.").Press("3 ?").Shows("Words").Press("pgdown pgdown").Shows("Type a key")
}

func TestASmallTerminalShowsEveryPresetsCaptionInFull(t *testing.T) {
	for _, name := range presets.Names() {
		if text := tuitest.Start(t, name).Resize(80, 24).Text(); strings.Contains(text, " …\n") {
			t.Errorf("%s is cut short:\n%s", name, text)
		}
	}
}

func TestANameThatIsCutSaysSo(t *testing.T) {
	open(tuitest.Start(t, "balancers").Resize(80, 24), "Compare").Shows("◆ two-choices ").Resize(70, 24).Shows("◆ tw…oices")
}

func TestOnlyNewRivalsAreOffered(t *testing.T) {
	ui := open(tuitest.Start(t, "mycoload", "peers=100").Resize(160, 48), "Compare").Press("a").Shows(" mycoload-plus ", " link-swap ")
	// The first differs only in its world, and the second has no room for 100 nodes.
	for _, name := range []string{"mycoload-attack", "chord-classroom"} {
		if strings.Contains(ui.Text(), name) {
			t.Errorf("%s is offered", name)
		}
	}
}

func TestAProtocolsMetricsComeFirstWithoutRequests(t *testing.T) {
	ui := tuitest.Start(t, "chord-classroom").Press("n")
	open(ui, "Compare").Shows("╭ chord_")
	open(ui, "Metrics").Shows("╭ chord_")
}

func TestLongTextIsShownInFull(t *testing.T) {
	ui := tuitest.Start(t, "demo").Press("o /").Answer("vservers.scheme").Shows("directories, none")
	ui.Press("enter").Answer("nonsense").Shows("unknown", "none)")
}

func TestTheOverviewPicturesClustersAndExplainsItsWords(t *testing.T) {
	ui := jump(tuitest.Start(t, "mycoload-clusters"), "60").Shows("•")
	jump(tuitest.Start(t, "demo").Resize(120, 30), "60").Shows("•")
	ui.Resize(160, 48).Press("?").Shows("A superpeer.")
}

func TestARace(t *testing.T) {
	ui := open(jump(tuitest.Start(t, "demo").Resize(160, 48), "30"), "Compare").Shows("No rivals yet")
	ui.Press("enter").Shows("cycle 30 ", "■ mycoload", "▲ unbalanced", "◆ ideal")
	ui.Press("d d e /").Answer("demand as a share").Press("enter").Answer("1.2").Shows("▲ load 1.2")
	jump(ui.Press("x"), "+5").Shows("50% replaced").Press("v").Shows("now show mycoload")
	// The rival with other protocols meets the same arrivals and deaths.
	for _, line := range strings.Split(ui.Text(), "\n") {
		if strings.Contains(line, " requests_arrived ") && strings.Count(line, "=") == 1 {
			return
		}
	}
	t.Errorf("arrivals should differ for the load only:\n%s", ui.Text())
}

func TestAClassroom(t *testing.T) {
	session := tuitest.Session(t, live.Options{Paused: true}, "demo")
	presenter := tuitest.Open(t, session.Join(false), tui.Options{Role: "presenter"})
	student := tuitest.Open(t, session.Join(true), tui.Options{Role: "watching", Fork: &live.Options{}})
	presenter.Press("n n n").Shows("presenter, 1 viewer")
	tuitest.Open(t, session.Join(true), tui.Options{Role: "viewer"}).Shows("viewer, with 1 other")
	student.Press("n").Shows("cycle 3 ", "Only a presenter").Press("F n n L").Shows("cycle 5 ", "private copy", "load 90%")
	presenter.Press("n").Shows("cycle 4 ", "load 80%")
	student.Press("F").Shows("cycle 4 ", "load 80%").Press("s").Await("Saved")
}

func TestAProtocolWithoutAScreenGetsAPane(t *testing.T) {
	jump(tuitest.Start(t, "demo", "protocols=counting", "workload.arrivals=none"), "7").Shows("╭ counting", "steps", " 7 ")
}

type counting struct{ steps *world.Counter }

func (c counting) Step() { c.steps.Add(1) }

func init() {
	world.Register(world.Define("counting", "Counts.", struct{}{}, func(w *world.World, _ *struct{}) (world.Protocol, error) {
		return counting{w.Counter("counting_steps", "Steps so far.")}, nil
	}))
}

func TestEveryScreenAtEverySize(t *testing.T) {
	ui := tuitest.Start(t, "demo")
	for _, keys := range []string{"", "n n n n n n n n n n n n", "X down enter backspace backspace backspace 1 enter", "n n n"} {
		ui.Press(keys)
		for _, name := range ui.Model.Screens() {
			for _, size := range sizes {
				checkScreen(t, open(ui, name).Resize(size[0], size[1]).Text(), size)
			}
		}
	}
	ui.Shows(" 0 peers")
}

func TestThemeFromTheEnvironment(t *testing.T) {
	ui := open(jump(tuitest.Start(t, "demo").Resize(160, 48), "20"), "Clusters")
	braille := func() bool { return strings.ContainsFunc(ui.Text(), func(r rune) bool { return r>>8 == 0x28 }) }
	dark := ui.Model.View().Content
	if ui.Send(tea.EnvMsg{"PEERSCOPE_THEME=light"}); ui.Model.View().Content == dark || !braille() {
		t.Error("light should change the colours only")
	}
	if ui.Send(tea.EnvMsg{"PEERSCOPE_THEME=plain"}); braille() {
		t.Error("plain has braille")
	}
}

func TestAScenarioCannotChooseWhereItIsSaved(t *testing.T) {
	s := world.NewScenario()
	s.Name = "../../.ssh/\x1b keys"
	if got := tui.FileName(s); got != "ssh-keys-600.toml" {
		t.Errorf("the name is %q", got)
	}
}

// BenchmarkFrame draws and renders each screen at 160x48, from a new snapshot each time.
func BenchmarkFrame(b *testing.B) {
	for _, peers := range []string{"200", "20000"} {
		ui := jump(tuitest.Start(b, "demo", "peers="+peers).Resize(160, 48), "200")
		for _, name := range ui.Model.Screens() {
			b.Run(name+"/"+peers, func(b *testing.B) {
				viewer := open(ui, name).Model.Viewer()
				for b.Loop() {
					b.StopTimer()
					if viewer.Step(1) != nil || viewer.Settle() != nil {
						b.Fatal("cannot step")
					}
					b.StartTimer()
					ui.Model.Update(nil)
					ui.Model.View()
				}
			})
		}
	}
}

// BenchmarkLargeRun times a cycle of a large world with delay, with the Overview's snapshots and its frame.
func BenchmarkLargeRun(b *testing.B) {
	for _, peers := range []string{"100000", "1000000"} {
		b.Run(peers, func(b *testing.B) {
			ui := tuitest.Start(b, "mycoload-plus", "peers="+peers, "network.delay=50ms").Resize(160, 48)
			viewer := ui.Model.Viewer()
			for cycle := 1; b.Loop(); cycle++ {
				if err := viewer.Step(1); err != nil {
					b.Fatal(err)
				}
				for viewer.Frame().Cycle < cycle {
					viewer.Wait()
				}
				ui.Model.Update(nil)
			}
		})
	}
}

func TestMetricsDrawsCDFsOfSamplesAndOfPeers(t *testing.T) {
	ui := tuitest.Start(t, "mycoload", "peers=50", "types=2")
	open(ui.Press("n n n"), "Metrics").Press("down down down down").Shows("CDF of response", "median", "100%")
	ui.Press("end").Shows("each peer, now", "of 50 peers")
}
