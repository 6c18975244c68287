package merge

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"
)

type realCase struct{ ID, Base, Ours, Theirs string }

// realCases reads concurrent edits from the gzipped JSON lines that
// OHMEM_MERGE_CASES names.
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
	cases, settled := realCases(t), 0
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) {
			if merged, ok := mergeBothWays(t, c.Base, c.Ours, c.Theirs); ok {
				settled++
				checkProperties(t, c.Base, c.Ours, c.Theirs, merged)
			}
		})
	}
	t.Logf("settled %d of %d", settled, len(cases))
	if 246*settled < 190*len(cases) {
		t.Error("that is a smaller share than 190 of 246")
	}
}

func BenchmarkRealConcurrentEdits(b *testing.B) {
	cases := realCases(b)
	for i := 0; b.Loop(); i++ {
		c := cases[i%len(cases)]
		_, _ = Loose.Merge([]byte(c.Base), []byte(c.Ours), []byte(c.Theirs))
	}
}
