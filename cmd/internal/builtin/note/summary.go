package note

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"ohmem/cmd/internal/lazy"
)

const (
	summaryLength = 160 // characters
	enoughWords   = 3   // for a title to stand alone, or for text to be a sentence
	blocksRead    = 40
)

// Summary says in one Line what the note at path is about: the description in its front matter, else
// its title, its first sentence or both, whichever tells more than the path does. Credentials are masked.
func Summary(path string, body []byte) string {
	front, rest := opening(Masked(body))
	if description := fitted(unmarked(front.first(descriptionKeys))); description != "" {
		return description
	}
	o := outline{path: path}
	o.addTitle(unmarked(front.first(titleKeys)))
	o.read(rest)
	return fitted(o.summary())
}

// fitted is Line, except that it does not stop in the middle of a word.
func fitted(text string) string {
	line := Line(text, summaryLength)
	if cut, clipped := strings.CutSuffix(line, "…"); clipped && utf8.RuneCountInString(line) == summaryLength {
		if space := strings.LastIndexByte(cut, ' '); space > 0 && len(cut)-space < 20 {
			return strings.TrimRight(cut[:space], ",;:") + "…"
		}
	}
	return line
}

// An outline gathers, from the top of a note, the candidates for its summary.
type outline struct {
	path     string
	title    string   // the one that tells most
	told     int      // how many words the title adds to the path
	sentence string   // the first real one
	section  string   // the first later heading that tells something
	scraps   []string // short items, fields and rows, for a note that has nothing better
}

func (o *outline) read(text string) {
	n := 0
	for b := range blocks(text) {
		if n++; n > blocksRead || o.told >= enoughWords || !o.add(b) {
			return
		}
	}
}

// add reports whether a later block could still improve the summary.
func (o *outline) add(b block) bool {
	switch {
	case b.kind == heading && (b.level == 1 && o.told == 0 || o.isEmpty()):
		o.addTitle(unmarked(b.text))
	case strings.HasSuffix(o.sentence, ":") || strings.HasSuffix(o.sentence, ";"):
		return o.addIntroduced(b)
	case o.sentence != "":
	case b.kind == heading:
		if text := unmarked(b.text); o.section == "" && news(text, o.path) > 0 {
			o.section = text
		}
	case b.kind == caption:
		o.addScrap(unmarked(b.text))
	case b.kind == row:
		cell, _, _ := strings.Cut(unmarked(b.text[1:]), "|")
		o.addScrap(strings.TrimSpace(cell))
	default:
		o.addProse(b)
	}
	return o.sentence == "" || o.title == "" || strings.HasSuffix(o.sentence, ":")
}

func (o *outline) isEmpty() bool { return o.title == "" && o.sentence == "" }

func (o *outline) addTitle(title string) {
	if told := news(title, o.path); o.title == "" || told > 0 {
		o.title, o.told = title, told
	}
}

func (o *outline) addProse(b block) {
	label, value := cutLabel(b.text)
	switch text := unmarked(value); {
	case label != "" && !isLeading(label):
		if text != "" && !clerical().MatchString(label+":") {
			o.addScrap(unmarked(label) + ": " + text)
		}
	case length(words(links().ReplaceAllString(value, ""))) == 0, length(words(paths().ReplaceAllString(text, "x"))) < enoughWords:
		o.addScrap(text)
	default:
		o.sentence = firstSentence(text)
	}
}

// addIntroduced finishes a sentence that ends in a colon with the list that follows it.
func (o *outline) addIntroduced(b block) bool {
	if b.kind != item || len(o.sentence) > longestBlock {
		o.sentence = strings.TrimRight(o.sentence, ":;")
		return false
	}
	o.sentence += " " + strings.TrimRight(unmarked(b.text), ".,;:") + ";"
	return true
}

func (o *outline) addScrap(text string) {
	if len(words(text)) > 0 {
		o.scraps = append(o.scraps, strings.TrimRight(text, ":"))
	}
}

// namesSubject reports whether a title is short enough to lead in to a sentence, although the path has its words.
func (o *outline) namesSubject() bool {
	return news(o.title, "") > 0 && len(words(o.title)) <= enoughWords
}

func (o *outline) summary() string {
	sentence := strings.TrimRight(o.sentence, ":;")
	if o.told == 0 {
		sentence = cmp.Or(sentence, strings.Join(o.scraps, "; "), o.section)
	}
	switch {
	case o.told == 0 && !o.namesSubject():
		return cmp.Or(sentence, o.title)
	case o.told >= enoughWords || sentence == "":
		return o.title
	case strings.HasPrefix(strings.ToLower(sentence), strings.ToLower(o.title)):
		return sentence
	case strings.ContainsAny(o.title[len(o.title)-1:], ".:?!"):
		return o.title + " " + sentence
	case strings.Contains(o.title, ": "):
		return o.title + ". " + sentence
	}
	return o.title + ": " + sentence
}

var (
	// links matches what makes a line of navigation or badges look like a sentence.
	links       = lazy.Regexp(`\[\[.*?\]\]|\[(?:!\[.*?\]\(.*?\)|[^\]])*\]\(.*?\)|https?://\S+`)
	paths       = lazy.Regexp(`[\w.-]*/[\w./-]+`) // each is one word
	sentenceEnd = lazy.Regexp(`([.!?]["')”]?) [^\p{Ll}\d]|([。！？])`)
	abbreviated = lazy.Regexp(`(?i)(?:^|[\s(.])(?:\pL|vs|cf|dr|mrs?|ms|st|approx|incl)\.$`)
)

// firstSentence takes the next one too when the first is only a few words.
func firstSentence(text string) string {
	const shortest = 30 // bytes
	for _, at := range sentenceEnd().FindAllStringSubmatchIndex(text, -1) {
		if end := max(at[3], at[5]); end >= shortest && !abbreviated().MatchString(text[:end]) {
			return text[:end]
		}
	}
	return text
}
