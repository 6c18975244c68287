package sim

import (
	"math/rand/v2"
	"slices"
)

// A generator writes the script of one seed.
type generator struct {
	*rand.Rand
	script
	machines int
	paths    []string
	who      rune
}

// generate leaves many verbs out of each script, so that the rest come often enough to meet.
func generate(seed uint64) script {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), who: 'A'}
	g.machines = 2 + g.IntN(2)*g.IntN(maxMachines-1)
	g.paths = notes[:pick(g, 1, 2, 2, 3, 3, 4, 4, 4)]
	merges := g.IntN(5) < 2
	g.setUp(merges)
	bag := g.fillBag(merges)
	for end := len(g.script) + 15 + g.IntN(50); len(g.script) < end; {
		if g.IntN(5) < 2 {
			g.who = g.anyone()
		}
		g.addInContext(g.step(g.who, pick(g, bag...), pick(g, g.paths...)))
	}
	if g.IntN(50) == 0 { // seldom, for a long log is slow to read
		for range 3 {
			g.script = slices.Insert(g.script, g.IntN(len(g.script)), step{who: 'A', verb: "crowd"})
		}
	}
	if g.IntN(4) == 0 {
		g.script = slices.Insert(g.script, 0, step{who: g.anyone(), verb: "disk", how: pick(g, withoutFlags, withoutLinks)})
	}
	return g.script
}

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) anyone() rune { return 'A' + rune(g.IntN(g.machines)) }

func (g *generator) add(steps ...step) { g.script = append(g.script, steps...) }

// setUp starts the machines, half of the time with notes that they all have.
func (g *generator) setUp(merges bool) {
	onHold := pick(*g, plain, restoring, leaving)
	for i := range rune(g.machines) {
		if g.IntN(3) > 0 {
			g.add(step{who: 'A' + i, verb: "mount"})
		}
		if merges && g.IntN(4) > 0 {
			g.add(step{who: 'A' + i, verb: "auto"})
		}
		if onHold != plain {
			g.add(step{who: 'A' + i, verb: "on-hold", how: onHold})
		}
	}
	if g.IntN(2) == 0 {
		return
	}
	for _, path := range g.paths[:min(len(g.paths), 1+g.IntN(6))] {
		for range 1 + g.IntN(2) {
			g.add(step{who: 'A', verb: "edit", note: path})
		}
	}
	for i := range rune(g.machines) {
		g.add(step{who: 'A' + i, verb: "sync"})
	}
}

// fillBag returns some of the verbs, each as many times as its weight.
func (g *generator) fillBag(merges bool) (bag []string) {
	weights := map[string]int{}
	for share, i := 2+g.IntN(7), 0; i < len(verbs); i++ {
		if v := verbs[i]; v.weight > 10 || g.IntN(10) < share && (merges || v.name != "auto") {
			weights[v.name] = v.weight
		}
	}
	weights["read"] = weights["save"]
	if g.IntN(6) == 0 {
		weights["snapshot"], weights["rollback"], weights["resume"] = 3, 2, 8
	}
	for _, v := range verbs {
		bag = append(bag, slices.Repeat([]string{v.name}, weights[v.name])...)
	}
	return bag
}

func (g *generator) step(who rune, name, path string) step {
	v := verbNamed(name)
	s := step{who: who, verb: name, n: g.IntN(v.most + 1)}
	if v.onNote {
		s.note = path
	}
	if v.manners != nil {
		s.how = pick(*g, v.manners...)
	}
	for (name == "mv" || name == "cp") && (s.to == "" || s.to == path) {
		s.to = pick(*g, notes[:min(len(g.paths)+1, len(notes))]...)
	}
	if s.how == withFolder && len(g.paths) > 2 {
		i := g.IntN(2)
		s.note, s.to = notes[2+i], notes[3-i]
	}
	return s
}

// addInContext adds a step, and often the steps round it that chance alone would seldom bring together.
func (g *generator) addInContext(s step) {
	switch often := g.IntN(2) == 0; {
	case s.verb == "clone":
		g.machines = min(g.machines+1, maxMachines)
		g.add(s)
	case s.verb == "cp" && often:
		g.add(g.step(g.anyone(), "edit", s.note), s, g.step(s.who, pick(*g, "mv", "mv", "rm", "cp"), s.note))
	case s.verb == "mv" && often:
		g.add(g.step(g.anyone(), "edit", pick(*g, s.note, s.note, s.to)), s)
		if next := pick(*g, "edit", "edit", "mv", "rm", ""); next != "" {
			g.add(g.step(s.who, next, pick(*g, s.note, s.to)))
		}
	case slices.Contains([]string{"resave", "filter", "log", "glance"}, s.verb) && often:
		g.add(step{who: s.who, verb: "read", note: s.note, how: pick(*g, byAgent, byAgent, agentItself, inShell)})
		if g.IntN(3) > 0 {
			g.addEdit(s.who, s.note)
		}
		g.add(s, g.step(s.who, pick(*g, "save", "resave", "trim"), s.note))
	case s.verb == "blind" && often:
		g.addEdit(s.who, s.note)
		g.add(s, g.step(s.who, pick(*g, "put-back", "put-back", "sync"), s.note))
	case (s.how == reading || s.how == overtaken) && often:
		g.add(s, g.step(s.who, "save", s.note))
	case s.how == movedAside && often:
		g.add(g.step(s.who, "read", s.note), g.step(s.who, "edit", s.note), s, g.step(s.who, pick(*g, "sync", "status", "tick"), ""))
	case s.verb == "wipe" && often:
		g.add(g.step(s.who, "sync", ""), s)
	default:
		g.add(s)
	}
}

// addEdit has someone edit a note, and brings that to a machine.
func (g *generator) addEdit(to rune, path string) {
	from := g.anyone()
	if g.add(g.step(from, "edit", path)); from != to {
		g.add(step{who: from, verb: "sync"}, step{who: to, verb: "sync"})
	}
}
