package main

import "runtime/debug"

// By default Go collects garbage whenever the heap has doubled. That is too often for a short command,
// whose heap is a few megabytes, and too seldom for a vault of 50,000 notes. So the heap may grow by
// heapGrowth percent, and the ballast adds that share of itself. It is never touched, and takes no memory.
const heapGrowth = 30

var ballast []byte

func paceCollection() {
	debug.SetGCPercent(-1) // or making the ballast would start a collection
	ballast = make([]byte, 64<<20)
	debug.SetGCPercent(heapGrowth)
}
