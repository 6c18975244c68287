package links

import "strings"

// longestParagraph bounds the parser, whose time grows with the square of a paragraph's length for some text.
const longestParagraph = 4 << 10

// inShortParagraphs returns text that is parsed in linear time and has the same links, unless one lies
// across a cut. An added empty line ends neither fenced code nor a list, and references still reach their
// definitions. Runs of empty lines are shortened, since each costs a step for every list that is open.
func inShortParagraphs(text string) []byte {
	short, length := make([]byte, 0, len(text)), 0
	for line := range strings.Lines(text) {
		if strings.Trim(line, " \t\r\n") == "" {
			if length > 0 {
				short, length = append(short, '\n'), 0
			}
			continue
		}
		for line != "" {
			piece := firstPiece(line)
			if length+len(piece) > longestParagraph && length > 0 {
				short, length = append(short, ending(short)...), 0
			}
			short, length, line = append(short, piece...), length+len(piece), line[len(piece):]
		}
	}
	return short
}

// firstPiece cuts a line that is too long where that is least likely to be inside a link.
func firstPiece(line string) string {
	if len(line) <= longestParagraph {
		return line
	}
	line = line[:longestParagraph]
	for _, gap := range []string{" [", " "} {
		if at := strings.LastIndex(line, gap); at > 0 {
			return line[:at]
		}
	}
	return line
}

// ending is what a paragraph lacks to be followed by an empty line.
func ending(paragraph []byte) string {
	if paragraph[len(paragraph)-1] == '\n' {
		return "\n"
	}
	return "\n\n"
}
