package sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A step is a line of a script: MACHINE VERB [NOTE [TO]] [MANNER] [N]. One that cannot be done does nothing,
// so any part of a script is a script.
type step struct {
	who  rune
	verb string
	note string
	to   string
	how  manner
	n    int
}

type script []step

func (s step) String() string {
	line := fmt.Sprintf("%c %s %s %s %s", s.who, s.verb, s.note, s.to, s.how)
	if s.n > 0 {
		line += " " + strconv.Itoa(s.n)
	}
	return strings.Join(strings.Fields(line), " ")
}

func (s script) String() string {
	var source strings.Builder
	for _, step := range s {
		source.WriteString(step.String() + "\n")
	}
	return source.String()
}

func parse(source string) (s script) {
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		next := step{who: rune(words[0][0]), verb: words[1]}
		for _, word := range words[2:] {
			if n, err := strconv.Atoi(word); err == nil {
				next.n = n
			} else if strings.HasSuffix(word, ".md") && next.note != "" {
				next.to = word
			} else if strings.HasSuffix(word, ".md") {
				next.note = word
			} else {
				next.how = manner(word)
			}
		}
		s = append(s, next)
	}
	return s
}

// shrink returns a script that still fails, and would not with any step left out or made plainer.
func shrink(s script, fails func(script) bool) script {
	for was := script(nil); !slices.Equal(s, was); {
		was = s
		try := func(candidate script) bool {
			ok := !slices.Equal(candidate, s) && fails(candidate)
			if ok {
				s = candidate
			}
			return ok
		}
		for _, size := range []int{16, 8, 4, 3, 2, 1} {
			for i := len(s) - size; i >= 0; i = min(i-1, len(s)-size) {
				try(slices.Delete(slices.Clone(s), i, i+size))
			}
		}
		for i := range s {
			plainer, sooner := s[i], s[i]
			plainer.how, sooner.n = plain, 0
			_ = try(slices.Replace(slices.Clone(s), i, i+1, plainer)) || try(slices.Replace(slices.Clone(s), i, i+1, sooner))
		}
	}
	return s
}
