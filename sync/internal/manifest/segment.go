package manifest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

const (
	// MaxSegment bounds a segment, packed or unpacked.
	MaxSegment = 4 << 20

	segmentEntries = 4096
	segmentBytes   = MaxSegment - 64<<10 // of entries, leaving room for the rest

	tailEntries = 128
	tailBytes   = 256 << 10
	// Sealing leaves the newest entries in the manifest, so that a machine that keeps up never has to
	// fetch a segment.
	keptEntries = 32
)

// A Segment is the manifest's record of a sealed run of entries. Its Position is that of its end.
type Segment struct {
	Hash note.Hash `json:"sha256"`
	Position
	Bytes int `json:"bytes"` // of its entries
}

// Key returns where the segment is stored.
func (s Segment) Key() store.Key { return Log + store.Key(s.Hash.String()+".json.gz") }

// Open returns the entries of the nth segment, given what the store holds under its key.
func (m Manifest) Open(n int, packed []byte) ([]Entry, error) {
	s := m.Segments[n]
	if note.Sum(packed) != s.Hash {
		return nil, invalid("%s does not match its hash", s.Key())
	}
	var data []byte
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, MaxSegment+1))
	}
	if len(data) > MaxSegment {
		return nil, invalid("%s expands beyond the limit of %d bytes", s.Key(), MaxSegment)
	}
	var doc struct {
		header
		Entries entryList `json:"entries"`
	}
	if err == nil {
		err = json.Unmarshal(data, &doc)
	}
	if err := doc.check(string(s.Key()), err); err != nil {
		return nil, err
	}
	if m.Sealed(n).After(doc.Entries...) != s.Position {
		return nil, invalid("%s does not continue the chain", s.Key())
	}
	return doc.Entries, nil
}

// A Shelf is where Append finds and leaves segments.
type Shelf interface {
	Get(Segment) (packed []byte, err error)
	Put(s Segment, packed []byte) error
}

// Append returns the log with entries added, having sealed whatever no longer fits the manifest.
func (m Manifest) Append(entries []Entry, nonce note.ID, shelf Shelf) (Manifest, error) {
	m = Manifest{slices.Clone(m.Segments), slices.Concat(m.Entries, entries)}
	if len(m.Entries) <= tailEntries && size(m.Entries) <= tailBytes {
		return m, nil
	}
	cut := max(0, len(m.Entries)-keptEntries)
	for size(m.Entries[cut:]) > tailBytes/2 {
		cut++
	}
	sealing, err := m.unsealSmall(m.Entries[:cut], shelf)
	m.Entries = m.Entries[cut:]
	for err == nil && len(sealing) > 0 {
		n := fitting(sealing)
		err = m.seal(sealing[:n], nonce, shelf)
		sealing = sealing[n:]
	}
	return m, err
}

// unsealSmall takes back the last segments while they are no longer than what is being sealed, like
// the carry of a binary counter: the list stays short, and an entry is rewritten only a few times.
// One that is over half full stays for good.
func (m *Manifest) unsealSmall(sealing []Entry, shelf Shelf) ([]Entry, error) {
	for last := len(m.Segments) - 1; last >= 0; last-- {
		s := m.Segments[last]
		n := s.Count - m.Sealed(last).Count
		if n > len(sealing)*3/2 || n > segmentEntries/2 || s.Bytes > segmentBytes/2 {
			break
		}
		packed, err := shelf.Get(s)
		if err != nil {
			return nil, err
		}
		older, err := m.Open(last, packed)
		if err != nil {
			return nil, err
		}
		sealing, m.Segments = slices.Concat(older, sealing), m.Segments[:last]
	}
	return sealing, nil
}

func (m *Manifest) seal(entries []Entry, nonce note.ID, shelf Shelf) error {
	head, err := json.Marshal(header{Version, nonce})
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(withEntries(head, entries)) // to memory
	if err := packer.Close(); err != nil {
		return err
	}
	s := Segment{note.Sum(packed.Bytes()), m.Sealed(len(m.Segments)).After(entries...), size(entries)}
	m.Segments = append(m.Segments, s)
	return shelf.Put(s, packed.Bytes())
}

// fitting returns how many of the first entries go into one segment.
func fitting(entries []Entry) int {
	n, total := 1, len(entries[0])
	for n < min(len(entries), segmentEntries) && total+len(entries[n]) <= segmentBytes {
		total += len(entries[n])
		n++
	}
	return n
}

func size(entries []Entry) (total int) {
	for _, entry := range entries {
		total += len(entry)
	}
	return total
}
