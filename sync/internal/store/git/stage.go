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
	count   int            // of changes ever recorded
	unsure  map[commit]int // pushes that got no clear answer, with the count at each
}

type change struct {
	offset, size int64
	deleted      bool
	number       int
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
	s.spool, err = os.CreateTemp(s.dir, "spool-")
	if err != nil {
		return err
	}
	return os.Remove(s.spool.Name())
}

func (s *stage) record(key store.Key, c change) {
	if s.changes == nil {
		s.changes = map[store.Key]change{}
	}
	s.count++
	c.number = s.count
	s.changes[key] = c
}

// doubt notes that c, which holds every change so far, may be on the host.
func (s *stage) doubt(c commit) {
	if s.unsure == nil {
		s.unsure = map[commit]int{}
	}
	s.unsure[c] = s.count
}

// settle drops the changes of a push that landed unheard. Sent again much later, they would bring
// back a body that another machine has purged since.
func (s *stage) settle(landed func(commit) (bool, error)) error {
	for c, count := range s.unsure {
		if yes, err := landed(c); err != nil {
			return err
		} else if yes {
			maps.DeleteFunc(s.changes, func(_ store.Key, sent change) bool { return sent.number <= count })
		}
	}
	s.unsure = nil
	return nil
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
