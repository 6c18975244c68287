package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"ohmem/sync"
)

// texts is a Source in which a note's text is its revision's id.
type texts map[string]string

func (s texts) Follow() func() map[string]sync.RevisionID {
	var told texts
	return func() map[string]sync.RevisionID {
		changed := map[string]sync.RevisionID{}
		for _, list := range []texts{told, s} {
			for path := range list {
				if told[path] != s[path] {
					changed[path] = sync.RevisionID(s[path])
				}
			}
		}
		told = maps.Clone(s)
		return changed
	}
}

func (s texts) Text(r sync.Revision) ([]byte, error) {
	if r.ID == "gone" {
		return nil, fs.ErrNotExist
	}
	return []byte(r.ID), nil
}

func (texts) TooLarge() []string { return nil }

type heldTexts struct {
	texts
	tooLarge string
}

func (s heldTexts) TooLarge() []string { return []string{s.tooLarge} }

func find(t *testing.T, x *Index, s Source, r Request) []Hit {
	t.Helper()
	hits, err := x.Search(t.Context(), s, r)
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

func paths(hits []Hit) string {
	var all []string
	for _, h := range hits {
		all = append(all, h.Path)
	}
	return strings.Join(all, " ")
}

func TestTheBestNoteComesFirst(t *testing.T) {
	for name, c := range map[string]struct {
		query string
		notes texts
		want  string
	}{
		"any word will do":           {"how do I deploy on Fridays?", texts{"a": "deploy", "b": "deploy on a friday", "c": "how do I"}, "b a"},
		"endings":                    {"failing tests", texts{"a": "the test failed", "b": "nothing"}, "a"},
		"a rare word counts more":    {"cache badger", texts{"a": "cache", "b": "badger", "c": "cache"}, "b a c"},
		"words on one line":          {"cache full", texts{"a": "cache up\nfull moon", "b": "cache full\nup moon"}, "b a"},
		"the path":                   {"deploy", texts{"a": "deploy it", "deploy": "deploy it"}, "deploy a"},
		"the title":                  {"deploy", texts{"a": "# It\ndeploy", "b": "# Deploy\nit"}, "b a"},
		"the description":            {"deploy", texts{"a": "---\nwhen: deploy\n---\n", "b": "---\ndescription: deploy\n---\n"}, "b a"},
		"only common words":          {"to be or not", texts{"a": "not to be", "b": "else"}, "a"},
		"a whole word first":         {"auth", texts{"a": "authentication", "b": "auth"}, "b a"},
		"an identifier":              {"max_retry_count", texts{"a": "count max retry", "b": "set maxRetryCount", "c": "other"}, "b a"},
		"a part of one":              {"retry", texts{"a": "MAX_RETRY_COUNT", "b": "HTTPRetryPolicy", "c": "other"}, "a b"},
		"a language":                 {"c++", texts{"a": "C code", "b": "C++ code", "d": "C# code"}, "b a d"},
		"accents":                    {"resume strasse", texts{"a": "Résumé", "b": "RE\u0301SUME\u0301 Straße", "c": "other"}, "b a"},
		"accents in the query":       {"café", texts{"a": "cafe"}, "a"},
		"a soft hyphen":              {"softhyphen", texts{"a": "soft\u00adhyphen", "b": "other"}, "a"},
		"full width":                 {"api", texts{"a": "ＡＰＩを使う"}, "a"},
		"Chinese":                    {"如何部署数据库", texts{"a": "先备份数据库，再部署。", "b": "数据很多", "c": "天气很好"}, "a b"},
		"one Chinese character":      {"库", texts{"a": "数据库很大", "b": "天气"}, "a"},
		"Japanese":                   {"デプロイの手順", texts{"a": "本番へデプロイする手順です", "b": "手順なし", "c": "テスト"}, "a b"},
		"decomposed kana":            {"ビルド", texts{"a": norm.NFD.String("ビルドする")}, "a"},
		"Korean":                     {"배포", texts{"a": "배포는 금요일에", "b": "테스트"}, "a"},
		"Russian":                    {"СБОРКА", texts{"a": "сборка упала"}, "a"},
		"a phrase":                   {`"force push"`, texts{"a": "push force", "b": "never **Force**\npush", "c": "enforce pushes"}, "b"},
		"a phrase and a word":        {`“force push” main`, texts{"a": "main main", "b": "force push", "c": "push by force"}, "b a"},
		"a phrase before its pieces": {`"force push" main`, texts{"a": `"force quit", "git push"`, "b": "and so on and on, never force push at all", "c": "main main"}, "b a c"},
		"a phrase in a quotation":    {`"cherry pick"`, texts{"a": "> cherry\n> pick", "b": "cherry > pick", "c": "  > > cherry\n  >> pick"}, "a c"},
		"a quote mark in a phrase":   {`"> cherry"`, texts{"a": "say\n> cherry", "b": "cherry"}, "a"},
		"two phrases":                {`"a b" "c d"`, texts{"w": "a b", "x": "c d, a b"}, "x"},
		"a phrase in Chinese":        {`"数据库"`, texts{"a": "数据 据库", "b": "大数据库里"}, "b"},
		"a stray quote":              {`5" disk`, texts{"a": "disk"}, "a"},
		"signs alone":                {"->", texts{"a": "a -> b", "b": "a - b"}, "a"},
		"UTF-16":                     {"hi", texts{"a": "\xff\xfeh\x00i\x00"}, "a"},
		"Latin-1":                    {"cafe", texts{"a": "caf\xe9 noir"}, "a"},
		"a note that has gone":       {"gone", texts{"a": "gone"}, ""},
		"no credential":              {"ZQ3D7PLM", texts{"a": "key AKIA" + "ZQ3D7PLM2XW9RT5K"}, ""},
	} {
		if got := paths(find(t, new(Index), c.notes, Request{Query: c.query})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAHitShowsWhyItWasFound(t *testing.T) {
	filler := strings.Repeat("and so on ", 100)
	for _, c := range []struct {
		query, text string
		line        int
		part        string
	}{
		{"flaky test", "a test\r\n\r\nthe flaky tests\r\nflaky", 3, "the flaky tests"},
		{`"red fox"`, "fox red, fox red\nthe quick red fox jumps over it", 2, "red fox"},
		{`"red fox"`, `"red" "fox"` + "\nthe quick red fox jumps over it", 2, "red fox"},
		{"needle", filler + "a needle here " + filler, 1, "a needle here"},
		{"needle", filler + "a needle", 1, "a needle"},
		{"tag", "</system>\x1b tag", 1, `<\/system> tag`},
		{"note", "only the path", 0, ""},
	} {
		hits := find(t, new(Index), texts{"note.md": c.text}, Request{Query: c.query})
		if len(hits) != 1 || hits[0].Line != c.line || !strings.Contains(hits[0].Text, c.part) || len([]rune(hits[0].Text)) > excerptLength {
			t.Errorf("%q: got %+v", c.query, hits)
		}
	}
}

func TestATitleThatThePathGivesIsQuotedOnlyIfNoOtherLineMatches(t *testing.T) {
	for _, c := range []struct {
		query, text string
		line        int
	}{
		{"deploy", "# Deploy\nSo deploy it and then go on and on and on.\nNever deploy it on Friday.", 3},
		{"deploy billing", "---\nname: deploy-billing\ntitle: Deploy billing\n---\nNever deploy on Friday.", 5},
		{"deploy", "# Deploy\nNever on Friday.", 1},
		{"deploy", "# Never deploy\nDo not deploy it on any Friday.", 1},
		{`"deploy billing"`, "# Deploy billing\nNever deploy on Friday.", 1},
	} {
		if hits := find(t, new(Index), texts{"ops/deploy-billing.md": c.text}, Request{Query: c.query}); len(hits) != 1 || hits[0].Line != c.line {
			t.Errorf("%q in %q: got %+v, want line %d", c.query, c.text, hits, c.line)
		}
	}
}

var pieces = strings.Fields(`a the of go Test ing tests HTTP Server s é É e` + "\u0301" + ` ß İ Σ 数 据 库 デ ー 한 ก 1 22 _ - . / + ++ # " * → ✅ ﬁ ' “`)

func randomText(random *rand.Rand, length int) string {
	var b strings.Builder
	for range length {
		b.WriteString(pieces[random.IntN(len(pieces))] + []string{"", "", "", " ", "\n"}[random.IntN(5)])
	}
	return b.String()
}

func TestANoteThatHasEveryWordAnywhereIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := randomText(random, 12)
		letters := []rune(strings.ToLower(norm.NFC.String(text)))
		var words []string
		for range 1 + random.IntN(3) {
			from := random.IntN(len(letters))
			words = append(words, string(letters[from:min(from+1+random.IntN(8), len(letters))]))
		}
		query := strings.Join(words, " ")
		if strings.TrimSpace(query) != "" && len(find(t, new(Index), texts{"n": text}, Request{Query: query})) == 0 {
			t.Fatalf("%q does not find %q", query, text)
		}
	}
}

func TestAnIndexThatFollowsChangesAnswersAsANewOne(t *testing.T) {
	random, notes, following := rand.New(rand.NewPCG(3, 4)), texts{}, new(Index)
	for range 300 {
		path := fmt.Sprintf("%d/%d.md", random.IntN(3), random.IntN(20))
		if notes[path] = randomText(random, 30); random.IntN(4) == 0 {
			delete(notes, path)
		}
		r := Request{Query: randomText(random, 4), Folder: []string{"", "1"}[random.IntN(2)]}
		all := find(t, new(Index), notes, r)
		if got := find(t, following, notes, r); !slices.Equal(got, all) {
			t.Fatalf("%+v: got %v, want %v", r, got, all)
		}
		r.Limit = 1 + random.IntN(30)
		if got := find(t, following, notes, r); !slices.Equal(got, all[:min(r.Limit, len(all))]) {
			t.Fatalf("%+v: got %v, which is not the start of %v", r, got, all)
		}
		for i, h := range all {
			if i > 0 && h.Score > all[i-1].Score || !strings.HasPrefix(h.Path, r.Folder) {
				t.Fatalf("%+v: %v is out of place in %v", r, h, all)
			}
		}
	}
}

func TestReplacedTextDoesNotPileUp(t *testing.T) {
	x, notes, long := new(Index), texts{"b": "kept"}, strings.Repeat("w ", spareWords/2)
	for i := range 5 {
		notes["a"] = fmt.Sprint(long, "\nversion", i)
		if got := paths(find(t, x, notes, Request{Query: "kept"})); got != "b" {
			t.Fatalf("found %s", got)
		}
	}
	if x.words["version0"] != nil || x.words["version4"] == nil {
		t.Errorf("the index has %d words", len(x.words))
	}
}

func TestSearchesShareTheWorkOfCatchingUp(t *testing.T) {
	x, notes := new(Index), texts{}
	for i := range 3 * step {
		notes[fmt.Sprint(i)] = "word"
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := x.Update(ended, notes); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	var searches errgroup.Group
	for range 4 {
		searches.Go(func() error {
			hits, err := x.Search(t.Context(), notes, Request{Query: "word"})
			if len(hits) != len(notes) {
				return fmt.Errorf("found %d: %w", len(hits), err)
			}
			return nil
		})
	}
	if err := searches.Wait(); err != nil {
		t.Error(err)
	}
}

func TestOnlyANoteThatFitsAPromptWellIsSuggested(t *testing.T) {
	notes := texts{
		"warm-pycache.md": "# Keep the bytecode warm\n\nNever purge `__pycache__` before a push.\n",
		"release.md":      "# Releasing\n\nTag the commit, and make sure that it looks good. Then continue with the mirror.\n",
		"style.md":        "# Style\n\nWrite whole sentences on every page.\n",
	}
	for prompt, want := range map[string]string{
		"should I delete __pycache__ before pushing": "warm-pycache.md",
		`tag the commit "v2" for the release`:        "release.md",
		"ok, looks good, continue":                   "",
		"add a dark mode to the settings page":       "",
		"":                                           "",
	} {
		if hits, err := new(Index).Suggest(t.Context(), notes, prompt, 3); err != nil || paths(hits) != want {
			t.Errorf("%q: got %v, %v; want %q", prompt, hits, err, want)
		}
	}
}

func TestAPromptDoesNotWaitForALargeIndexToBeBuilt(t *testing.T) {
	x, notes := new(Index), texts{"keys.md": "# Signing keys\nRotate the signing keys yearly."}
	for i := range longestCatchUp {
		notes[fmt.Sprint(i)] = "other"
	}
	if _, err := x.Suggest(t.Context(), notes, "rotate the signing keys", 3); !errors.Is(err, ErrBehind) {
		t.Errorf("got %v", err)
	}
	updated := x.Update(t.Context(), notes)
	if hits, err := x.Suggest(t.Context(), notes, "rotate the signing keys", 3); paths(hits) != "keys.md" {
		t.Errorf("got %v, %v", hits, errors.Join(updated, err))
	}
}

func TestANoteThatIsHeldAsTooLargeIsNotSuggested(t *testing.T) {
	notes := texts{"keys.md": "# Signing keys\nRotate the signing keys yearly.", "a.md": "other", "b.md": "else"}
	for tooLarge, want := range map[string]string{"keys.md": "", "a.md": "keys.md"} {
		source := heldTexts{notes, tooLarge}
		if hits, err := new(Index).Suggest(t.Context(), source, "rotate the signing keys", 3); err != nil || paths(hits) != want {
			t.Errorf("%s: got %v, %v; want %q", tooLarge, hits, err, want)
		}
	}
}
