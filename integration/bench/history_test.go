//go:build linux

package bench

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// BenchmarkJoin times the first sync of the same notes with a long history, and with a quarter of it.
func BenchmarkJoin(b *testing.B) {
	const edits = 200
	notes, store := corpus(b, sized(1000)), rig.FakeS3(b)
	proxy := rig.NewProxy(b, store)
	writeHistory(b, store, "long", notes, edits)
	writeHistory(b, store, "short", notes, edits/4)
	join := func(project string) figure {
		m := rig.NewProject(b).Machine("newcomer")
		m.Login(proxy.Store)
		m.Must("config", "project_id", project)
		defer m.Want(notes)
		return run(b, m.Command("ohmem", "sync"))
	}
	work, joins := fmt.Sprintf("joining %s notes with %s revisions", count(len(notes)), count(len(notes)*edits)), 0
	for _, l := range links {
		proxy.SetHook(rig.Delay(l.delay))
		var long, short sample
		for range sized(l.runs) {
			long.add(join("long"))
			short.add(join("short"))
			joins += 2
		}
		peer := fmt.Sprintf("ohmem, %s revisions", count(len(notes)*edits/4))
		report(b, row{work: work + l.suffix, ours: long.median(), peer: peer, theirs: short.median(), ratio: 4})
	}
	bodies := slices.DeleteFunc(proxy.Requests(), func(r rig.Request) bool { return !strings.Contains(r.Path, "/objects/") })
	report(b, row{work: work + ": requests for old bodies", ours: requests(len(bodies) - joins*len(notes)), limit: requests(0)})
}

// writeHistory writes a project straight into a store, in the documented format, since publishing
// each revision would take hours. Only the last revision of each note gets its body.
func writeHistory(b *testing.B, s rig.Store, project string, notes rig.Notes, edits int) {
	prefix := fmt.Sprintf("users/%s/projects/%s/memory/", rig.User, project)
	var entries []string
	names := notes.Names()
	for edit := range edits {
		for _, name := range names {
			body, parents := fmt.Sprintln(name, edit), ""
			if edit > 0 {
				parents = fmt.Sprintf("%q", id(fmt.Sprintln(name, edit-1)))
			}
			revision := id(body)
			if edit == edits-1 {
				body = notes[name]
				s.Put(b, prefix+"objects/"+id(name)+"/"+revision+".md", body)
			}
			entries = append(entries, fmt.Sprintf(
				`{"id":%q,"path":%q,"kind":"save","parents":[%s],"sha256":"%x","size":%d,"machine":"laptop","program":"vim","time":"2025-01-01T00:00:00Z"}`,
				revision, name, parents, sha256.Sum256([]byte(body)), len(body)))
		}
	}
	writeLog(b, s, prefix, entries)
}

func writeLog(b *testing.B, s rig.Store, prefix string, entries []string) {
	var chain [sha256.Size]byte
	var segments []string
	header, written := fmt.Sprintf(`"version":1,"nonce":%q`, id(prefix)), 0
	for segment := range slices.Chunk(entries, 4096) {
		for _, entry := range segment {
			chain = sha256.Sum256(append(chain[:], entry...))
		}
		written += len(segment)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		fmt.Fprintf(packer, `{%s,"entries":[%s]}`, header, strings.Join(segment, ","))
		rig.Check(b, packer.Close())
		hash := sha256.Sum256(packed.Bytes())
		s.Put(b, fmt.Sprintf("%slog/%x.json.gz", prefix, hash), packed.String())
		segments = append(segments, fmt.Sprintf(`{"sha256":"%x","count":%d,"chain":"%x","bytes":%d}`, hash, written, chain, len(strings.Join(segment, ""))))
	}
	s.Put(b, prefix+"manifest.json",
		fmt.Sprintf(`{%s,"count":%d,"chain":"%x","segments":[%s],"entries":[]}`, header, written, chain, strings.Join(segments, ",")))
}

// id is the note id of a path, and serves for revisions too.
func id(of string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(of))) }
