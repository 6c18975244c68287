package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4/table"
	"golang.org/x/sys/unix"
)

// Badger maps its tables and never lets go of a page, so work on every note would leave the whole cache
// resident. This file gives the pages back: soon after reading, and during it once there are too many.
const (
	releaseAfter = 2 * time.Second
	maxMapped    = 32 << 20 // bytes that reading may bring in between one release and the next
	checkEvery   = 16       // reads; each may bring in 64 KiB of every table that it looks at
)

// afterRead needs no lock held.
func (c *Cache) afterRead() {
	if c.touched.CompareAndSwap(false, true) {
		time.AfterFunc(releaseAfter, c.releaseAll)
	}
	if c.reads.Add(1)%checkEvery == 0 && c.mapped.TryLock() {
		defer c.mapped.Unlock()
		if mappedBytes() > c.mapped.rest+maxMapped {
			c.releaseKnown()
		}
	}
}

func (c *Cache) releaseAll() {
	c.mapped.Lock()
	defer c.mapped.Unlock()
	c.touched.Store(false)
	c.mapped.db = nil
	c.releaseKnown()
}

// mappedTables says where one opening of badger has its tables. It is locked while any may be unmapped.
type mappedTables struct {
	sync.Mutex
	db   *database // nil if they have to be looked for
	at   []mapping
	rest int // the bytes of all files that were resident after the last release
}

// releaseKnown needs c.mapped locked. It may miss the newest tables.
func (c *Cache) releaseKnown() {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.db == nil {
		return
	}
	if c.mapped.db != c.db {
		c.mapped.db, c.mapped.at = c.db, listedMappings(c.dir)
	}
	release(c.mapped.at)
	c.mapped.rest = mappedBytes()
}

// release leaves pages to the kernel's cache, where the next read finds them. The advice would erase any
// other kind of memory, so it is only for tables that badger has listed, and has not merged since.
func release(tables []mapping) {
	for _, m := range tables {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED)
	}
}

func listedMappings(dir string) (found []mapping) {
	ids, _ := listTables(dir)
	mapped := mappingsIn(dir)
	for _, id := range ids {
		if m, ok := mapped[table.IDToFilename(id)]; ok {
			found = append(found, m)
		}
	}
	return found
}

type mapping struct{ start, end uintptr }

// mappingsIn finds the mapped files of a directory by name. Like mappedBytes, it finds nothing but on Linux.
func mappingsIn(dir string) map[string]mapping {
	dir, _ = filepath.EvalSymlinks(dir)
	maps, _ := os.ReadFile("/proc/self/maps")
	files := map[string]mapping{}
	for line := range strings.SplitSeq(string(maps), "\n") {
		var m mapping
		if _, name, inside := strings.Cut(line, " "+dir+"/"); inside {
			if _, err := fmt.Sscanf(line, "%x-%x", &m.start, &m.end); err == nil {
				files[name] = m
			}
		}
	}
	return files
}

func mappedBytes() int {
	var total, resident, files int
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &total, &resident, &files)
	return files * os.Getpagesize()
}
