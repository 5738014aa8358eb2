package serve_test

import (
	"bytes"
	"encoding/base64"
	"io"
	"net"
	"os"
	"regexp"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"peerscope/lessons"
	"peerscope/tui/serve"
	"peerscope/world"
)

func classroom(t *testing.T, teacher ssh.Signer) func(*serve.Config) {
	return func(c *serve.Config) { c.Presenters = keyFile(t, teacher) }
}

func TestEachVisitorHasAWorld(t *testing.T) {
	h := start(t, nil)
	a, b := h.visit("a").shows("cycle 0"), h.visit("b").shows("cycle 0")
	a.press("nnnL").shows("cycle 3", "load 90%")
	b.press("n").shows("cycle 1", "load 80%")
	a.press("qd").ends(0, "")
	b.press("n").shows("cycle 2")
}

func TestPresenterDrivesAndViewersFork(t *testing.T) {
	teacher := newKey()
	h := start(t, classroom(t, teacher))
	presenter := h.visit("anyone", teacher).shows("presenter, 0 viewers")
	keyless, keyed := h.visit("a").shows("  viewer  "), h.visit("b", newKey()).shows("viewer, with 1 other")
	presenter.press("nnnnn")
	keyless.shows("cycle 5").press("n").shows("Only a presenter").press("3").shows("successor")
	keyed.shows("cycle 5", "optimality").press("F").shows("private copy", "cycle 5").press("Lnn").shows("cycle 7", "load 90%")
	presenter.press("n").shows("cycle 6", "load 80%", "optimality")
	keyed.press("F").shows("cycle 6", "load 80%", "viewer, with 1 other")
	keyed.press("F").shows("cycle 7", "load 90%")
	keyless.press("q").ends(0, "")
	presenter.shows("presenter, 1 viewer")
}

func TestLessonsAndTheMouseOverSSH(t *testing.T) {
	const clickOnTheThirdTab = "\x1b[<0;27;2M\x1b[<0;27;2m"
	start(t, nil).visit("a").shows("cycle 0").press(clickOnTheThirdTab).shows("successor").press("T\r").shows("1 of 9").press("\r").shows("2 of 9")

	teacher := newKey()
	h := start(t, func(c *serve.Config) {
		classroom(t, teacher)(c)
		c.Scenario = must(lessons.Get("geometries"))
	})
	student := h.visit("a").shows("cycle 0")
	presenter := h.visit("anyone", teacher).shows("ring, as in Chord")
	student.shows("ring, as in Chord", "Few links").press("8").shows("f follow")
	presenter.press("\r\r\r\r")
	student.shows("The tree", "Checks").press("f").shows("tree, as in Tapestry")
	student.press("T\r").shows("private copy", "Welcome").press("F").shows("tree, as in Tapestry", "The tree")
}

func TestPresenterWithSeveralKeys(t *testing.T) {
	teacher := newKey()
	h := start(t, classroom(t, teacher))
	h.visit(serve.PresenterUser, newKey(), newKey(), teacher).shows("presenter, 0 viewers")
	if _, err := h.dial(serve.PresenterUser, newKey()); err == nil {
		t.Error("the presenter's name alone was enough")
	}
}

func TestAuthorizedKeysFollowTheFile(t *testing.T) {
	early, late, teacher := newKey(), newKey(), newKey()
	path := keyFile(t, early)
	h := start(t, func(c *serve.Config) { c.AuthorizedKeys, c.Presenters = path, keyFile(t, teacher) })
	admits := func(want bool, keys ...ssh.Signer) {
		t.Helper()
		if _, err := h.dial("student", keys...); (err == nil) != want {
			t.Errorf("admitted: %v, want %v", err == nil, want)
		}
	}
	admits(true, early)
	admits(true, teacher)
	admits(false, late)
	admits(false)
	writeKeys(t, path, late)
	admits(true, late)
	admits(false, early)
	writeKeys(t, path)
	admits(false, late)
	h.log.await(t, "holds no public key")
}

func TestColoursFollowTheClient(t *testing.T) {
	h := start(t, nil)
	for _, c := range []struct{ term, variable, want, unwanted string }{
		{"xterm-256color", "COLORTERM=truecolor", "38;2;92;200;255", "38;5;"},
		{"tmux-256color", "COLORTERM=truecolor", "38;2;92;200;255", "38;5;"},
		{"xterm-256color", "LANG=C", "38;5;", "38;2;"},
		{"xterm", "LANG=C", ";36", "38;"},
		{"xterm-256color", "NO_COLOR=1", ";1m", "38;"},
	} {
		raw := h.open(must(h.dial("a")), c.term, 80, 24, c.variable).shows("optimality").raw.String()
		if !strings.Contains(raw, c.want) || strings.Contains(raw, c.unwanted) {
			t.Errorf("%s with %s should get %q and no %q", c.term, c.variable, c.want, c.unwanted)
		}
	}
	const white, darkBlue = "\x1b]11;rgb:ffff/ffff/ffff\a", "38;2;11;114;196"
	h.open(must(h.dial("a")), "xterm-kitty", 80, 24).press(white).raw.await(t, darkBlue)
}

func TestSavedRunGoesToTheVisitor(t *testing.T) {
	term := start(t, nil).visit("a").press("nnxnns").shows("printed when you quit", "may also")
	term.raw.await(t, "\x1b]52;")
	term.press("q").ends(0, "# Save this as demo-4.toml")
	clipboard := must(base64.StdEncoding.DecodeString(regexp.MustCompile("\x1b]52;c;(.*?)\a").FindStringSubmatch(term.raw.String())[1]))
	run := must(world.ParseScenario("clipboard", clipboard, nil))
	if run.Cycles != 4 || len(run.Events) != 1 {
		t.Errorf("the saved run has %d cycles and the events %v", run.Cycles, run.Events)
	}
	if !strings.Contains(strings.ReplaceAll(term.raw.String(), "\r\n", "\n"), string(clipboard)) {
		t.Error("the printed run differs from the clipboard's")
	}
}

func TestUnsavedChangesArePrintedOrAskedAbout(t *testing.T) {
	h := start(t, nil)
	h.visit("a").press("nnx?q").shows("unsaved changes").press("s").ends(0, "# Save this as demo-2.toml")
	h.visit("a").press("nnnx\x03").ends(0, "# Save this as demo-3.toml")
	discards := h.visit("a").press("xqd")
	if discards.ends(0, ""); strings.Contains(discards.raw.String(), "Save this") {
		t.Error("a discarded run was printed")
	}
	stays := h.visit("a").press("nx").shows("replaced")
	h.stop()
	stays.ends(0, "do = 'replace'")
}

func TestNothingButTheInterface(t *testing.T) {
	h := start(t, nil)
	client := must(h.dial("a"))
	if out, err := must(client.NewSession()).CombinedOutput("echo hello"); err == nil || !bytes.Contains(out, []byte("runs no commands")) {
		t.Errorf("a command gave %q, %v", out, err)
	}
	if must(client.NewSession()).RequestSubsystem("sftp") == nil {
		t.Error("SFTP was accepted")
	}
	if _, err := client.Dial("tcp", h.address); err == nil {
		t.Error("local forwarding was accepted")
	}
	if _, err := client.Listen("tcp", "127.0.0.1:0"); err == nil {
		t.Error("remote forwarding was accepted")
	}
	for _, request := range []string{"auth-agent-req@openssh.com", "x11-req"} {
		if must(must(client.NewSession()).SendRequest(request, true, nil)) {
			t.Errorf("%s was accepted", request)
		}
	}
	h.open(client, "xterm", 120, 30).press("o/traffic.file\r").shows("No setting matches")
}

func TestUserNamesStayText(t *testing.T) {
	h := start(t, nil)
	h.visit("a\x1b[2J\nb\u202e" + strings.Repeat("c", 5000)).shows("cycle 0")
	if log := h.log.String(); strings.ContainsAny(log, "\x1b\u202e") || strings.Count(log, "\n") != 1 || len(log) > 300 {
		t.Errorf("the log is %q", log)
	}
}

func TestLimitsOfAWorld(t *testing.T) {
	h := start(t, func(c *serve.Config) { c.Limits.Peers, c.Limits.Speed = 250, 15 })
	h.visit("a").press("+++").shows("speed 15/s")
	h.visit("a").set("peers at the start", "251").shows("the limit here is 250")
	h.visit("a").press("Xjjj\r\r").shows("the limit here is 250")
}

func TestWindowSizes(t *testing.T) {
	h := start(t, nil)
	h.open(must(h.dial("a")), "xterm", 0, 0).shows("optimality")
	term := h.open(must(h.dial("a")), "xterm", 1<<30, 1<<30).shows("draws at most 400x120")
	_ = term.session.WindowChange(5, 20)
	term.shows("20x5 is too small")
}

func TestFullHouseStillTakesThePresenter(t *testing.T) {
	teacher := newKey()
	h := start(t, func(c *serve.Config) { c.Presenters, c.Limits.Visitors = keyFile(t, teacher), 1 })
	first := h.visit("a").shows("cycle 0")
	h.visit("b").ends(1, "this server is full")
	h.visit("c", teacher).shows("presenter")
	first.press("q").ends(0, "")
	h.visit("b").shows("cycle 0")
}

func TestIdleVisitorsLeaveUnlessAPresenterIsBusy(t *testing.T) {
	const idle = 1500 * time.Millisecond
	teacher := newKey()
	h := start(t, func(c *serve.Config) { c.Presenters, c.Limits.Idle = keyFile(t, teacher), idle })
	presenter, viewer := h.visit("a", teacher), h.visit("b")
	for range 20 {
		presenter.press("n")
		time.Sleep(idle / 15)
	}
	viewer.shows("cycle 20").ends(1, "No key was pressed for 1.5s")
}

func TestConnectionsWithoutAScreenAreClosed(t *testing.T) {
	h := start(t, func(c *serve.Config) { c.Limits.Handshake = time.Second })
	watching, loggedIn, silent := h.visit("a"), must(h.dial("b")), must(net.Dial("tcp", h.address))
	defer silent.Close()
	_ = silent.SetDeadline(time.Now().Add(30 * time.Second))
	if said := must(io.ReadAll(silent)); !bytes.Contains(said, []byte("no SSH greeting")) {
		t.Errorf("a silent client was told %q", said)
	}
	_ = loggedIn.Wait()
	watching.press("n").shows("cycle 1")
}

func TestEndlessPasteEndsTheVisit(t *testing.T) {
	start(t, nil).visit("a").shows("cycle 0").press("\x1b[200~"+strings.Repeat("a", 100<<10)).ends(1, "too much input")
}

// fragile is a protocol whose settings panic when they are checked, which the interface does.
type fragile struct {
	Broken bool `key:"broken" help:"Panics."`
}

func (*fragile) Step() {}

func (f *fragile) Validate(*world.Config) error {
	if f.Broken {
		panic("broken on purpose")
	}
	return nil
}

func init() {
	world.Register(world.Define("fragile", "Panics.", fragile{}, func(*world.World, *fragile) (world.Protocol, error) { return &fragile{}, nil }))
}

func TestPanicEndsOneVisit(t *testing.T) {
	h := start(t, func(c *serve.Config) { c.Scenario.Protocols = []string{"fragile"} })
	bystander := h.visit("a").shows("cycle 0")
	h.visit("b").set("fragile.broken", "true").ends(1, "something went wrong")
	h.log.await(t, "broken on purpose")
	bystander.press("n").shows("cycle 1")
}

// visitGoroutines lists those that a visitor causes on the server.
func visitGoroutines() string {
	var dump bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 1)
	ours := regexp.MustCompile(`serve\.\(\*(visit|window|painter|connection)\)|bubbletea|ultraviolet|handleConn|peerscope/tui(/live)?\.`)
	var found []string
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		if ours.MatchString(stack) && !strings.Contains(stack, "Memory).Guard") {
			found = append(found, stack)
		}
	}
	return strings.Join(found, "\n\n")
}

func TestNoWayOfLeavingLeaksAGoroutine(t *testing.T) {
	h := start(t, func(c *serve.Config) { c.Paused = false })
	vanishes, closes, quits := h.visit("a").shows("cycle"), h.visit("b").shows("cycle"), h.visit("c").shows("cycle")
	if visitGoroutines() == "" {
		t.Fatal("the check sees no visitor")
	}
	resizer := must(h.dial("d"))
	early := must(resizer.NewSession())
	_ = early.RequestPty("xterm", 24, 80, nil)
	for range 5 {
		_ = early.WindowChange(30, 100)
	}
	closes.session.Close()
	quits.press("q"+strings.Repeat("n", 1000)).ends(0, "")
	until(t, "two to leave", h.log.String, func() bool { return strings.Count(h.log.String(), "msg=left") == 2 })
	for _, client := range []*ssh.Client{vanishes.client, closes.client, quits.client, resizer} {
		client.Close()
	}
	until(t, "the goroutines to end", visitGoroutines, func() bool { return visitGoroutines() == "" })
}

func TestStalledClientBlocksNobody(t *testing.T) {
	teacher := newKey()
	h := start(t, func(c *serve.Config) { c.Presenters, c.Limits.Stall = keyFile(t, teacher), time.Second })
	presenter := h.visit("a", teacher).shows("cycle 0")
	stalled := must(must(h.dial("b")).NewSession())
	must(stalled.StdoutPipe()) // never read
	_ = stalled.Setenv("COLORTERM", "truecolor")
	shell(t, stalled, "xterm-256color", 400, 120)
	presenter.shows("1 viewer")
	// Each resize costs a whole screen, which fills SSH's window sooner.
	until(t, "the stall", h.log.String, func() bool {
		_ = stalled.WindowChange(120, 400)
		return strings.Contains(h.log.String(), "stopped reading")
	})
	presenter.press("n").shows("cycle 1", "0 viewers")
	h.stop()
	until(t, "the goroutines to end", visitGoroutines, func() bool { return visitGoroutines() == "" })
}

func TestBandwidthLimitSkipsFrames(t *testing.T) {
	const kilobytes = 5
	term := start(t, func(c *serve.Config) { c.Paused, c.Limits.Kilobytes = false, kilobytes }).visit("a").shows("optimality")
	time.Sleep(time.Second)
	began, before, cycle := time.Now(), len(term.raw.String()), term.cycle()
	until(t, "20 cycles", term.String, func() bool { return term.cycle() >= cycle+20 })
	const lastFrame = 8000
	if sent, most := len(term.raw.String())-before, int(time.Since(began).Seconds()*kilobytes*1000)+lastFrame; sent > most {
		t.Errorf("%d bytes were sent, and the limit is %d", sent, most)
	}
}

func TestHostKeyIsMadeOnceAndPrivate(t *testing.T) {
	var config serve.Config
	first := start(t, func(c *serve.Config) { c.HostKey += "/in/new/folder"; config = *c })
	second := start(t, func(c *serve.Config) { c.HostKey = config.HostKey })
	if mode := must(os.Stat(config.HostKey)).Mode(); mode != 0o600 || !bytes.Equal(first.key.Marshal(), second.key.Marshal()) {
		t.Errorf("the key has mode %v, or was made twice", mode)
	}
}
