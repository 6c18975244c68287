package main

import (
	"os"
	"runtime/debug"
)

// paceCollection returns a ballast for the caller to keep alive. By default Go collects garbage whenever
// the heap has doubled. That is too often for a short command, whose heap is a few megabytes, and too seldom
// for a vault of 50,000 notes. So the heap may grow by 30%, and by 30% of the ballast, which is never touched
// and takes no memory.
func paceCollection() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(30)
	return make([]byte, 64<<20)
}
