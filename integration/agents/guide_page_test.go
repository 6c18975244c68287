//go:build linux

package agents

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// A guideStep is a block of commands in docs/guide.md.
type guideStep struct {
	terminals []string // where to type them
	commands  []string
	output    string // what the guide shows for the last command, if anything
}

var (
	codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	typedOn   = map[string][]string{
		"# on the laptop": {"laptop"}, "# on the desktop": {"desktop"}, "# on both": {"laptop", "desktop"},
	}
)

// readGuide fails on a block that it does not understand, so that none goes untested.
func readGuide(t *testing.T) (steps []guideStep) {
	t.Helper()
	text, err := os.ReadFile("../../docs/guide.md")
	rig.Check(t, err)
	for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
		language, lines := block[1], strings.Split(strings.TrimSpace(block[2]), "\n")
		switch last := len(steps) - 1; {
		case language == "sh" && typedOn[lines[0]] != nil:
			steps = append(steps, guideStep{terminals: typedOn[lines[0]], commands: lines[1:]})
		case language == "text" && last >= 0 && steps[last].output == "":
			steps[last].output = block[2]
		default:
			t.Fatalf("this is neither commands for a terminal nor their output:\n%s", block[0])
		}
	}
	return steps
}

var (
	shortID = regexp.MustCompile(`\b[0-9a-f]{8}\b`) // a revision's, or the start of a session's
	idTail  = regexp.MustCompile(`-[0-9a-f]{4,12}\b`)
	date    = regexp.MustCompile(`\d{4}-\d\d-\d\d`)
	clock   = regexp.MustCompile(`\d\d:\d\d(:\d\d)?`)
	padding = regexp.MustCompile(`  +`)
)

// realIDs maps each id that the guide shows to the one that was printed in its place.
type realIDs map[string]string

// in gives a command the ids that a reader would copy from their own output.
func (ids realIDs) in(command string) string {
	return shortID.ReplaceAllStringFunc(command, func(shown string) string { return ids[shown] })
}

// match compares what was printed with what the guide shows, and learns the ids in it. An id that the
// guide shows twice must be the same both times.
func (ids realIDs) match(shown, printed string) error {
	host, _ := os.Hostname()
	here := strings.NewReplacer(" on laptop", " on "+host, " on desktop", " on "+host, "bash", "sh")
	if withoutParticulars(here.Replace(shown)) != withoutParticulars(printed) {
		return fmt.Errorf("the guide shows:\n%s\nbut this was printed:\n%s", shown, printed)
	}
	printedIDs := shortID.FindAllString(strings.ReplaceAll(printed, " on "+host, ""), -1)
	for i, id := range shortID.FindAllString(shown, -1) {
		if earlier, seen := ids[id]; seen && earlier != printedIDs[i] {
			return fmt.Errorf("the guide's %s was %s, and is now %s in:\n%s", id, earlier, printedIDs[i], printed)
		}
		ids[id] = printedIDs[i]
	}
	return nil
}

// withoutParticulars blanks ids, times and the widths of columns, which differ from run to run.
func withoutParticulars(text string) string {
	for _, particular := range []*regexp.Regexp{shortID, idTail, date, clock, padding} {
		text = particular.ReplaceAllLiteralString(text, "<"+particular.String()+">")
	}
	return text
}
