package daemon

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseTables has the kernel reclaim the pages of the cache's tables, which badger maps and never
// lets go of. A note that has been read through the mount is in the kernel's cache of that already.
func releaseTables() {
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &from, &to); err == nil && strings.HasSuffix(line, ".sst\n") {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_PAGEOUT) // harmless whatever is there by now
		}
	}
}
