package ring_test

import (
	"regexp"
	"testing"

	"peerscope/tui/tuitest"
)

func TestThePapersLookupHopByHop(t *testing.T) {
	ui := tuitest.Start(t, "chord-classroom").Press("3").Shows("Node 8", "+32", "1 ring, 100% correct")
	ui.Press("/").Answer("k54").Shows("8 wants the first node")
	ui.Press("enter").Shows("Of the nodes that 8 knows", "chose 42", "42  right ◂")
	ui.Press("enter enter enter").Shows("Right: 56 owns key 54")
	ui.Press("up").Shows("Of the nodes that 42 knows", "Node 42")
	ui.Press("I enter").Shows("forward", "reply       8    258", "258 ms")
	ui.Press("esc /").Answer("64").Shows("this ring runs from 0 to 63")
}

func TestACrashShowsUntilItIsRepaired(t *testing.T) {
	ui := tuitest.Start(t, "chord-classroom").Press("3 right K").Shows("node 14 crashed", "✕ gone")
	ui.Press("left").Shows("Node 8", "14✕ 21 32 ", "89% correct")
	ui.Press("/").Answer("10").Press("enter").Shows("14 does not answer")
	ui.Press("enter").Shows("Right: 21 owns key 10")
	ui.Press("esc").Resize(160, 48).StepUntil("But 14 is gone", 3).Shows("89% correct")
	ui.StepUntil("8 takes 14 for dead", 6).Shows("successor 14 → 21", "100% correct")
	ui.StepUntil("predecessor 14 → 8", 30)
}

func TestAJoinAndItsKeyStepByStep(t *testing.T) {
	ui := tuitest.Start(t, "chord-classroom").Resize(160, 48).Press("3 J").Shows("Node 26", "joining", "82% correct", "k24 k30")
	for _, step := range []string{"where on the ring it belongs", "successor none → 32", "predecessor 21 → 26", "hands k24 over to 26"} {
		ui.StepUntil(step, 15)
	}
	ui.Shows("1 owned").Press("B").Shows("0 owned")
}

func TestCutsAreDrawn(t *testing.T) {
	tuitest.Start(t, "chord-classroom").Press("3 P").Shows("cut ring", "■ side B", "/ cut", "cut off").Press("H").Shows("1 ring")
}

func TestPathologiesAreNamed(t *testing.T) {
	tuitest.Start(t, "chord", "peers=101").Press("3 t").Shows("loopy ×2, 0% correct").Press("1").Shows("Chord ring", "loopy ×2")
	tuitest.Start(t, "chord", "peers=100").Press("3 P n n n n n n n n n n n n").Shows("2 rings")
}

func TestChartsAndGeometries(t *testing.T) {
	ui := tuitest.Start(t, "chord", "peers=64").Press("3 n ] [ [ M v").Shows("½ log₂ N = 3.0", "mean 4.0", "every 4 cycles, no probes")
	ui.Press("v").Await("With 30% of nodes failed").Shows("butterfly", "textbook rules")
	ui.Press("right r").Await("rules fitted to the paper").Shows("With 40%")
}

func TestTheFurthestKeyIsNotWrittenAsItsAsker(t *testing.T) {
	text := tuitest.Start(t, "chord", "peers=64").Press("3 enter").Text()
	node, key := regexp.MustCompile(`╭ Node (\w+)`).FindStringSubmatch(text), regexp.MustCompile(`╭ Key (\w+)`).FindStringSubmatch(text)
	if node == nil || key == nil || node[1] == key[1] {
		t.Error(text)
	}
}
