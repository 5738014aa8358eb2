// Package version names the build, since results may differ between builds.
package version

import "runtime/debug"

// String returns the tag or commit that the go command recorded in the
// program, or "devel" if it recorded none.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
