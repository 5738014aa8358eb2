package messages_test

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui"
	"peerscope/tui/live"
	"peerscope/tui/tuitest"
	"peerscope/world"
	"peerscope/world/node"
)

func classroom(t *testing.T, settings ...string) *tuitest.UI {
	return tuitest.Start(t, "chord-classroom", settings...).Resize(160, 48).Press("9")
}

func TestSteppingOnAndBackShowsTheSameScreens(t *testing.T) {
	ui := classroom(t).Shows("No messages").Press("n N")
	var screens []string
	for range 70 { // more than a cycle has
		screens = append(screens, body(ui))
		ui.Press("N")
	}
	for i := len(screens) - 1; i >= 0; i-- {
		if body(ui.Press("B")) != screens[i] {
			t.Fatalf("step %d was\n%s\nand on the way back is\n%s", i, screens[i], body(ui))
		}
	}
}

// body leaves out the header, which says how far back the moment is, and the scrollbar, as the log's length may vary.
func body(ui *tuitest.UI) string {
	return strings.ReplaceAll(strings.Join(strings.Split(ui.Text(), "\n")[2:45], "\n"), "┃", "│")
}

func TestFilters(t *testing.T) {
	ui := classroom(t).Press("n n /").Answer("8, 14 Stabilize").Shows("Chord messages among 8 14: stabilize", "8 asks its successor 14")
	if strings.Contains(ui.Text(), "ping") {
		t.Errorf("other messages show:\n%s", ui.Text())
	}
	ui.Press("N").Shows("State of 14").Press("N").Shows("State of 8", "you are my predecessor")
	ui.Press("/").Answer("99").Shows("No peer is called 99")
	ui.Press("esc").Shows("Chord messages ─")
}

func TestADroppedMessageDiesIsSavedAndComesBackByUndo(t *testing.T) {
	var saved []byte
	session := tuitest.Session(t, live.Options{Paused: true}, "chord-classroom")
	ui := tuitest.Open(t, session.Join(false), tui.Options{Save: func(_ string, file []byte) (string, error) { saved = file; return "Saved", nil }})
	ui.Resize(160, 48).Press("9 /").Answer("8 14 stabilize").Press("n n home d")
	ui.Shows("cycle 1 +166 ms", "stabilize ✕ lost", "stabilize from node 8 to node 14 dropped")
	ui.Press("N").Shows("Try 2 of 3").Press("s").Await("Saved")
	s, err := world.ParseScenario("saved.toml", saved, nil)
	if err != nil || len(s.Events) != 1 || s.Events[0].Do != "drop" {
		t.Fatalf("%v in\n%s", err, saved)
	}
	again, err := live.Start(s, live.Options{Paused: true})
	if err != nil {
		t.Fatal(err)
	}
	defer again.Close()
	tuitest.Open(t, again.Join(false), tui.Options{}).Resize(160, 48).Press("9 n /").Answer("lost").Shows("stabilize ✕ lost")
	if text := ui.Press("u").Shows("cycle 2", "Undone").Text(); strings.Contains(text, "✕ lost") {
		t.Errorf("it is still lost:\n%s", text)
	}
}

func TestAHeldMessageArrivesACycleLate(t *testing.T) {
	ui := classroom(t).Press("/").Answer("8 14 stabilize").Press("N").Shows("cycle 1 +166 ms").Press("Z")
	ui.StepUntil("(held back)", 8).Shows("cycle 2 +166 ms")
}

func TestMessagesWithoutDelayAreLevelArrows(t *testing.T) {
	classroom(t, "network.delay=0").Press("n N").Shows("○──", "►", "◄", "delivered, 0 ms", "0 in flight")
}

// A greeter has no words of its own for its state or its messages.
type greeter struct{ greetings int }

type greeting = node.Context[int, struct{}]

func (*greeter) Start(*greeting)                      {}
func (*greeter) Turn(c *greeting)                     { c.Send(c.Contact(), 1) }
func (g *greeter) Receive(*greeting, node.Peer, *int) { g.greetings++ }

func init() {
	world.Register(world.Define("greeters", "", struct{}{}, func(w *world.World, _ *struct{}) (world.Protocol, error) {
		return node.Add[greeter, int](w.Network(), &struct{}{}, w.Traffic("topology_msgs", "")), nil
	}))
}

func TestAnyNodeShowsItsStateAndWhatChanged(t *testing.T) {
	ui := tuitest.Start(t, "demo", "peers=4", "protocols=greeters").Resize(160, 48).Press("9 N")
	ui.Shows("State of p", "● by ", "greetings", "● 1  was 0")
}

func TestATransferOfAVirtualServerIsToldInWords(t *testing.T) {
	ui := tuitest.Start(t, "vservers-classroom").Resize(160, 48).Press("9 /").Answer("offer accept hand")
	for _, words := range []string{"the server #", "accepts the server", "hands it over"} {
		ui.StepUntil(words, 30)
	}
}

func TestAMixedWorldCallsEveryPeerByItsNumber(t *testing.T) {
	ui := tuitest.Start(t, "demo", "peers=60").Resize(160, 48).Press("9 n n n /").Answer("stabilize").Shows("chord: p0 asks its successor p")
	ui.Press("/").Answer("chord stabilize")
	if strings.Contains(ui.Text(), "p0") {
		t.Errorf("Chord alone should go by identifiers:\n%s", ui.Text())
	}
}

func TestCentralMessagesAreListedButCannotBeCaught(t *testing.T) {
	tuitest.Start(t, "colba").Press("9 n n N d").Shows("plays all peers itself, so its messages")
}

func TestOtherScreensTellOfAStep(t *testing.T) {
	tuitest.Start(t, "chord-classroom").Press("N").Shows("cycle 1 +99 ms", "8 checks its finger 42.").Press("n").Shows("cycle 1  ")
}

func TestARaceOnTheDemoKeepsItsMomentThroughDropRewindAndUndo(t *testing.T) {
	ui := tuitest.Start(t, "demo", "peers=60").Resize(160, 48).Press("g").Answer("12").Press("9 /").Answer("chord").Press("N N")
	moment := func() [2]int64 {
		f := ui.Model.Viewer().Frame()
		return [2]int64{int64(f.Cycle), int64(f.Elapsed)}
	}
	before := moment()
	if ui.Press("7 enter"); len(ui.Model.Viewer().Frame().Variants) < 2 || moment() != before {
		t.Fatalf("the race is at %v, not %v:\n%s", moment(), before, ui.Text())
	}
	ui.Press("9 d").Shows("✕ lost").Press("b b n n n /").Answer("chord lost").Shows("✕ lost")
	if ui.Press("u"); moment() != before || strings.Contains(ui.Text(), "✕ lost") {
		t.Errorf("after undo it is at %v, not %v:\n%s", moment(), before, ui.Text())
	}
}

func TestAnySizeDrawsWithinACycle(t *testing.T) {
	ui := tuitest.Start(t, "demo", "peers=40").Press("g").Answer("20").Press("x")
	for _, keys := range []string{"2", "enter", "3", "enter enter", "4", "9"} {
		ui.Press(keys + " N")
		for _, size := range [][2]int{{30, 8}, {41, 11}, {60, 30}, {200, 9}, {110, 31}, {160, 48}} {
			ui.Model.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			if text := ui.Text(); strings.Contains(text, "failed") || strings.Count(text, "\n") != size[1]-1 {
				t.Fatalf("%s at %v:\n%s", keys, size, text)
			}
		}
	}
}

func TestAClassFollowsTheSelectedRowAndPeer(t *testing.T) {
	session := tuitest.Session(t, live.Options{Paused: true}, "chord-classroom")
	presenter := tuitest.Open(t, session.Join(false), tui.Options{Role: "presenter"}).Resize(160, 48)
	student := tuitest.Open(t, session.Join(true), tui.Options{Role: "viewer"}).Resize(160, 48)
	for _, keys := range []string{"9 n n", "up up up", "right right", "N", "down", "esc"} {
		want := body(presenter.Press(keys))
		if got := body(student.Send(nil).Send(nil)); got != want {
			t.Fatalf("after %s the presenter sees\n%s\nand the class\n%s", keys, want, got)
		}
	}
}
