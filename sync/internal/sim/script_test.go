package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A step is a line of a script: MACHINE VERB [NOTE] [MANNER] [N]. One that cannot be done does nothing,
// so any part of a script is a script.
type step struct {
	who  rune
	verb string
	note string
	how  manner
	n    int
}

type script []step

func (s step) String() string {
	line := fmt.Sprintf("%c %s %s %s", s.who, s.verb, s.note, s.how)
	if s.n > 0 {
		line += " " + strconv.Itoa(s.n)
	}
	return strings.Join(strings.Fields(line), " ")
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

// generate leaves many verbs out of each script, so that the rest come often enough to meet.
func generate(seed uint64) (s script) {
	dice := rand.New(rand.NewPCG(seed, 0))
	machines, paths := 2+dice.IntN(2)*dice.IntN(maxMachines-1), notes[:1+dice.IntN(2)*dice.IntN(len(notes))]
	merges := dice.IntN(3) == 0
	for i := range rune(machines) {
		if dice.IntN(3) > 0 {
			s = append(s, step{who: 'A' + i, verb: "mount"})
		}
		if merges && dice.IntN(4) > 0 {
			s = append(s, step{who: 'A' + i, verb: "auto"})
		}
	}
	bag, who := fillBag(dice, merges), 'A'
	for range 15 + dice.IntN(60) {
		if dice.IntN(5) < 2 {
			who = 'A' + rune(dice.IntN(machines))
		}
		v := bag[dice.IntN(len(bag))]
		next := step{who: who, verb: v.name, n: dice.IntN(v.most + 1)}
		if v.onNote {
			next.note = paths[dice.IntN(len(paths))]
		}
		if v.manners != nil {
			next.how = v.manners[dice.IntN(len(v.manners))]
		}
		if v.name == "clone" {
			machines = min(machines+1, maxMachines)
		}
		s = append(s, next)
	}
	if dice.IntN(50) == 0 { // seldom, for a long log is slow to read
		for range 3 {
			s = slices.Insert(s, dice.IntN(len(s)), step{who: 'A', verb: "crowd"})
		}
	}
	return s
}

// fillBag returns some of the verbs, each as many times as its weight.
func fillBag(dice *rand.Rand, merges bool) (bag []*verb) {
	weights := map[string]int{}
	for share, i := 2+dice.IntN(7), 0; i < len(verbs); i++ {
		if v := verbs[i]; v.weight > 10 || dice.IntN(10) < share && (merges || v.name != "auto") {
			weights[v.name] = v.weight
		}
	}
	weights["read"] = weights["save"]
	if dice.IntN(6) == 0 {
		weights["snapshot"], weights["rollback"], weights["resume"] = 3, 2, 8
	}
	for i, v := range verbs {
		bag = append(bag, slices.Repeat([]*verb{&verbs[i]}, weights[v.name])...)
	}
	return bag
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
