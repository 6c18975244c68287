package sync_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// Sessions add lines anywhere, on two machines, and sync now and then. Blame must name each line's session,
// and a revert must take out that session's lines and no other.
func TestBlameAndRevertAgreeWithWhoWroteEachLine(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			d, other := twoDesks(t)
			words, sessions := []string{"first"}, []string{"s0"}
			d.as("s0").write("a.md", "first")
			for i := range 20 {
				at, session := random.IntN(len(words)+1), fmt.Sprint("s", i%3+1)
				words, sessions = slices.Insert(words, at, strings.Repeat(string(rune('a'+i)), 5)), slices.Insert(sessions, at, session)
				if d.as(session).write("a.md", strings.Join(words, " ")); random.IntN(4) == 0 {
					exchange(d, other)
					d, other = other, d
				}
			}
			exchange(d, other)
			var blamed, kept []string
			for i, word := range words {
				if blamed = append(blamed, word+"="+sessions[i]); sessions[i] != "s2" {
					kept = append(kept, word)
				}
			}
			other.blames("a.md", strings.Join(blamed, " "))
			if obstacles := other.revert("s2"); obstacles != "" {
				t.Fatal(obstacles)
			}
			other.holds("a.md: " + strings.Join(kept, " "))
		})
	}
}

// Sessions add, remove and move lines. Unless a revert declines, it must leave exactly the lines that the others
// have not removed, and repeating it must change nothing.
func TestARevertThatGoesAheadKeepsEveryOtherSessionsWork(t *testing.T) {
	d, _ := twoDesks(t)
	reverted := 0
	for seed := range uint64(60) {
		random, path, bad := rand.New(rand.NewPCG(seed, 1)), fmt.Sprint(seed, ".md"), fmt.Sprint("bad", seed)
		words := []string{"first", "second", "third", "last"}
		owed := slices.Clone(words)
		d.as("good").write(path, strings.Join(words, " "))
		for i := range 8 {
			session, at, word := []string{bad, "good"}[min(i, random.IntN(2))], random.IntN(len(words)), strings.Repeat(string(rune('a'+i)), 5)
			switch kind := random.IntN(4); {
			case kind == 0 && len(words) > 1:
				if session != bad {
					owed = slices.DeleteFunc(owed, func(w string) bool { return w == words[at] })
				}
				words = slices.Delete(words, at, at+1)
			case kind == 1 && session != bad:
				words = append(slices.Delete(slices.Clone(words), at, at+1), words[at])
			default:
				if words = slices.Insert(words, at, word); session != bad {
					owed = append(owed, word)
				}
			}
			d.as(session).write(path, strings.Join(words, " "))
		}
		if d.revert(bad) != "" {
			continue
		}
		got := strings.Fields(strings.ReplaceAll(string(must(os.ReadFile(d.options.Dir+"/"+path))), "- ", ""))
		if again := must(d.PlanRevertSession(t.Context(), bad)); len(again) > 0 || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(owed))) {
			t.Errorf("seed %d leaves %q, want the lines %q; the next plan is %+v", seed, got, owed, again)
		}
		reverted++
	}
	if reverted < 50 {
		t.Errorf("only %d of 60 were reverted", reverted)
	}
}
