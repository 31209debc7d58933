// For go build -pgo: a hot call through an interface, a hot function that is too large to be
// inlined without a profile, and a system call made from assembly.
package main

import "syscall"

type shape interface{ area(n int) int }
type square struct{ side int }
type circle struct{ radius int }

func (s *square) area(n int) int { return mix(s.side*s.side + n) }
func (c *circle) area(n int) int { return 3*c.radius*c.radius + n }

func mix(x int) int {
	for i := 0; i < 4; i++ {
		x = x*31 + x>>3 ^ x>>7 + x<<2 ^ x>>11 + x<<5 ^ x>>13 + x<<9 ^ x>>17
		x = x*37 + x>>4 ^ x>>6 + x<<3 ^ x>>12 + x<<6 ^ x>>14 + x<<8 ^ x>>19
		x = x*41 + x>>5 ^ x>>8 + x<<1 ^ x>>10 + x<<4 ^ x>>15 + x<<7 ^ x>>18
	}
	return x
}

func measure(s shape, n int) int {
	return s.area(n)
}

//go:noinline
func total(shapes []shape, turns int) (sum int) {
	for i := 0; i < turns; i++ {
		sum += measure(shapes[i%len(shapes)], i)
		if i%64 == 0 {
			syscall.Getppid()
		}
	}
	return sum
}

func main() {
	shapes := []shape{&circle{1}}
	for side := 1; side < 16; side++ {
		shapes = append(shapes, &square{side})
	}
	println(total(shapes, 30000000))
}
