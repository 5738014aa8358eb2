// Package version names the build, since results may differ between builds.
package version

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
)

const unknown = "devel"

// String returns the tag or commit that the go command recorded in the
// program, or "devel" if it recorded none.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return unknown
}

// Exact is the same only for builds that give the same results. It adds to
// String the architecture, which decides how numbers are rounded. For a build
// with uncommitted changes or a module from a folder, it adds the program's checksum.
func Exact() (string, error) {
	name := String()
	pinned := name != unknown && !strings.HasSuffix(name, "+dirty")
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			pinned = pinned && module.Replace == nil
		}
	}
	if pinned {
		return name + " " + runtime.GOARCH, nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer program.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, program)
	return fmt.Sprintf("%s build %.6x", name, sum.Sum(nil)), err
}
