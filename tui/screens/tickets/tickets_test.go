package tickets_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"peerscope/tui/screen"
	"peerscope/tui/screens"
	"peerscope/tui/screens/tickets"
	"peerscope/tui/tuitest"
)

// open shows the screen once the ring has filled.
func open(t *testing.T) *tuitest.UI {
	tab := 2 + slices.IndexFunc(screens.All(), func(s screen.Screen) bool { return s == tickets.Screen })
	ui := tuitest.Start(t, "tickets", "churn.rate=0", "tickets.hold=1000000000")
	return ui.Press("g").Answer("100").Await("11 of 16 owned").Press(strconv.Itoa(tab))
}

func steps(n int) string { return strings.Repeat("n ", n) }

func TestCrashIsToldStepByStep(t *testing.T) {
	ui := open(t).Shows("Member p0", "witnesses ✓", "L p", "R p0 p")
	ui.Press("K "+steps(5)).Shows("✕ gone", "p0 crashes", "is excluding p0: 0 confirmed, 3 needed")
	ui.Press(steps(7)).Shows("3 confirmed, 3 needed", "from p0", "9 cycles")
}

func TestIsolatedMemberSuspendsItself(t *testing.T) {
	open(t).Resize(160, 48).Press("i "+steps(6)).Shows("suspended", "/ cut off", "fewer than 3 witnesses")
}

func TestStrandingIsExplainedAndRefoundingEndsIt(t *testing.T) {
	ui := open(t).Press("x x x x "+steps(8)).Shows("stranded: p", "of 5 witnesses", "R on the Tickets screen refounds")
	ui.Press("R n n n").Shows("epoch 1", "1 of 16 owned")
}

func TestApplicationsHaveCharts(t *testing.T) {
	ui := open(t).Press("v").Shows("Messages per owner")
	ui.Press("A "+steps(20)).Shows("Buffer overflow", "no tickets")
	ui.Press("A "+steps(20)).Shows("Clock entries", "tickets 16")
}

func TestACrashShowsAtOnceAndItsExclusionMessageByMessage(t *testing.T) {
	ui := open(t).Resize(120, 36).Shows("╭ Ring").Press("K").Shows("✕ gone", "p0 is gone", "Not begun")
	for _, step := range []string{"But p0 is gone", "fences none → p0", "is fenced, and its last lease has run out", "to store its proposal", "reclaimed ticket"} {
		ui.StepUntil(step, 40)
	}
}

func TestAJumpStopsAtTheFirstViolationAndTheTableShowsIt(t *testing.T) {
	ui := tuitest.Start(t, "tickets-partition", "tickets.flaw=no-suspension").Resize(120, 36).Press("4 g").Answer("190")
	ui.Shows("Paused: violation at cycle 1", "both hold ticket", "! disputed")
	if first := ui.Model.Viewer().Frame().Cycle; first == 190 || ui.Press("b").Model.Viewer().Frame().Violations > 0 {
		t.Errorf("it stopped at cycle %d, which is not that of the first violation", first)
	}
	ui.Press("n g").Answer("190").Shows("cycle 190")
}
