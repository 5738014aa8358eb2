// Package examples tests that the examples need nothing that a user lacks.
package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestFromAModuleOutsideTheCheckout(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	checkout, _ := filepath.Abs("..")
	dir := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, example := range []string{"averaging", "kademlia", "plumtree", "cyclon"} {
		must(os.CopyFS(filepath.Join(dir, example), os.DirFS(example)))
	}
	// Starting from the checkout's requirements keeps the test off the network.
	for _, file := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(checkout, file))
		must(err)
		must(os.WriteFile(filepath.Join(dir, file), data, 0o666))
	}
	run := func(want, program string, args ...string) {
		t.Helper()
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("%s %v: %v, want %q in\n%s", program, args, err, want, out)
		}
	}
	run("", "go", "mod", "edit", "-module=mine", "-require=peerscope@v0.0.0", "-replace=peerscope="+checkout)
	run("", "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", "bin/", "./...")
	averaging := filepath.Join(dir, "bin", "averaging")
	run("by gossip", averaging, "presets")
	run("[averaging]", averaging, "presets", "show", "averaging")
	run(`"averaging_error": 0.`, averaging, "run", "averaging", "--format", "json")
	run("*", averaging, "compare", "averaging", "--vary", "averaging.contacts=1,20", "--cycles", "50")
	run("4 runs", averaging, "sweep", "averaging", "--vary", "averaging.epoch=5,25", "--seeds", "2", "--metrics", "averaging_error", "--out", "out")
	kademlia, plumtree := filepath.Join(dir, "bin", "kademlia"), filepath.Join(dir, "bin", "plumtree")
	small := []string{"--set", "peers=60", "--cycles", "30"}
	run("value", kademlia, append(small, "run", "kademlia", "--samples", "kademlia_latency_ms")...)
	run(`kind="kademlia"`, kademlia, "export", "kademlia", "--set", "peers=30", "--at", "5")
	run("find node", kademlia, append(small, "trace", "kademlia", "--from", "30")...)
	run("plumtree+cyclon", plumtree, append(small, "compare", "plumtree", "--vary", "plumtree.sampler=newscast,cyclon", "--seeds", "2")...)
	run("plumtree_copies", plumtree, append(small, "compare", "plumtree", "--vary", "plumtree.flood=false,true", "--seeds", "2")...)
}
