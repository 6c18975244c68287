package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dgraph-io/badger/v4/table"
	"golang.org/x/sys/unix"
)

// releaseAfter is how long the pages that a read has touched stay with this process. Badger maps its
// tables and never lets go of a page, so reading every note would leave the whole cache resident.
// docs/benchmarks.md has what this saves.
const releaseAfter = 2 * time.Second

func (c *Cache) releaseSoon() {
	if c.touched.CompareAndSwap(false, true) {
		time.AfterFunc(releaseAfter, c.release)
	}
}

// release leaves the tables' pages to the kernel's cache, where the next read finds them. The advice
// would erase any other kind of memory, so it is given only for tables that badger has listed, which
// stay mapped for as long as the locks are held.
func (c *Cache) release() {
	c.upkeep.Lock()
	defer c.upkeep.Unlock()
	c.mu.RLock()
	defer c.mu.RUnlock()
	c.touched.Store(false)
	if c.db == nil {
		return
	}
	ids, _ := listTables(c.dir)
	dir, _ := filepath.EvalSymlinks(c.dir)
	mapped := mappedFiles()
	for _, id := range ids {
		if m, ok := mapped[table.NewFilename(id, dir)]; ok {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED)
		}
	}
}

type mapping struct{ start, end uintptr }

// mappedFiles finds nothing but on Linux, where alone there is a mount to read every note through.
func mappedFiles() map[string]mapping {
	maps, _ := os.ReadFile("/proc/self/maps")
	files := map[string]mapping{}
	for line := range strings.SplitSeq(string(maps), "\n") {
		var m mapping
		if _, path, named := strings.Cut(line, " /"); named {
			if _, err := fmt.Sscanf(line, "%x-%x", &m.start, &m.end); err == nil {
				files["/"+path] = m
			}
		}
	}
	return files
}
