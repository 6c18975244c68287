package page

import (
	"strings"
	"unicode"
	"unicode/utf8"

	udiff "github.com/aymanbagabas/go-udiff"

	"ohmem/cmd/internal/plugin"
)

const (
	contextLines = 3
	maxRows      = 3000
)

// A comparison is a diff laid out in rows.
type comparison struct {
	Hunks   [][]row
	Omitted int // rows beyond maxRows
}

type row struct {
	Changed     bool
	Left, Right line
}

// A line is split around the words in which it differs from the one beside it.
type line struct {
	Number                 int // 0 when this side has no line here
	Before, Differs, After string
}

func compare(d plugin.Diff) (comparison, error) {
	unified, err := udiff.ToUnifiedDiff("", "", d.Left.Text, udiff.Lines(d.Left.Text, d.Right.Text), contextLines)
	var c comparison
	room := maxRows
	for _, hunk := range unified.Hunks {
		rows := pair(hunk)
		shown := min(room, len(rows))
		if shown > 0 {
			c.Hunks = append(c.Hunks, rows[:shown])
		}
		room -= shown
		c.Omitted += len(rows) - shown
	}
	return c, err
}

// pair sets each added line beside the first removed one that has no partner yet.
func pair(hunk *udiff.Hunk) []row {
	var rows []row
	left, right, single := hunk.FromLine, hunk.ToLine, 0
	for _, l := range hunk.Lines {
		text := strings.TrimSuffix(l.Content, "\n")
		switch l.Kind {
		case udiff.Equal:
			rows = append(rows, row{Left: line{Number: left, Before: text}, Right: line{Number: right, Before: text}})
			left, right, single = left+1, right+1, len(rows)
		case udiff.Delete:
			rows = append(rows, row{Changed: true, Left: line{Number: left, Before: text}})
			left++
		case udiff.Insert:
			if single == len(rows) {
				rows = append(rows, row{Changed: true})
			}
			rows[single].Right = line{Number: right, Before: text}
			rows[single].mark()
			right, single = right+1, single+1
		}
	}
	return rows
}

// mark sets apart what lies between the words that both lines begin and end with.
func (r *row) mark() {
	a, b := words(r.Left.Before), words(r.Right.Before)
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	if head+tail == 0 {
		return
	}
	split := func(number int, w []string) line {
		return line{number, strings.Join(w[:head], ""), strings.Join(w[head:len(w)-tail], ""), strings.Join(w[len(w)-tail:], "")}
	}
	r.Left, r.Right = split(r.Left.Number, a), split(r.Right.Number, b)
}

// words cuts s into runs of letters and digits, and single other characters.
func words(s string) (all []string) {
	for s != "" {
		n := len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.N) }))
		if n == 0 {
			_, n = utf8.DecodeRuneInString(s)
		}
		all, s = append(all, s[:n]), s[n:]
	}
	return all
}
