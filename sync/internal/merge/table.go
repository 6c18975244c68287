package merge

import "strings"

// cells splits a row at its unescaped bars. The first is what precedes the row.
func cells(text string) []string {
	var out []string
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '|':
			out, start = append(out, text[start:i]), i+1
		}
	}
	return append(out, text[start:])
}

// readRow makes l a row, whose key leaves out the padding.
func (l *line) readRow(indent, body string) {
	parts := cells(body)
	l.kind, l.rule = row, strings.Trim(body, "|-: \t") == "" && strings.Contains(body, "-")
	for i, cell := range parts {
		parts[i] = strings.TrimSpace(cell)
		if from := strings.Index(parts[i], "-"); l.rule && from >= 0 {
			parts[i] = parts[i][:from] + parts[i][strings.LastIndex(parts[i], "-"):]
		}
	}
	l.key, l.label, l.cells = indent+strings.Join(parts, "|"), parts[1], len(parts)-1
	if parts[l.cells] == "" {
		l.cells--
	}
}

// fitsTable is false for a row with more or fewer cells than its header.
func (n note) fitsTable(i int) bool {
	p := n[i].parent
	return n[i].kind != row || n.kindAt(p) != row || n[i].cells == n[p].cells
}

// mergeCells merges rows of one width, cell by cell.
func mergeCells(base, a, b []string) (string, bool) {
	out := make([]string, len(base))
	for i := range base {
		o, x, y := strings.TrimSpace(base[i]), strings.TrimSpace(a[i]), strings.TrimSpace(b[i])
		switch {
		case x == y:
			out[i] = pick(base[i], a[i], b[i])
		case y == o:
			out[i] = a[i]
		case x == o:
			out[i] = b[i]
		default:
			merged, ok := mergeWords(base[i], a[i], b[i])
			if !ok {
				return "", false
			}
			out[i] = merged
		}
	}
	return strings.Join(out, "|"), true
}
