package tracked

import (
	"cmp"
	"crypto"
	_ "crypto/sha1" // git names its objects by one of these two
	_ "crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ohmem/sync/internal/disk"
)

// An entry is what git has of a file.
type entry struct {
	blob     string
	modified int64 // the file's time when git last wrote or read it
	unmerged bool
	sparse   bool // git keeps it out of the checkout
}

var indexRow = regexp.MustCompile(`(\w) \d+ ([0-9a-f]{40,}) (\d)\t([^\x00]+)\x00 +ctime: .*\n +mtime: (\d+):(\d+)\n`)

func (r repository) index() (map[string]entry, error) {
	out, err := r.git("", "ls-files", "-t", "--stage", "--debug", "-z", "--", r.memory)
	entries := map[string]entry{}
	for _, row := range indexRow.FindAllStringSubmatch(out, -1) {
		seconds, _ := strconv.ParseInt(row[5], 10, 64)
		nanoseconds, _ := strconv.ParseInt(row[6], 10, 64)
		entries[strings.TrimPrefix(row[4], r.memory+"/")] = entry{
			blob: row[2], modified: time.Unix(seconds, nanoseconds).UnixNano(), unmerged: row[3] != "0", sparse: row[1] == "S",
		}
	}
	return entries, err
}

// nameFor returns the name that a text would have in the entry's repository.
func (e entry) nameFor(text []byte) string {
	hash := crypto.SHA1.New()
	if len(e.blob) > hex.EncodedLen(hash.Size()) {
		hash = crypto.SHA256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00%s", len(text), text)
	return hex.EncodeToString(hash.Sum(nil))
}

// replaces reports whether the entry is later than a state of its file, and has another text.
func (e entry) replaces(s State) bool { return e.modified > s.Modified && e.blob != e.nameFor(s.Text) }

// had reports whether a file has had a text in any commit. The search can take long, so it is made only
// for a text that git has, and counts as a yes if it runs out of time.
func (r repository) had(path, blob string) bool {
	if _, err := r.git("", "cat-file", "-e", blob); err != nil {
		return false
	}
	found, err := r.git("", "log", "--all", "--max-count=1", "--format=%H", "--find-object="+blob, "--", r.memory+"/"+path)
	return err != nil || found != ""
}

func (r repository) objects() (string, error) {
	out, err := r.git("", "rev-parse", "--git-path", "objects")
	if dir := strings.TrimSuffix(out, "\n"); !filepath.IsAbs(dir) {
		return filepath.Join(r.top, dir), err
	}
	return strings.TrimSuffix(out, "\n"), err
}

// tookFromFile reports whether an entry's text went from the file to git, as in `git add`, and not the
// other way. Then its object is the younger of the two. One that is in a pack is taken to be old.
func (v *view) tookFromFile(e entry) bool {
	objects, err := disk.Open(v.objects())
	if err != nil {
		return false
	}
	defer objects.Close()
	file := e.blob[:2] + "/" + e.blob[2:]
	stat, err := objects.Stat(file)
	return err == nil && cmp.Or(objects.Born(file), stat.Mtime) >= e.modified
}
