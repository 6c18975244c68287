package cache

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func nthBody(n int) Write {
	return Write{Bodies, fmt.Sprintf("%08x", uint32(n)*2654435761), bytes.Repeat([]byte{byte(n)}, 30<<10)}
}

// withCopyBegun fills a cache until it is being compacted by a copy, and returns what it wrote.
func withCopyBegun(t *testing.T, c *Cache) (written []Write) {
	for !exists(c.dir + ".new/MANIFEST") {
		written = append(written, nthBody(len(written)))
		must(t, c.Commit(written[len(written)-1]))
	}
	return written
}

func TestACopyGivesUpWhenOthersFillTheDisk(t *testing.T) {
	onSmallDisk(t, "size=500m", func(disk string) {
		c := opened(t, filepath.Join(disk, "cache"))
		written := withCopyBegun(t, c)
		c.mu.Lock() // which holds the copy up
		var room unix.Statfs_t
		filler, err := os.Create(disk + "/filler")
		must(t, errors.Join(err, unix.Statfs(disk, &room)))
		must(t, unix.Fallocate(int(filler.Fd()), 0, 0, int64(room.Bavail)*room.Bsize-56<<20))
		c.mu.Unlock()
		must(t, c.Close())
		wantStored(t, opened(t, c.dir), written...)
	})
}

func TestALargeCacheWithNoRoomForACopyIsStillCompacted(t *testing.T) {
	onSmallDisk(t, "size=230m", func(disk string) {
		const live = 1800
		c := opened(t, filepath.Join(disk, "cache"))
		for n := range 5 * live {
			must(t, c.Commit(nthBody(n%live)))
		}
		wantStored(t, c, nthBody(0), nthBody(live-1))
	})
}

func TestACopyDoesNotClearACacheThatWasCondemnedMeanwhile(t *testing.T) {
	c, err := Open(newDir(t))
	must(t, err)
	withCopyBegun(t, c)
	_ = c.Condemn(errors.New("a record is malformed"))
	_ = c.Close() // it may report the damage
	if opened(t, c.dir); !exists(c.dir + ".damaged") {
		t.Error("the cache was not set aside")
	}
}
