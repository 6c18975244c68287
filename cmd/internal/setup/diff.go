package setup

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// diff shows what changes in a file and nothing beside it, since the user's other settings may be secret.
func diff(file, before, after string) string {
	if strings.HasSuffix(file, ".json") {
		return diffValues(file, before, after)
	}
	before, after = endLastLine(before), endLastLine(after)
	unified, _ := udiff.ToUnified(file, file, before, udiff.Lines(before, after), 0)
	return unified
}

// endLastLine keeps a line that only gains its ending from counting as changed.
func endLastLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + endedLike(text, "\n")
}

// diffValues does not go by lines, because one line of JSON may hold many settings, and a line also
// changes when it gains a comma.
func diffValues(file, before, after string) string {
	old, now := listValues("", (&document{text: before}).get(nil)), listValues("", (&document{text: after}).get(nil))
	return "--- " + file + "\n+++ " + file + "\n@@ settings @@\n" + markUnmatched("-", old, now) + markUnmatched("+", now, old)
}

// listValues leaves out the indexes of lists, so that a value which only moves is the same.
func listValues(at string, v value) (lines []string) {
	if v.exists() && !v.isObject() && !v.isArray() {
		return []string{strings.TrimPrefix(at, ".") + ": " + v.raw}
	}
	for _, m := range v.members() {
		step := "." + m.name
		if v.isArray() {
			step = "[]"
		}
		lines = append(lines, listValues(at+step, m)...)
	}
	return lines
}

func markUnmatched(mark string, lines, others []string) string {
	left := map[string]int{}
	for _, line := range others {
		left[line]++
	}
	var out strings.Builder
	for _, line := range lines {
		left[line]--
		if left[line] < 0 {
			out.WriteString(mark + line + "\n")
		}
	}
	return out.String()
}
