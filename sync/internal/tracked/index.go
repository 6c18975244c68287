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

// An Entry is what git's index has of a file.
type Entry struct {
	blob     string
	modified int64 // the file's time when git last wrote or read it
	unmerged bool
}

var indexRow = regexp.MustCompile(`\d+ ([0-9a-f]{40,}) (\d)\t([^\x00]+)\x00 +ctime: .*\n +mtime: (\d+):(\d+)\n`)

func (r repository) index() (map[string]Entry, error) {
	out, err := r.git("", "ls-files", "--stage", "--debug", "-z", "--", r.memory)
	entries := map[string]Entry{}
	for _, row := range indexRow.FindAllStringSubmatch(out, -1) {
		seconds, _ := strconv.ParseInt(row[4], 10, 64)
		nanoseconds, _ := strconv.ParseInt(row[5], 10, 64)
		entries[strings.TrimPrefix(row[3], r.memory+"/")] = Entry{row[1], time.Unix(seconds, nanoseconds).UnixNano(), row[2] != "0"}
	}
	return entries, err
}

func (e Entry) holds(text []byte) bool {
	hash := crypto.SHA1.New()
	if len(e.blob) > hex.EncodedLen(hash.Size()) {
		hash = crypto.SHA256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00%s", len(text), text)
	return hex.EncodeToString(hash.Sum(nil)) == e.blob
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
func (v *view) tookFromFile(e Entry) bool {
	objects, err := disk.Open(v.objects())
	if err != nil {
		return false
	}
	defer objects.Close()
	file := e.blob[:2] + "/" + e.blob[2:]
	stat, err := objects.Stat(file)
	return err == nil && cmp.Or(objects.Born(file), stat.Mtime) >= e.modified
}
