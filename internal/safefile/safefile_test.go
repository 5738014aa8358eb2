package safefile

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNothingIsOverwrittenOrHalfWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := Create("run.toml", Bytes([]byte("first"))); err != nil {
		t.Fatal(err)
	}
	if err := Create("run.toml", Bytes([]byte("second"))); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating a file twice gave %v", err)
	}
	if name, err := CreateNumbered("run.toml", Bytes([]byte("third"))); name != "run-2.toml" || err != nil {
		t.Errorf("got %q, %v", name, err)
	}
	if err := Replace("run-2.toml", Bytes([]byte("fourth"))); err != nil {
		t.Error(err)
	}
	broken := errors.New("broken")
	err := Replace("run.toml", func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return broken
	})
	if !errors.Is(err, broken) {
		t.Errorf("a failed write gave %v", err)
	}

	got := map[string]string{}
	entries, _ := os.ReadDir(".")
	for _, e := range entries {
		data, _ := os.ReadFile(e.Name())
		got[e.Name()] = string(data)
	}
	if want := map[string]string{"run.toml": "first", "run-2.toml": "fourth"}; !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestErrorNamesTheFileAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "run.toml")
	err := Create(path, Bytes(nil))
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), tempPrefix) {
		t.Errorf("got %v", err)
	}
}
