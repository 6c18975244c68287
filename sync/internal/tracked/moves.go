package tracked

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// latestMoves is how far back the log of HEAD is read.
const latestMoves = 200

// A departure is the checkout going away from a commit.
type departure struct {
	from string
	at   int64 // when git changed the files to match, and no earlier than the truth; 0 if it only recorded them
}

var logRow = regexp.MustCompile(`(?m)^([0-9a-f]+) HEAD@\{(\d+)\} (commit(?: \(amend\))?:)?`)

// departures lists the moves of HEAD, latest first. It adds the index's departure from HEAD, and the latest
// stash, which take files away without a move.
func (r repository) departures() ([]departure, error) {
	s := r.stamp()
	all := []departure{{"HEAD", math.MaxInt64}}
	out, err := r.git("", "log", "--walk-reflogs", "--ignore-missing", "--max-count="+strconv.Itoa(latestMoves), "--date=unix",
		"--format=%H %gd %gs", "HEAD", "--")
	rows := logRow.FindAllStringSubmatch(out, -1)
	for i := range len(rows) - 1 {
		to, from, committed := rows[i][1], rows[i+1][1], rows[i][3] != ""
		// The log has whole seconds, by a clock that the user can set. A move ends by writing the index.
		seconds, _ := strconv.ParseInt(rows[i][2], 10, 64)
		at := min(time.Unix(seconds+1, 0).UnixNano(), s.index)
		if i == 0 && s.log != 0 {
			at = s.log
		}
		switch {
		case committed:
			all = append(all, departure{from, 0})
		case from == to: // a stash ends by moving HEAD to where it is
			all = append(all, departure{"refs/stash", at}, departure{"refs/stash^3", at})
		default:
			all = append(all, departure{from, at})
		}
	}
	return all, err
}

// left returns the time of the latest departure from each file.
func (r repository) left() (map[string]int64, error) {
	departures, err := r.departures()
	if err != nil {
		return nil, err
	}
	var names strings.Builder
	for _, d := range departures {
		names.WriteString(d.from + ":" + r.memory + "\n")
	}
	answers, err := r.git(names.String(), "cat-file", "--batch-check=%(objecttype) %(objectname)")
	files, listed := map[string]int64{}, map[string]bool{}
	for i, answer := range strings.SplitN(answers, "\n", len(departures)) {
		tree, found := strings.CutPrefix(strings.TrimSpace(answer), "tree ")
		if !found || listed[tree] {
			continue
		}
		listed[tree] = true
		list, err := r.git("", "ls-tree", "-r", "-z", "--name-only", tree)
		if err != nil {
			return files, err
		}
		for file := range strings.SplitSeq(list, "\x00") {
			if _, later := files[file]; !later {
				files[file] = departures[i].at
			}
		}
	}
	return files, err
}
