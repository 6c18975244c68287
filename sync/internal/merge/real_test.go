package merge

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"
)

type realCase struct{ ID, Base, Ours, Theirs string }

// realCases reads concurrent edits from the gzipped JSON lines that
// OHMEM_MERGE_CASES names. Each line has id, base, ours and theirs.
//
// The 246 cases are not in this repository. They come from the histories of two MIT-licensed projects:
// github.com/rjmurillo/ai-agents (.serena/memories, © 2025) and github.com/aaronjmars/miroshark-aeon
// (memory/, © 2026 Aeon Inc). The merge was developed against them, so other edits will fare somewhat worse.
func realCases(tb testing.TB) []realCase {
	path := os.Getenv("OHMEM_MERGE_CASES")
	if path == "" {
		tb.Skip("OHMEM_MERGE_CASES is not set")
	}
	file, err := os.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		tb.Fatal(err)
	}
	var cases []realCase
	for decoder := json.NewDecoder(unzipped); decoder.More(); {
		var c realCase
		if err := decoder.Decode(&c); err != nil {
			tb.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestRealConcurrentEdits(t *testing.T) {
	cases, loosely, strictly := realCases(t), 0, 0
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) {
			loose, strict := mergeChecked(t, c.Base, c.Ours, c.Theirs)
			loosely, strictly = loosely+count(loose), strictly+count(strict)
		})
	}
	t.Logf("of %d, the loose merge settled %d and the strict one %d", len(cases), loosely, strictly)
	if 246*loosely < 190*len(cases) || 246*strictly < 185*len(cases) {
		t.Error("that is a smaller share than 190 and 185 of 246")
	}
}

func BenchmarkRealConcurrentEdits(b *testing.B) {
	cases := realCases(b)
	for i := 0; b.Loop(); i++ {
		c := cases[i%len(cases)]
		_, _ = Strict.Merge([]byte(c.Base), []byte(c.Ours), []byte(c.Theirs))
	}
}
