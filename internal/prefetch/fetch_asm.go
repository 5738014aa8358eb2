//go:build amd64 || arm64

package prefetch

import "unsafe"

//go:noescape
func fetch(table unsafe.Pointer, stride, bytes uintptr, mask uint64, keys []uint64)
