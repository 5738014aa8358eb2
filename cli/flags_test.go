//go:build unix

package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// program returns one of TestMain's programs, to be run in a folder of its own.
func program(t *testing.T, line string) *exec.Cmd {
	words := strings.Fields(line)
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir = t.TempDir()
	return cmd
}

const smallSweep = "peerscope sweep unbalanced --set peers=20 --cycles 20 --vary load=0.3,0.9 --seeds 2 --metrics rto"

func TestFilesAreWrittenThoughNobodyReadsTheOutput(t *testing.T) {
	for line, file := range map[string]string{
		smallSweep + " --set churn.graceful=1 --out out": "results.csv",
		"peerscope reproduce geometry --quick --out out": "report.md",
	} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		reader.Close()
		cmd := program(t, line)
		cmd.Stdout, cmd.Stderr = writer, writer
		if err := cmd.Run(); err != nil {
			t.Errorf("%s: %v", line, err)
		}
		writer.Close()
		if _, err := os.Stat(filepath.Join(cmd.Dir, "out", file)); err != nil {
			t.Error(err)
		}
	}
}

func TestAFullDiskIsNotBadInput(t *testing.T) {
	cmd := program(t, "sh -c -")
	cmd.Args[2] = "ulimit -f 0; " + smallSweep + " --out out"
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exitFailed || !bytes.Contains(out, []byte("sweep.json")) {
		t.Errorf("%v: %s", cmd.ProcessState, out)
	}
}

func TestAFoldersNameStaysText(t *testing.T) {
	out, err := program(t, smallSweep+" --out a\x1b[2J\u202eb").CombinedOutput()
	if err != nil || bytes.ContainsAny(out, "\x1b\u202e") || !bytes.Contains(out, []byte("Wrote a")) {
		t.Errorf("%v: %q", err, out)
	}
}

func TestASignalEndsEvenACycleThatHangs(t *testing.T) {
	for line, signal := range map[string]syscall.Signal{
		"faultyscope run faulty --set faulty.fault=hang":             syscall.SIGTERM,
		"faultyscope sweep faulty --set faulty.fault=hang --out out": syscall.SIGINT,
	} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			cmd := program(t, line)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// The cycle would take an hour, so a busy machine cannot blur the result.
			defer time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
			if !appears(filepath.Join(cmd.Dir, "stalled")) {
				t.Fatal("the cycle never began")
			}
			_ = cmd.Process.Signal(signal)
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
				t.Error(cmd.ProcessState)
			}
		})
	}
}
