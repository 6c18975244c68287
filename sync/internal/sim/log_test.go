package sim

import (
	"bytes"
	"slices"
	"strconv"

	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// fullManifest is how many entries a manifest holds before the next push seals some.
const fullManifest = 128

// entries returns those of a manifest and of its segments, in no order.
func (w *world) entries(data []byte) []manifest.Entry {
	log, _ := manifest.Parse(data)
	entries := log.Entries
	for n, s := range log.Segments {
		sealed, _ := log.Open(n, w.bucket.objects[s.Key()])
		entries = append(entries, sealed...)
	}
	return entries
}

// published reports whether the store's log has this text for a note.
func (w *world) published(path string, t text) bool {
	hash := []byte(note.Sum([]byte(t)).String())
	return slices.ContainsFunc(w.entries(w.bucket.manifest), func(e manifest.Entry) bool {
		return bytes.Contains(e, hash) && bytes.Contains(e, []byte(`"path":"`+path))
	})
}

// crowd has a stranger fill the manifest, so that the machines seal, join and collect segments.
func (m *machine) crowd() {
	log, err := manifest.Parse(m.bucket.manifest)
	if err != nil || len(log.Entries) >= fullManifest {
		return
	}
	entry, _ := manifest.NewEntry(note.Revision{ID: m.newID(), Path: "other.md", Kind: note.Save})
	log.Entries = append(log.Entries, slices.Repeat([]manifest.Entry{entry}, fullManifest-len(log.Entries))...)
	if m.bucket.manifest, err = log.Encode(m.newID()); err != nil {
		m.fail(misbehaves, "%v", err)
	}
	m.swaps++
	m.bucket.tag = store.ETag(strconv.Itoa(m.swaps))
}
