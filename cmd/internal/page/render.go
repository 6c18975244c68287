package page

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"html/template"
	"net/http"
	"slices"

	"ohmem/cmd/internal/attention"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// start leads to the first page that is on offer.
var start = plugin.Target{}

// A screen is everything in one answer to the browser.
type screen struct {
	Root   string
	Vault  Vault
	Vaults []Vault // for the switch
	Pages  []plugin.Page
	Here   plugin.Target
	Notice notice
	View   plugin.View
	Drafts []unsaved.Draft // those that are in none of its editors

	ID      string          // set if an action answered with it
	origin  *unsaved.Origin // of the text that was sent with that action
	draft   *unsaved.Draft  // set if it was made from a draft alone
	rootOf  func(vault string) string
	editors map[*plugin.Editor]editor
}

func (s *site) show(w http.ResponseWriter, r *http.Request, status int, sc screen) {
	sc.Root, sc.Vault, sc.Vaults, sc.rootOf = s.root, s.vault, s.all.vaults(), s.all.rootOf
	sc.Pages, _ = s.host.Pages(r.Context()) // a failure here must not cost the user their text
	s.drafts.fill(&sc)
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

// Live reports whether the script is to fetch the view again now and then.
func (sc screen) Live() bool { return sc.ID == "" && sc.Here.Page != "" && len(sc.editors) == 0 }

// Digest changes when what is described does. The HTML would not serve, since each form has a new nonce.
func (sc screen) Digest() (string, error) {
	described, err := json.Marshal(sc.View)
	for _, page := range sc.Pages {
		described = append(described, page.ID...)
	}
	for _, draft := range sc.Drafts {
		described = append(described, draft.ID()...)
	}
	return digest(string(described)), err
}

func (sc screen) funcs() template.FuncMap {
	var list checklist
	return template.FuncMap{
		"href":      sc.href,
		"rootOf":    func(vault string) string { return sc.rootOf(vault) },
		"offered":   sc.offered,
		"button":    sc.button,
		"post":      sc.post,
		"back":      sc.Here.Ref,
		"nonce":     rand.Text,
		"screen":    func() string { return sc.ID },
		"checklist": func() *checklist { return &list },
		"editor":    func(e *plugin.Editor) editor { return sc.editors[e] },
		"resume": func(d unsaved.Draft) string {
			return sc.href(plugin.Target{Page: d.View.Page}.With(unsavedParam, d.ID()))
		},
		"path":     func(t plugin.Target) string { return sc.href(plugin.Target{Page: t.Page}) },
		"alone":    func() bool { return len(sc.View.Blocks) == 1 }, // else focus would scroll past what explains it
		"add":      func(a, b int) int { return a + b },
		"flip":     flip,
		"markdown": func(d plugin.Document) (template.HTML, error) { return markdown(d, sc.href) },
		"compare":  compare,
		"name":     visible,
		"prose":    sc.prose,
		"sentence": sentence,
		"when":     when,
	}
}

func (sc screen) prose(message string) template.HTML {
	return prose(attention.StartedWith(cmp.Or(sc.Vault.Command, "ohmem"), message))
}

func (sc screen) href(t plugin.Target) string {
	if vault := t.Params[vaultParam]; vault != "" {
		return sc.rootOf(vault) + plugin.Target{Page: t.Page, Params: t.Params.Without(vaultParam)}.Ref()
	}
	return sc.Root + t.Ref()
}

func (sc screen) offered(t *plugin.Target) bool {
	return t != nil && (t.Page == start.Page || slices.ContainsFunc(sc.Pages, func(p plugin.Page) bool { return p.ID == t.Page }))
}
