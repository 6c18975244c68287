package merge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// stampName matches the label of a line that says when something last happened.
var stampName = regexp.MustCompile(`^(?i)(?:(?:date[-_ ]?)?(?:updated|modified|edited|revised)|mtime|` +
	`last[-_ ]?(?:[a-z]+ed|mod|update|edit|run|seen|sync))(?:[-_ ]?(?:at|on|date|time))?[*_]*[: ]`)

// A stamp is a line such as "updated: 2026-03-01", which every save rewrites.
type stamp struct {
	*line
	when rank
}

// stamps finds the stamps of a note, by all that they say apart from their time. One that
// occurs twice in a place has no line.
func (n note) stamps() map[sibling]stamp {
	stamps := map[sibling]stamp{}
	for i := range n {
		text := n[i].opening()
		if !strings.ContainsAny(text, digits) || n[i].kind != plain && n[i].kind != bullet && n[i].kind != field {
			continue
		}
		name := stampName.FindString(text)
		if name == "" {
			continue
		}
		if when, rest := stampValue(n[i].key[strings.Index(n[i].key, name)+len(name):], n[i].kind); when != nil {
			at, s := sibling{n.sibling(i).parent, strconv.Itoa(n[i].level) + name + rest}, stamp{&n[i], when}
			if _, twice := stamps[at]; twice {
				s.line = nil
			}
			stamps[at] = s
		}
	}
	return stamps
}

// stampValue returns the time that a value starts with, and what follows it. In front matter a number will do.
func stampValue(value string, k kind) (when rank, rest string) {
	const quoting = " \t\"'*_="
	value = strings.Trim(value, quoting)
	if number, err := strconv.ParseFloat(value, 64); err == nil && k == field && number >= 0 && number < 1e15 {
		return rank{int64(number * 1000)}, "\x00"
	}
	written := startingTime(value)
	if at, ok := findTime(written); ok && at.Year() > 0 {
		return rank{at.UnixMicro()}, strings.Trim(value[len(written):], quoting)
	}
	return nil, ""
}

// settleStamps rewrites both sides to have the later stamp wherever each changed it, before
// anything else looks at them. Outside front matter, two new stamps may be those of two new things.
func settleStamps(base, ours, theirs note) {
	old, others := base.stamps(), theirs.stamps()
	for at, a := range ours.stamps() {
		o, b := old[at], others[at]
		if a.line == nil || b.line == nil {
			continue
		}
		if o.line == nil && a.kind != field || o.line != nil && (o.key == a.key || o.key == b.key) {
			continue
		}
		if slices.Compare(a.when, b.when) < 0 {
			a, b = b, a
		}
		b.text, b.key, b.kind = a.text, a.key, a.kind
	}
}
