package page

import (
	"context"
	"crypto/rand"
	"embed"
	"io/fs"
	"net/http"

	lru "github.com/hashicorp/golang-lru/v2"

	"ohmem/cmd/internal/plugin"
)

//go:embed assets templates
var files embed.FS

// The site's own parameters of an address, which no plugin sees.
const (
	noticeParam  = "_notice"  // the notice to show once
	screenParam  = "_screen"  // the screen that an action answered with
	unsavedParam = "_unsaved" // the draft to edit
	vaultParam   = "_vault"   // the vault that a target is in; it never reaches the browser
)

// maxMoves ends a circle of views that each name another as their proper address.
const maxMoves = 4

// A site turns the browser's requests into calls on one vault's host.
type site struct {
	all     *sites
	vault   Vault
	running context.Context // outlives any one request
	host    *plugin.Client
	root    string // begins every address
	drafts  *drafts

	notices *lru.Cache[string, notice]
	screens *lru.Cache[string, screen]
	answers *lru.Cache[string, func() answer]
}

// A notice says how the last action went.
type notice struct {
	Message, Hint string
	Tone          plugin.Tone
	Discarded     string // the address of a screen with text that has been thrown away
	moves         int    // how often it has been passed on to a view's proper address
}

func failure(err error) notice {
	e := plugin.AsError(err)
	return notice{Message: e.Message, Hint: e.Next, Tone: plugin.Bad}
}

func newSite(all *sites, v Vault) http.Handler {
	s := &site{
		all: all, vault: v, running: all.running, host: v.Host, root: all.rootOf(v.ID), drafts: newDrafts(v.Unsaved),
		notices: recent[notice](64), screens: recent[screen](32), answers: recent[func() answer](256),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /assets/{file}", s.asset)
	mux.HandleFunc("GET /{$}", s.home)
	mux.HandleFunc("GET /{page}", s.view)
	mux.HandleFunc("POST /{page}/{action}", s.withForm(s.act))
	mux.HandleFunc("POST /{page}/_cancel", s.withForm(s.cancel))
	mux.HandleFunc("POST /{page}/_keep", s.keep)
	mux.HandleFunc("/", s.unknown)
	return mux
}

func recent[V any](size int) *lru.Cache[string, V] {
	cache, _ := lru.New[string, V](size) // fails only for a size below 1
	return cache
}

func (s *site) asset(w http.ResponseWriter, r *http.Request) {
	name := "assets/" + r.PathValue("file")
	if _, err := fs.Stat(files, name); err != nil {
		s.unknown(w, r)
		return
	}
	http.ServeFileFS(w, r, files, name)
}

func (s *site) home(w http.ResponseWriter, r *http.Request) {
	pages, err := offeredPages(r.Context(), s.host)
	if err != nil {
		s.fail(w, r, screen{}, err)
		return
	}
	s.redirect(w, r, answer{to: plugin.Target{Page: pages[0].ID}})
}

// view shows a screen or a draft that the address names. If that has gone, the rest of the address
// names the view to show instead.
func (s *site) view(w http.ResponseWriter, r *http.Request) {
	params := plugin.ParamsOf(r.URL.Query())
	if sc, ok := s.screens.Get(params[screenParam]); ok {
		s.show(w, r, http.StatusOK, sc)
		return
	}
	if id := params[unsavedParam]; id != "" {
		if draft, ok := s.drafts.named(id); ok {
			s.show(w, r, http.StatusOK, screenOf(draft))
			return
		}
	}
	here := plugin.Target{Page: r.PathValue("page"), Params: params.Without(noticeParam, screenParam, unsavedParam, vaultParam)}
	said, _ := s.notices.Get(params[noticeParam])
	s.notices.Remove(params[noticeParam])
	s.present(w, r, screen{Here: here, Notice: said})
}

// present shows a view as it is now.
func (s *site) present(w http.ResponseWriter, r *http.Request, sc screen) {
	v, err := s.host.View(plugin.ViewContext(r), sc.Here)
	switch {
	case err != nil:
		s.fail(w, r, sc, err)
	case v.At != nil && v.At.Ref() != sc.Here.Ref() && sc.Notice.moves < maxMoves:
		sc.Notice.moves++
		s.redirect(w, r, answer{*v.At, sc.Notice})
	default:
		v.Blocks = append(v.Blocks, s.linkedBlocks(r.Context(), v)...)
		sc.View = v
		s.show(w, r, http.StatusOK, sc)
	}
}

// redirect gives the notice a new id each time, since the first of two clicks may have used one up.
func (s *site) redirect(w http.ResponseWriter, r *http.Request, a answer) {
	if a.said != (notice{}) {
		id := rand.Text()
		s.notices.Add(id, a.said)
		a.to = a.to.With(noticeParam, id)
	}
	http.Redirect(w, r, s.root+a.to.Ref(), http.StatusSeeOther)
}

func (s *site) unknown(w http.ResponseWriter, r *http.Request) {
	s.fail(w, r, screen{}, &plugin.Error{Status: http.StatusNotFound, Message: "there is nothing at this address"})
}

func (s *site) fail(w http.ResponseWriter, r *http.Request, sc screen, err error) {
	e := plugin.AsError(err)
	sc.View = plugin.View{Title: "This cannot be shown", Blocks: []plugin.Block{{
		Status: &plugin.Status{Label: sentence(e.Message), Tone: plugin.Bad, Hint: e.Next},
		Links:  []plugin.Link{{Label: "Go to the first page", To: start}},
	}}}
	s.show(w, r, e.Status, sc)
}
