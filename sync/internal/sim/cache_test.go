package sim

import (
	"slices"
	"strings"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/note"
)

type slot struct {
	table cache.Table
	key   string
}

// A memory is a machine's cache and backups as one process reaches them. A commit is durable and whole.
type memory struct{ p *process }

func (c memory) Get(table cache.Table, key string) ([]byte, error) {
	if err := c.p.alive(); err != nil {
		return nil, err
	}
	if value, ok := c.p.m.cache[slot{table, key}]; ok {
		return []byte(value), nil
	}
	return nil, cache.ErrNotFound
}

func (c memory) Each(table cache.Table, prefix string, visit func(string, []byte) bool) error {
	var keys []string
	for at := range c.p.m.cache {
		if at.table == table && strings.HasPrefix(at.key, prefix) {
			keys = append(keys, at.key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		if !visit(key, []byte(c.p.m.cache[slot{table, key}])) {
			break
		}
	}
	return c.p.alive()
}

func (c memory) Commit(writes ...cache.Write) error {
	if err := c.p.writing("commit", ""); err != nil {
		return err
	}
	for _, w := range writes {
		if w.Value == nil {
			delete(c.p.m.cache, slot{w.Table, w.Key})
		} else {
			c.p.m.cache[slot{w.Table, w.Key}] = string(w.Value)
		}
	}
	return nil
}

func (c memory) Condemn(cause error) error {
	c.p.m.fail(misbehaves, "%s cannot read its own cache: %v", c.p.m, cause)
	return cause
}

func (c memory) Scrub() error { return c.p.alive() }

func (c memory) Keep(name note.Name, id note.ID, _ []byte, now time.Time) error {
	err := c.p.writing("back up", string(name))
	if err == nil {
		c.p.m.backups = append(c.p.m.backups, backup.Copy{Name: name, Revision: id, Time: now})
	}
	return err
}

func (c memory) Of(name note.Name) ([]backup.Copy, error) {
	return slices.DeleteFunc(slices.Clone(c.p.m.backups), func(b backup.Copy) bool { return b.Name != name }), c.p.alive()
}

func (c memory) Remove(gone backup.Copy) error {
	err := c.p.writing("remove a backup of", string(gone.Name))
	if err == nil {
		c.p.m.backups = slices.DeleteFunc(c.p.m.backups, func(b backup.Copy) bool { return b == gone })
	}
	return err
}
