package search

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestWhichWordsAreMarked(t *testing.T) {
	for _, c := range []struct{ query, want string }{
		{"deploying keys", "«Deployed» with a «key»."},
		{"how do the ports work", "How the «port» «works»"},
		{"the who", "«The» band, «who» else"},
		{`"push to main"`, "to «push **to** main», to «push»"},
		{`"to be"`, "«To be» or not to"},
		{"retry", "max_«retry»Count in ops/«retry»-notes.md"},
		{"retryCount", "max_«retry_count».md"},
		{"maxretry", "«max_retry»Count"},
		{"gres", "«Postgres» 16"},
		{"db backup", "«db» mongodb «backups»"},
		{"c++", "«C++» and Go"},
		{"cafe strasse", "«Café», «cafe\u0301» «Straße»!"},
		{"file api", "a «ﬁle», «ＡＰＩ» «fi\u00adle»"},
		{"ΟΔΟΣ", "η «οδός»"},
		{"数据库", "备份«数据库»的方法"},
		{"库", "数据«库»的"},
		{"データ", "この«テ\u3099ータ»と«ﾃﾞｰﾀ»は"},
		{"->", "a «->» b"},
		{"absent", "nothing here"},
		{"", "nothing here"},
	} {
		got := strings.NewReplacer("«", "", "»", "").Replace(c.want)
		for _, s := range slices.Backward(Marks(c.query, got)) {
			got = got[:s.Start] + "«" + got[s.Start:s.End] + "»" + got[s.End:]
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.query, got, c.want)
		}
	}
}

// awkwardText is made of what changes its length when it is folded, and of any bytes.
func awkwardText(random *rand.Rand) (text string) {
	pieces := strings.Split("a|B|the|port|İ|Ⱥ|ß|ﬁ|½|é|\u0301|\u00ad|数|库|ﾃ|ﾞ|\u3099|ᄒ|ᅡ|ก|ำ|_|-|.|++|#|\"| | |\xe6\x95|\xff", "|")
	for range random.IntN(16) {
		if random.IntN(12) == 0 {
			text += string([]byte{byte(random.Uint32())})
		} else {
			text += pieces[random.IntN(len(pieces))]
		}
	}
	return text
}

func TestMarksAreInOrderAndCutNoCharacter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		query := awkwardText(random)
		text := awkwardText(random) + query + awkwardText(random)
		boundaries, end := map[int]bool{len(text): true}, -1
		for i := range text {
			boundaries[i] = true
		}
		for _, s := range Marks(query, text) {
			if s.Start <= end || s.End <= s.Start || !boundaries[s.Start] || !boundaries[s.End] {
				t.Fatalf("%q in %q: %v", query, text, Marks(query, text))
			}
			end = s.End
		}
	}
}

func TestMarksSeeTheWordsThatTheIndexSees(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		text := strings.ToValidUTF8(awkwardText(random), " ")
		var got, want []string
		eachWord(text, func(word []byte, _ bool) { want = append(want, string(word)) })
		for _, w := range newPlainText(text).words() {
			got = append(got, w.text)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+q: got %+q, want %+q", text, got, want)
		}
	}
}
