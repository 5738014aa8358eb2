package clusters_test

import (
	"strings"
	"testing"

	"peerscope/tui/tuitest"
)

func TestClustersForm(t *testing.T) {
	ui := tuitest.Start(t, "mycoload-plus", "peers=60", "types=3").Resize(160, 48).Press("2").Shows("60 for 3 types", "all 60 peers")
	alone := func() int { return strings.Count(ui.Text(), "◦") - 1 } // one is in the legend
	if alone() != 60 {
		t.Fatalf("%d peers are drawn alone at the start:\n%s", alone(), ui.Text())
	}
	if ui.Press("g").Answer("80").Shows("3 for 3 types"); alone() != 0 {
		t.Errorf("%d peers are still alone:\n%s", alone(), ui.Text())
	}
}

func TestInspectAndKill(t *testing.T) {
	ui := tuitest.Start(t, "mycoload", "peers=60", "types=3").Press("2 g").Answer("30")
	ui.Press("down enter down").Shows("Type B", "capacity", "link", "Last rules")
	ui.Press("/").Answer("p17").Shows("╭ p17", "▸ p17").Press("K").Shows("p17 crashed", "59 peers", "Gone")
	ui.Press("down").Shows("capacity").Press("esc").Shows("3 types")
}

func TestLargeWorldsAreSampled(t *testing.T) {
	tuitest.Start(t, "mycoload").Press("2 end").Shows("▸ CV", "to CV of 100")
	ui := tuitest.Start(t, "mycoload-plus", "peers=5000", "types=2", "population.typing=round-robin").Press("2 g").Answer("10")
	ui.Shows("of A's 2,500").Press("/").Answer("4999").Shows("▸ p4999", "Type B")
}

func TestWithoutAnOverlay(t *testing.T) {
	tuitest.Start(t, "demo", "protocols=[]").Press("2").Shows("No overlay is running")
}

func TestFaultsShowBeforeTheirRepairCanBeFollowed(t *testing.T) {
	ui := tuitest.Start(t, "mycoload", "peers=60", "types=3", "network.delay=50ms").Resize(160, 48).Press("2 g").Answer("40")
	ui.Shows("Queues in A", "cycles of work").Press("enter K").Shows("✕ gone").Press("esc")
	ui.StepUntil("for a link", 40).Shows("╭ Steps")
}

func TestAPeerThatIsGoneHasOneCross(t *testing.T) {
	ui := tuitest.Start(t, "mycoload", "peers=60", "types=3").Resize(160, 48).Press("2 g").Answer("40")
	text := ui.Press("enter K esc").Shows("all 59 peers", "✕ gone").Text()
	if crosses := strings.Count(text, "✕") - 1; crosses != 1 { // the other is the legend's
		t.Errorf("%d crosses for one hypha:\n%s", crosses, text)
	}
}

func TestTheStepsOfAnInspectedPeerLeaveThePictureInSight(t *testing.T) {
	ui := tuitest.Start(t, "mycoload", "peers=60", "types=3").Resize(160, 48).Press("2 g").Answer("30")
	ui.Press("enter N").Shows("╭ Overlay", "╭ Type A", "╭ Steps")
}
