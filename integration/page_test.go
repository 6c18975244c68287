//go:build linux

package integration

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// A page is the address of a machine's `ohmem page`.
type page string

var badWords = regexp.MustCompile("`|Internal Server Error|\\bNOTE\\b|\\bNAME\\b")

// want asks for a view or posts an action, and checks the state's colour and the words.
func (p page) want(t *testing.T, method, ref string, green bool, words ...string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, string(p)+ref, nil)
	rig.Check(t, err)
	request.Header.Set("Origin", "http://"+request.Host)
	response, err := http.DefaultClient.Do(request)
	rig.Check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	rig.Check(t, err)
	html := string(body)
	if strings.Contains(html, "status good") != green || badWords.MatchString(html) {
		t.Fatalf("green should be %v, and every word plain, in:\n%s", green, html)
	}
	for _, word := range words {
		if !strings.Contains(html, word) {
			t.Fatalf("%q is not in:\n%s", word, html)
		}
	}
}

func TestThePageTellsTheTruthAboutEachKindOfStore(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) (s rig.Store, fail, mend func()){
		"Bucket": func(t *testing.T) (rig.Store, func(), func()) {
			proxy := rig.NewProxy(t, rig.StartMinIO(t).Store)
			return proxy.Store, func() { proxy.SetHook(rig.Fail(http.StatusForbidden, "InvalidAccessKeyId")) }, func() { proxy.SetHook(nil) }
		},
		"Git": func(t *testing.T) (rig.Store, func(), func()) {
			s := rig.Git(t)
			return s, func() { rig.Check(t, os.Rename(s.Dir, s.Dir+".away")) }, func() { rig.Check(t, os.Rename(s.Dir+".away", s.Dir)) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store, fail, mend := start(t)
			m := rig.NewProject(t).Machine("a")
			m.Write("a.md", "one\n")
			address, _ := m.ServePage(t)
			p := page(address)
			p.want(t, "GET", "memory", false, "On this machine only")
			m.Login(store)
			p.want(t, "POST", "memory/sync", true, "sent 1 change", "Synced", strings.TrimPrefix(store.URL, "git+"))

			m.Write("a.md", "two\n")
			p.want(t, "GET", "memory", false, "1 change not sent yet", "until you choose Sync now")
			p.want(t, "GET", "memory?view=note&path=a.md", false, "The last save has not been sent")
			fail()
			p.want(t, "POST", "memory/sync", false, "notice bad")
			p.want(t, "GET", "memory?view=note&path=a.md", false, "Sync is not working")
			mend()
			p.want(t, "POST", "memory/sync", true, "sent 1 change")
			fail()
			p.want(t, "POST", "memory/sync", false, "notice bad")
			p.want(t, "GET", "memory", false)
			mend()
		})
	}
}
