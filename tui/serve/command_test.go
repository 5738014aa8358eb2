//go:build unix

package serve_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/crypto/ssh"

	"peerscope/cli"
	"peerscope/presets"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("PEERSCOPE_TEST_COMMAND") != "" {
		cli.Main()
	}
	os.Exit(m.Run())
}

// A process is `peerscope serve` on loopback.
type process struct {
	*host
	cmd    *exec.Cmd
	port   string
	folder string
}

func startProcess(t testing.TB, args ...string) *process {
	p := &process{host: &host{t: t, log: new(transcript)}, folder: t.TempDir()}
	keyPath, stdout := filepath.Join(t.TempDir(), "key"), new(transcript)
	p.cmd = exec.Command(must(os.Executable()), append([]string{"serve", "--listen", "127.0.0.1:0", "--host-key", keyPath}, args...)...)
	// The server's own terminal has no colours, which must not matter.
	p.cmd.Dir, p.cmd.Env = p.folder, []string{"PEERSCOPE_TEST_COMMAND=1", "TERM=dumb", "NO_COLOR=1"}
	p.cmd.Stdout, p.cmd.Stderr = stdout, p.log
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.cmd.Process.Kill() })
	stdout.await(t, "Ctrl-C")
	p.port = regexp.MustCompile(`ssh -p (\d+) 127.0.0.1`).FindStringSubmatch(stdout.String())[1]
	p.address, p.key = "127.0.0.1:"+p.port, must(ssh.ParsePrivateKey(must(os.ReadFile(keyPath)))).PublicKey()
	stdout.await(t, ssh.FingerprintSHA256(p.key))
	return p
}

func (p *process) terminate() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	if err := p.cmd.Wait(); err != nil {
		p.t.Errorf("%v\n%s", err, p.log)
	}
}

// openSSH returns the real client, cut off from the user's own files and agent.
func (p *process) openSSH(args ...string) *exec.Cmd {
	if _, err := exec.LookPath("ssh"); err != nil {
		p.t.Skip("OpenSSH's client is not installed")
	}
	known := filepath.Join(p.t.TempDir(), "known_hosts")
	if err := os.WriteFile(known, fmt.Appendf(nil, "[127.0.0.1]:%s %s", p.port, ssh.MarshalAuthorizedKey(p.key)), 0o600); err != nil {
		p.t.Fatal(err)
	}
	cmd := exec.Command("ssh", append([]string{
		"-F", os.DevNull, "-p", p.port, "-oUserKnownHostsFile=" + known, "-oStrictHostKeyChecking=yes", "-oIdentityFile=none", "-oIdentityAgent=none",
	}, args...)...)
	cmd.Env = []string{"TERM=xterm-256color"}
	return cmd
}

func TestOpenSSHWatchesAClassUntilSIGTERM(t *testing.T) {
	teacher := newKey()
	p := startProcess(t, "--paused", "--classroom", "--presenters", keyFile(t, teacher))
	cmd, student := p.openSSH("127.0.0.1"), newTerminal(t, 120, 30)
	file := must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 30}))
	defer file.Close()
	student.keys = file
	go func() { _, _ = file.WriteTo(student) }()
	student.shows("cycle 0", "  viewer  ").raw.await(t, "38;5;")
	presenter := p.visit("presenter", teacher).press("nnn")
	student.shows("cycle 3").press("s").shows("printed when you quit")

	p.terminate()
	presenter.ends(0, "The server is stopping")
	student.raw.await(t, "The server is stopping")
	student.raw.await(t, "cycles = 3")
	student.isRestored()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	if files := must(os.ReadDir(p.folder)); len(files) > 0 {
		t.Errorf("a visitor's save made %v on the host", files)
	}
}

func TestTheHostKeepsAClassThatWasChanged(t *testing.T) {
	teacher := newKey()
	p := startProcess(t, "--paused", "--presenters", keyFile(t, teacher))
	p.visit("presenter", teacher).press("nnx").shows("replaced").press("q").ends(0, "")
	p.terminate()
	if run := must(presets.Load(filepath.Join(p.folder, "demo-2.toml"))); run.Events[len(run.Events)-1].Do != "replace" {
		t.Errorf("the kept run has the events %v", run.Events)
	}
}

func TestOpenSSHIsRefusedPolitely(t *testing.T) {
	p := startProcess(t, "--paused", "--max-visitors", "1")
	refused := func(want string, args ...string) {
		t.Helper()
		if out, err := p.openSSH(args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("ssh %v: %v, %q; want %q", args, err, out, want)
		}
	}
	refused("needs a terminal", "-T", "127.0.0.1")
	refused("runs no commands", "-tt", "127.0.0.1", "echo hello")
	refused("subsystem request failed", "-s", "127.0.0.1", "sftp")
	refused("forwarding failed", "-W", p.address, "127.0.0.1")
	p.visit("first").shows("cycle 0")
	refused("limit of visitors is 1", "-tt", "127.0.0.1")
	p.fillWithSilentConnections(64)
	refused("limit of connections is 65", "-tt", "127.0.0.1")
}
