package merge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A name is something that a line is about. Two lines with one name are rivals.
type name struct {
	sort  nameSort
	under id // where it should be unique; none for the whole note
	text  string
}

type nameSort uint8

const (
	keyName     nameSort = iota // a key of front matter, a footnote or link definition, or a row's first cell
	numberName                  // the number of a heading, or of an item that Markdown does not count
	labelName                   // what comes before a colon, or a heading's subject
	cellName                    // a cell in a later column whose cells all differ
	idName                      // such as ADR-12, or the "Release 2.1" that a heading starts with
	linkName                    // the target of an entry's first link
	sectionName                 // a heading with all that is under it
	gistName                    // all that a short line says, but for a tick or a "not"
	lineName                    // all that a long line says, likewise
)

var (
	definition  = regexp.MustCompile(`^\s*\[([^\]]+)\]:`)
	headingPart = regexp.MustCompile(`:\s|\s[-–—]\s|[()[\]]`)
	lineID      = regexp.MustCompile(`^(?:[A-Z][A-Za-z]*-)+\d+\b|^[A-Z]+\d+\b`)
	ordinal     = regexp.MustCompile(`^(?:(?i:step) \d+\b|\d{1,3}(?:\.\d{1,3})+ |\d{1,3}[.)\]] |[a-z][.)] )`)
	headingID   = regexp.MustCompile(`^(?:\pL+ ){0,2}[#v]?\d+(?:\.\d+)*\b`)
)

type names []name

func (all *names) add(sort nameSort, under id, text string) {
	if n := (name{sort, under, text}); text != "" && !slices.Contains(*all, n) {
		*all = append(*all, n)
	}
}

// namesOf returns the names of line j.
func (n *namer) namesOf(j int) (all names) {
	l := &n.note[j]
	parent := n.idAt(l.parent)
	switch {
	case l.kind == edge || n.isTableHead(j):
		return nil
	case l.kind == field:
		return names{{keyName, parent, l.label}}
	case l.kind == heading:
		return n.headingNames(j)
	case l.kind == codeBlock:
		return names{{lineName, none, l.key}}
	}
	words := l.words()
	switch {
	case l.kind == row && n.kindAt(l.parent) == row:
		all = n.cellNames(j)
	case l.kind == plain && definition.MatchString(l.key):
		all.add(keyName, none, strings.ToLower(definition.FindStringSubmatch(l.key)[1]))
	default:
		all.add(labelName, parent, labelIn(words))
	}
	all.add(numberName, parent, ordinal.FindString(words))
	all.add(idName, none, lineID.FindString(words))
	all.add(linkName, none, l.target())
	gist := l.gist()
	all.add(gistName, n.scope(j), gist)
	if bagOf(l.key).isTelling() {
		all.add(lineName, none, gist)
	}
	return all
}

// scope returns where a short line should be unique: a task anywhere, and others in their new paragraph or under their parent.
func (n *namer) scope(j int) id {
	switch {
	case checkbox.MatchString(unmark(n.note[j].key)):
		return none
	case n.joins[j].opener != none:
		return n.idAt(n.joins[j].opener)
	}
	return n.idAt(n.note[j].parent)
}

func (n *namer) headingNames(j int) (all names) {
	l := &n.note[j]
	parent, undated := n.idAt(l.parent), strings.TrimLeft(timePattern.ReplaceAllString(l.words(), ""), " :-–—")
	all.add(sectionName, none, fold(n.note[j:l.last+1].String()))
	all.add(gistName, parent, l.gist())
	all.add(numberName, parent, ordinal.FindString(undated))
	parts := headingPart.Split(undated, -1) // its subject is the first part or the longest
	all.add(labelName, parent, untagged(parts[0]))
	all.add(labelName, parent, untagged(slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })))
	all.add(idName, parent, strings.ToLower(headingID.FindString(undated)))
	all.add(idName, none, lineID.FindString(undated))
	return all
}

func (n *namer) cellNames(j int) (all names) {
	l := &n.note[j]
	keys, sort := n.keyColumns(l.parent), keyName
	for column, cell := range cells(l.key)[1:] {
		if text := fold(cell); column < len(keys) && keys[column] && text != "" && startingTime(cell) == "" {
			all.add(sort, n.idAt(l.parent), strconv.Itoa(column)+" "+text)
		}
		sort = cellName
	}
	return all
}
