// Command release builds peerscope's release archives. Run it from the root of
// the checkout:
//
//	go run ./internal/release [-out DIR] [OS/ARCH...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"peerscope/internal/safefile"
)

var (
	platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	// completions gives each shell's script the name under which that shell looks for it.
	completions = map[string]string{"bash": "peerscope.bash", "zsh": "_peerscope", "fish": "peerscope.fish", "powershell": "peerscope.ps1"}
)

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	if flag.NArg() > 0 {
		platforms = flag.Args()
	}
	if err := release(*out); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(out string) error {
	stage, err := os.MkdirTemp("", "peerscope-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	folder := filepath.Join(stage, "peerscope")
	if err := errors.Join(os.MkdirAll(out, 0o777), addManuals(folder)); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		name, archive, err := build(platform, stage, folder)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := safefile.Replace(filepath.Join(out, name), safefile.Bytes(archive)); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return safefile.Replace(filepath.Join(out, "SHA256SUMS"), safefile.Bytes(sums.Bytes()))
}

// addManuals fills folder with what every archive holds beside the program.
func addManuals(folder string) error {
	err := errors.Join(
		os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs")),
		os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("examples")),
		os.Mkdir(filepath.Join(folder, "completions"), 0o777),
		copyInto(folder, "README.md"), copyInto(folder, "CHANGELOG.md"))
	if err != nil {
		return err
	}
	for shell, name := range completions {
		script, err := goCommand(nil, "run", ".", "completion", shell)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, "completions", name), script, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func copyInto(folder, name string) error {
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, name), content, 0o666)
}

// build compiles the program into folder and returns stage as an archive.
func build(platform, stage, folder string) (name string, archive []byte, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	program, ext, pack := filepath.Join(folder, "peerscope"), ".tar.gz", packTar
	if system == "windows" {
		program, ext, pack = program+".exe", ".zip", packZip
	}
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}
	if _, err := goCommand(env, "build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", program, "."); err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	err = errors.Join(pack(&packed, os.DirFS(stage)), os.Remove(program))
	return fmt.Sprintf("peerscope-%s-%s%s", system, arch, ext), packed.Bytes(), err
}

func goCommand(env []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	return cmd.Output()
}

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
