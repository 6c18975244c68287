package manifest

// This reader keeps docs/maintainers/formats.md honest: it uses the standard library and that page's rules, and
// nothing of this package. Having no NFC, it takes each note to be spelled in one way.

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"
)

const tombstone = "(deleted)"

type docRun struct {
	Version, Count, Bytes int
	Chain, SHA256         string
	Segments              []docRun
	Entries               []json.RawMessage
}

type docEntry struct {
	ID, Kind, SHA256    string
	Path                json.RawMessage
	Parents, Supersedes []string
	Size                int
	Deleted             bool
}

func hexSum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// readByTheDocs returns the text of each note's heads, in log order.
func readByTheDocs(remote fs.FS) (map[string][]string, error) {
	log, err := docLog(remote)
	if err != nil {
		return nil, err
	}
	notes, named := map[string][]docEntry{}, map[string]bool{}
	for _, exact := range log {
		var e docEntry
		if err := json.Unmarshal(exact, &e); err != nil {
			return nil, err
		}
		path := e.path()
		if e.Kind != "purge" && !slices.ContainsFunc(notes[path], func(earlier docEntry) bool { return earlier.ID == e.ID }) {
			notes[path] = append(notes[path], e)
			for _, id := range slices.Concat(e.Parents, e.Supersedes) {
				named[path+id] = true
			}
		}
	}
	heads := map[string][]string{}
	for path, entries := range notes {
		for _, e := range slices.DeleteFunc(entries, func(e docEntry) bool { return named[path+e.ID] }) {
			text, err := e.text(remote)
			if err != nil {
				return nil, err
			}
			heads[path] = append(heads[path], text)
		}
	}
	return heads, nil
}

func docLog(remote fs.FS) (log []json.RawMessage, err error) {
	var manifest docRun
	data, err := fs.ReadFile(remote, "manifest.json")
	if err != nil || json.Unmarshal(data, &manifest) != nil || manifest.Version != 1 {
		return nil, fmt.Errorf("no manifest of version 1: %w", err)
	}
	var chain [32]byte
	for _, run := range append(manifest.Segments, manifest) {
		if run.SHA256 != "" {
			if run.Entries, err = docSegment(remote, run); err != nil {
				return nil, err
			}
		}
		for _, exact := range run.Entries {
			log, chain = append(log, exact), sha256.Sum256(slices.Concat(chain[:], exact))
		}
		if len(log) != run.Count || fmt.Sprintf("%x", chain) != run.Chain {
			return nil, fmt.Errorf("the chain breaks before entry %d", run.Count)
		}
	}
	return log, nil
}

func docSegment(remote fs.FS, listed docRun) ([]json.RawMessage, error) {
	packed, err := fs.ReadFile(remote, "log/"+listed.SHA256+".json.gz")
	if err != nil || hexSum(packed) != listed.SHA256 {
		return nil, fmt.Errorf("segment %s is missing or altered: %w", listed.SHA256, err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	var segment docRun
	if err := json.NewDecoder(io.LimitReader(unpacked, 4<<20)).Decode(&segment); err != nil {
		return nil, err
	}
	for _, exact := range segment.Entries {
		listed.Bytes -= len(exact)
	}
	if segment.Version != 1 || listed.Bytes != 0 {
		return nil, fmt.Errorf("segment %s has the wrong version or size", listed.SHA256)
	}
	return segment.Entries, nil
}

func (e docEntry) path() (path string) {
	var raw struct{ Base64 []byte }
	if json.Unmarshal(e.Path, &path) != nil && json.Unmarshal(e.Path, &raw) == nil {
		return string(raw.Base64)
	}
	return path
}

func (e docEntry) text(remote fs.FS) (string, error) {
	if e.Deleted {
		return tombstone, nil
	}
	folder := "*"
	if !slices.ContainsFunc([]byte(e.path()), func(b byte) bool { return b >= 0x80 }) {
		folder = hexSum([]byte(e.path()))[:32]
	}
	files, _ := fs.Glob(remote, "objects/"+folder+"/"+e.ID+".md")
	for _, file := range files {
		if body, err := fs.ReadFile(remote, file); err == nil && len(body) == e.Size && hexSum(body) == e.SHA256 {
			return string(body), nil
		}
	}
	return "", fmt.Errorf("the body of %s is missing or altered", e.ID)
}
