//go:build linux

package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"

	"ohmem/integration/internal/rig"
)

// A question is one that a model wrote for a real note, with the notes that it judged to answer it.
type question struct {
	text  string
	right []string
}

func questionsIn(b *testing.B, file string) (all []question) {
	for _, line := range linesIn(b, file) {
		fields := strings.Split(line, "\t")
		all = append(all, question{fields[0], fields[1:]})
	}
	return all
}

func linesIn(b *testing.B, file string) []string {
	text, err := os.ReadFile("testdata/" + file)
	rig.Check(b, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// mountedRealNotes skips without them, since the questions are about them.
func mountedRealNotes(b *testing.B) (*rig.Machine, rig.Notes) {
	if os.Getenv("OHMEM_NOTES") == "" {
		b.Skip("OHMEM_NOTES is not set")
	}
	m, notes := plain(b), rig.RealNotes(b)
	fill(b, m.Path(""), notes)
	m.Mount()
	return m, notes
}

// BenchmarkRanking measures how well the search orders the real notes, beside plain BM25.
func BenchmarkRanking(b *testing.B) {
	m, notes := mountedRealNotes(b)
	ours := func(query string) (paths []string) {
		var hits []struct{ Path string }
		rig.Check(b, json.Unmarshal([]byte(m.Must("search", "--json", "--limit=100", "--", query)), &hits))
		for _, hit := range hits {
			paths = append(paths, hit.Path)
		}
		return paths
	}
	theirs := plainBM25(notes)
	for _, set := range [][2]string{{"questions.tsv", "questions"}, {"unseen-questions.tsv", "unseen questions"}} {
		questions := questionsIn(b, set[0])
		ourRecall, ourRank := judge(questions, ours)
		theirRecall, theirRank := judge(questions, theirs)
		work := fmt.Sprintf("search, %d %s: ", len(questions), set[1])
		report(b,
			row{work: work + "recall@5 (more is better)", ours: ourRecall, peer: "plain BM25", theirs: theirRecall},
			row{work: work + "MRR (more is better)", ours: ourRank, peer: "plain BM25", theirs: theirRank})
	}
}

// judge returns the mean share of the right notes that are among the first five, and the mean of one over
// the rank of the first right note.
func judge(questions []question, search func(string) []string) (recall, reciprocalRank figure) {
	for _, q := range questions {
		isRight := func(path string) bool { return slices.Contains(q.right, path) }
		found := search(q.text)
		for _, path := range found[:min(5, len(found))] {
			if isRight(path) {
				recall.value += 1 / float64(len(q.right)*len(questions))
			}
		}
		if i := slices.IndexFunc(found[:min(100, len(found))], isRight); i >= 0 {
			reciprocalRank.value += 1 / float64((i+1)*len(questions))
		}
	}
	return recall, reciprocalRank
}

// plainBM25 ranks by the stems in a note's path and text, with k1 at 1.2 and b at 0.75.
func plainBM25(notes rig.Notes) func(string) []string {
	counts, lengths, average := map[string]map[string]float64{}, map[string]float64{}, 0.0
	for path, text := range notes {
		for _, stem := range stemsOf(path + " " + text) {
			if counts[stem] == nil {
				counts[stem] = map[string]float64{}
			}
			counts[stem][path]++
			lengths[path]++
		}
		average += lengths[path] / float64(len(notes))
	}
	return func(query string) []string {
		scores, ranked := map[string]float64{}, notes.Names()
		for _, stem := range stemsOf(query) {
			with := float64(len(counts[stem]))
			for path, n := range counts[stem] {
				scores[path] += math.Log(1+(float64(len(notes))-with+0.5)/(with+0.5)) * n * 2.2 / (n + 1.2*(0.25+0.75*lengths[path]/average))
			}
		}
		slices.SortStableFunc(ranked, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
		return ranked
	}
}

func stemsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		env := snowballstem.NewEnv(word)
		english.Stem(env)
		words[i] = env.Current()
	}
	return words
}
