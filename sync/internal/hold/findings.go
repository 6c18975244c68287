package hold

import (
	"fmt"
	"slices"
	"strings"

	"ohmem/sync/internal/screen"
)

// listed is how many of a text's findings are given one by one.
const listed = 20

// Screen judges a text by what it adds to the texts that were published or allowed before.
func Screen(body []byte, accepted func() [][]byte) Verdict {
	found := screen.New(body, accepted)
	for _, kind := range []screen.Kind{screen.Credential, screen.Markers, screen.NULBytes} {
		if slices.ContainsFunc(found, func(f screen.Finding) bool { return f.Kind == kind }) {
			return Verdict{Reason(kind), describe(found)}
		}
	}
	return Verdict{}
}

// Unseen describes the findings of a text that are in none of the texts whose findings were shown.
func Unseen(body []byte, accepted func() [][]byte, shown [][]byte) string {
	return describe(screen.Without(screen.New(body, accepted), shown))
}

// Screened reports whether Screen gives this reason. A verdict with another may have findings as well.
func (r Reason) Screened() bool { return r == Credential || r == Markers || r == NULBytes }

// describe lists the first findings, and counts the others by sort, so that one real token is not lost
// among a thousand harmless keys.
func describe(found []screen.Finding) string {
	var parts []string
	for _, f := range found[:min(len(found), listed)] {
		parts = append(parts, fmt.Sprintf("%s on line %d", f.What, f.Line))
	}
	if len(found) > listed {
		parts = append(parts, fmt.Sprintf("and %d more: %s", len(found)-listed, counted(found[listed:])))
	}
	return strings.Join(parts, ", ")
}

func counted(found []screen.Finding) string {
	var sorts []string
	lines := map[string][]int{}
	for _, f := range found {
		if lines[f.What] == nil {
			sorts = append(sorts, f.What)
		}
		lines[f.What] = append(lines[f.What], f.Line)
	}
	for i, what := range sorts {
		switch at := lines[what]; {
		case len(at) == 1:
			sorts[i] = fmt.Sprintf("%s on line %d", what, at[0])
		case at[0] == at[len(at)-1]:
			sorts[i] = fmt.Sprintf("%s %d times on line %d", what, len(at), at[0])
		default:
			sorts[i] = fmt.Sprintf("%s %d times on lines %d to %d", what, len(at), at[0], at[len(at)-1])
		}
	}
	return strings.Join(sorts, ", ")
}
