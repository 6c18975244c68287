package cache

import (
	"errors"
	"os"
	"sync"

	"github.com/dgraph-io/badger/v4"
)

// openCopy makes a database that syncs its files only as it closes them, since nothing relies on it before that.
func openCopy(dir string) (*badger.DB, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	if err := errors.Join(checkUsable(dir), checkFormat(dir)); err != nil {
		return nil, err
	}
	return badger.Open(settings(dir).WithSyncWrites(false))
}

// A copier fills a new database in batches, and keeps none of it resident.
type copier struct {
	db      *badger.DB
	batch   *badger.WriteBatch
	size    int
	inOrder bool // so no two tables overlap, and each can move to the lower level by itself
}

// put deletes the key if value is nil.
func (c *copier) put(key, value []byte) (err error) {
	if value == nil {
		err = c.batch.Delete(key)
	} else {
		err = c.batch.Set(key, value)
	}
	if c.size += len(key) + len(value); err == nil && c.size >= refreshBytes {
		// Others use the disk too. The next batch must fit, and still leave room for commits.
		err = errors.Join(c.flush(), checkRoom(c.db.Opts().Dir, reserve+flushRoom))
		c.batch, c.size = c.db.NewWriteBatch(), 0
	}
	return err
}

func (c *copier) flush() error {
	err := c.batch.Flush()
	if err == nil && c.inOrder {
		err = c.db.Flatten(1)
	}
	release(listedMappings(c.db.Opts().Dir))
	return err
}

// A keyLog notes which keys are committed between start and stop.
type keyLog struct {
	mu   sync.Mutex
	keys map[string]bool
}

func (l *keyLog) start() { l.swap(map[string]bool{}) }
func (l *keyLog) stop()  { l.swap(nil) }

// take returns the keys noted so far, and goes on with none.
func (l *keyLog) take() map[string]bool { return l.swap(map[string]bool{}) }

func (l *keyLog) swap(next map[string]bool) map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	keys := l.keys
	l.keys = next
	return keys
}

func (l *keyLog) add(writes []Write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.keys == nil {
		return
	}
	for _, w := range writes {
		l.keys[string(w.Table.key(w.Key))] = true
	}
}
