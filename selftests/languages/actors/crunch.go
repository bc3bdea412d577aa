// SPDX-License-Identifier: GPL-2.0-only

package main

import "time"

var state uint64

// It has no frame of its own, so frame pointers alone would skip its caller.
//
//go:noinline
func crunch() {
	for i := uint64(0); i < 100000; i++ {
		state = state*31 + i
	}
}

//go:noinline
func serve() {
	for start := time.Now(); time.Since(start) < time.Second; {
		crunch()
	}
}

func main() {
	serve()
}
