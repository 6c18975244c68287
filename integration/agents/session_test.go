//go:build linux

package agents

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const (
	// indexMark is in every index once, and in nothing else that the hook says.
	indexMark = "notes are in .oharness/memory/"
	subtask   = "Look into the invoices."
	// markup is what one agent or another would act on if it came from the user.
	markup = "@secret.txt !`touch ran` $(touch ran)"
)

// One process of each agent plays every part, in order, with nothing but `ohmem init` behind it.
func TestASessionIsToldEachThingOnce(t *testing.T) {
	t.Parallel()
	for _, a := range everyAgent {
		t.Run(a.target, func(t *testing.T) {
			t.Parallel()
			w := worldWith(t, a)
			writeFile(t, w.here.Dir+"/secret.txt", "swordfish")
			w.there.Write("zoo/pelicans.md", "# Feeding the pelicans\n\nWho eats what.\n\n## Times\n\nFeed the pelicans their herring at dawn.\n")
			rig.Sync(w.there, w.here)
			s := session{w, w.converse(t)}
			if said := w.here.Must("doctor"); !regexp.MustCompile(`OK +agents .* is set up for this project`).MatchString(said) {
				t.Errorf("doctor says:\n%s", said)
			}
			s.wantOneIndexOverTenTurns()
			s.wantTheOtherMachinesLine()
			s.wantASuggestion()
			s.wantTheToolUnattended()
			s.wantASubagentServed()
			s.wantOneSessionInHistory()
			s.wantANewIndexAfterCompaction()
			s.wantTheGlobalNotes()
		})
	}
}

type session struct {
	*world
	*conversation
}

func (s session) wantCount(request, phrase string, want int) {
	s.t.Helper()
	if got := strings.Count(request, phrase); got != want {
		s.t.Fatalf("the model was told %q %d times, want %d", phrase, got, want)
	}
}

func (s session) wantOneIndexOverTenTurns() {
	for i := range 10 {
		request := s.say(fmt.Sprintf("Carry on, number %d.", i), reply)
		s.wantCount(request, indexMark, 1)
		s.wantCount(request, indexLine, 1)
		s.wantCount(request, "# Memory update", 0)
		if !strings.Contains(request, "number 0.") {
			s.t.Fatal("the turns are not one conversation")
		}
	}
}

func (s session) wantTheOtherMachinesLine() {
	s.newScene(s.t).arrives(startText + theirLine + "- " + markup + "\n")
	for range 2 {
		request := s.say("Carry on.", reply)
		s.wantCount(request, "renew the certificate", 1)
		s.wantCount(request, markup, 1)
		s.wantCount(request, "swordfish", 0)
	}
	s.here.Sh("test ! -e ran")
}

func (s session) wantASuggestion() {
	const question, line = "When do we feed herring to the pelicans?", `this prompt\n\n- zoo/pelicans.md` // as JSON has it
	s.wantCount(s.say("Carry on.", reply), line, 0)
	for range 2 {
		s.wantCount(s.say(question, reply), line, 1)
	}
}

// saving is a model that adds a line to a note with the tool, and then ends as it is told.
func (s session) saving(note string, end call) model {
	return playing([]call{s.agent.memory(arguments{"action": "append", "path": note, "content": "# Saved unattended"}), end})
}

// playing is a model that makes some calls in turn.
func playing(calls []call) model {
	return func(request) (next call) {
		if len(calls) > 0 {
			next, calls = calls[0], calls[1:]
		}
		return next
	}
}

func (s session) wantTheToolUnattended() {
	s.say("Carry on.", s.saving("late.md", call{}))
	s.wantCount(s.here.Read("late.md"), "Saved unattended", 1)
}

func (s session) wantTheGlobalNotes() {
	s.here.Sh(`mkdir ../mine; echo "# Never force-push" >../mine/habits.md; ohmem --global import ../mine`)
	calls := []call{s.agent.memory(arguments{"action": "append", "vault": "global", "path": "habits.md", "content": "Sign each tag."}), {}}
	request := s.say("Carry on.", playing(calls))
	s.wantCount(request, "habits.md: Never force-push", 1)
	s.wantCount(s.here.Must("--global", "show", "habits.md"), "Sign each tag.", 1)
}

func (s session) wantASubagentServed() {
	const prompt = "Hand it over."
	var opening string
	delegated, finished, save := false, false, s.saving("delegated.md", s.agent.handBack)
	s.say(prompt, func(r request) call {
		switch {
		case !strings.Contains(r.body, prompt):
			opening, finished = cmp.Or(opening, r.body), opening != ""
			return save(r)
		case !delegated:
			delegated = true
			return s.agent.delegate
		case !finished:
			return s.agent.awaitSubagent
		}
		return call{}
	})
	s.wantCount(s.here.Read("delegated.md"), "Saved unattended", 1)
	if s.agent.target != gemini.target { // which has no hook for a subagent
		s.wantCount(opening, indexMark, 1)
	}
}

func (s session) wantOneSessionInHistory() {
	own := bylines(s.t, s.here, "late.md")[0]
	if own.Agent != s.agent.target || own.Session == "" {
		s.t.Errorf("the byline is %+v", own)
	}
}

func (s session) wantANewIndexAfterCompaction() {
	const lateLine = "- late.md: Saved unattended"
	s.wantCount(s.say("Carry on.", reply), lateLine, 0)
	s.dialect.compact(s.conversation)
	for range 2 {
		request := s.say("Carry on.", reply)
		s.wantCount(request, indexMark, 1)
		s.wantCount(request, lateLine, 1)
	}
}
