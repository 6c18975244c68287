package git

import (
	"io"
	"maps"
	"os"
	"slices"

	"ohmem/sync/internal/store"
)

// A stage holds the puts and deletes that await a swap. Their bytes are in a file without a name,
// so a large first push needs little memory and a crash leaves nothing behind.
type stage struct {
	dir     string
	spool   *os.File
	end     int64
	changes map[store.Key]change
}

type change struct {
	offset, size int64
	deleted      bool
}

func (s *stage) put(key store.Key, data []byte) error {
	if s.spool == nil {
		if err := s.openSpool(); err != nil {
			return err
		}
	}
	if _, err := s.spool.WriteAt(data, s.end); err != nil {
		return err
	}
	s.record(key, change{offset: s.end, size: int64(len(data))})
	s.end += int64(len(data))
	return nil
}

func (s *stage) openSpool() (err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	if s.spool, err = os.CreateTemp(s.dir, "spool-"); err != nil {
		return err
	}
	return os.Remove(s.spool.Name())
}

func (s *stage) record(key store.Key, c change) {
	if s.changes == nil {
		s.changes = map[store.Key]change{}
	}
	s.changes[key] = c
}

func (s *stage) reader(c change) io.Reader { return io.NewSectionReader(s.spool, c.offset, c.size) }

func (s *stage) writeTo(w *importer, root string) error {
	for _, key := range slices.Sorted(maps.Keys(s.changes)) {
		if c := s.changes[key]; c.deleted {
			w.delete(root + string(key))
		} else if err := w.put(root+string(key), c.size, s.reader(c)); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) drop() {
	if s.spool != nil {
		s.spool.Close()
	}
	*s = stage{dir: s.dir}
}
