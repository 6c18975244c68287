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

// These stand for the time of a move that changed no file, and of one that is still going on.
const (
	never int64 = 0
	still int64 = math.MaxInt64
)

// A move takes the checkout from one commit to another.
type move struct {
	from string
	to   string // empty if files were only taken away
	at   int64  // when git changed the files to match, and no earlier than the truth
}

var logRow = regexp.MustCompile(`(?m)^([0-9a-f]+) HEAD@\{(\d+)\} (commit(?: \(amend\))?:)?`)

// moves lists the moves of HEAD, latest first. It adds the index's departure from HEAD, and the latest
// stash, which take files away and leave HEAD where it is.
func (r repository) moves() ([]move, error) {
	s := r.stamp()
	all := []move{{from: "HEAD", at: still}}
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
			all = append(all, move{from: from, at: never})
		case from == to: // a stash ends by moving HEAD to where it is
			all = append(all, move{from: "refs/stash", at: at}, move{from: "refs/stash^3", at: at})
		default:
			all = append(all, move{from, to, at})
		}
	}
	return all, err
}

// left returns, for each file, the time of the latest move away from a commit that had it.
func (r repository) left(moves []move) (map[string]int64, error) {
	var names strings.Builder
	for _, m := range moves {
		names.WriteString(m.from + ":" + r.memory + "\n")
	}
	answers, err := r.git(names.String(), "cat-file", "--batch-check=%(objecttype) %(objectname)")
	files, listed := map[string]int64{}, map[string]bool{}
	for i, answer := range strings.SplitN(answers, "\n", len(moves)) {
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
				files[file] = moves[i].at
			}
		}
	}
	return files, err
}

// diffRow matches the commit that starts one comparison, or a file that differs in it.
var diffRow = regexp.MustCompile(`:\d+ \d+ [0-9a-f]+ ([0-9a-f]+) [AM]\x00([^\x00]+)\x00|[0-9a-f]{40,}\x00`)

// written returns what the latest move that wrote each file put in it. The index forgets that at the next
// `git add`.
func (r repository) written(moves []move) (map[string]entry, error) {
	var pairs strings.Builder
	var times []int64
	for _, m := range moves {
		if m.to != "" {
			pairs.WriteString(m.to + " " + m.from + "\n")
			times = append(times, m.at)
		}
	}
	out, err := r.git(pairs.String(), "diff-tree", "--stdin", "--always", "-r", "-z", "--diff-filter=AM", "--", r.memory)
	files, i := map[string]entry{}, -1
	for _, row := range diffRow.FindAllStringSubmatch(out, -1) {
		file := strings.TrimPrefix(row[2], r.memory+"/")
		if _, later := files[file]; file == "" {
			i++
		} else if !later {
			files[file] = entry{blob: row[1], modified: times[i]}
		}
	}
	return files, err
}
