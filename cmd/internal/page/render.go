package page

import (
	"bytes"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"ohmem/cmd/internal/plugin"
)

// A screen is everything in one answer to the browser.
type screen struct {
	Root, Project string
	Pages         []plugin.Page
	Here          plugin.Target
	Notice        notice
	View          plugin.View
}

func (s *site) show(w http.ResponseWriter, r *http.Request, status int, sc screen) {
	sc.Root, sc.Project = s.root, s.project
	sc.Pages, _ = s.host.Pages(r.Context()) // a failure here must not cost the user their text
	var page bytes.Buffer
	t, err := template.New("").Funcs(sc.funcs()).ParseFS(files, "templates/*.html")
	if err == nil {
		err = t.ExecuteTemplate(&page, "layout", sc)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // fails only when the browser has gone
}

func (sc screen) funcs() template.FuncMap {
	return template.FuncMap{
		"href":     sc.href,
		"offered":  sc.offered,
		"submit":   sc.submit,
		"back":     sc.Here.Ref,
		"path":     func(t plugin.Target) string { return sc.href(plugin.Target{Page: t.Page}) },
		"alone":    func() bool { return len(sc.View.Blocks) == 1 }, // else focus would scroll past what explains it
		"flip":     flip,
		"markdown": func(d plugin.Document) (template.HTML, error) { return markdown(d, sc.href) },
		"compare":  compare,
		"name":     visible,
		"sentence": sentence,
		"when":     when,
	}
}

func (sc screen) href(t plugin.Target) string { return sc.Root + t.Ref() }

func (sc screen) offered(t *plugin.Target) bool {
	return t != nil && slices.ContainsFunc(sc.Pages, func(p plugin.Page) bool { return p.ID == t.Page })
}

// submit is the address to which an action's form is sent.
func (sc screen) submit(a plugin.Action) string {
	return sc.Root + url.PathEscape(sc.Here.Page) + "/" + plugin.Target{Page: a.Name, Params: a.Params}.Ref()
}

func flip(s plugin.Switch) plugin.Action {
	return plugin.Action{Name: s.Action, Params: plugin.Params{"on": strconv.FormatBool(!s.On)}}
}

// visible spells out the characters with which one name could pass for another.
func visible(name string) string {
	var b strings.Builder
	for _, r := range name {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// sentence capitalises a message made for the terminal, unless it starts with a name.
func sentence(s string) string {
	word, _, _ := strings.Cut(s, " ")
	if word == "" || word == "ohmem" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

func when(t time.Time) string {
	switch age := time.Since(t); {
	case age.Abs() < time.Minute:
		return "just now"
	case age > 0 && age < 7*24*time.Hour:
		return humanize.Time(t)
	}
	return t.Local().Format("2 Jan 2006")
}
