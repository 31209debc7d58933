// Spins in the way that its argument names.
package main

import (
	"os"
	"runtime"
)

var sink uint64

func step(value uint64) uint64 { return value*value*value + 1 }

//go:noinline
func leaf(turns int) uint64 {
	value := uint64(1)
	for i := 0; i < turns; i++ {
		value = step(step(value))
	}
	return value
}

//go:noinline
func outer() { sink += leaf(50000000) }

// The runtime walks a stack from its system stack.
//
//go:noinline
func trace(text []byte) { sink += uint64(runtime.Stack(text, false)) }

func main() {
	if os.Args[1] == "spin" {
		outer()
		return
	}
	text := make([]byte, 4096)
	for i := 0; i < 100000; i++ {
		trace(text)
	}
}
