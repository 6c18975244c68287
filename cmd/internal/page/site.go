package page

import (
	"cmp"
	"crypto/rand"
	"embed"
	"net/http"
	"net/url"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"ohmem/cmd/internal/plugin"
)

//go:embed assets templates
var files embed.FS

const (
	backField   = "_back"   // of a form: the view that it stood in
	noticeField = "_notice" // of a query: the outcome to show once
)

// A site turns the browser's requests into calls on the host.
type site struct {
	host    *plugin.Client
	root    string // begins every address
	project string
	notices *lru.Cache[string, notice]
}

// A notice says how the last action went.
type notice struct {
	Message, Hint string
	Tone          plugin.Tone
}

func failure(err error) notice {
	e := plugin.AsError(err)
	return notice{e.Message, e.Next, plugin.Bad}
}

func newSite(host *plugin.Client, root, project string) http.Handler {
	notices, _ := lru.New[string, notice](64) // fails only for a size below 1
	s := &site{host, root, project, notices}
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", s.home)
	mux.HandleFunc("GET /{page}", s.view)
	mux.HandleFunc("POST /{page}/{action}", s.act)
	return mux
}

func (s *site) home(w http.ResponseWriter, r *http.Request) {
	pages, err := offeredPages(r.Context(), s.host)
	if err != nil {
		s.fail(w, r, screen{}, err)
		return
	}
	http.Redirect(w, r, s.root+plugin.Target{Page: pages[0].ID}.Ref(), http.StatusSeeOther)
}

func (s *site) view(w http.ResponseWriter, r *http.Request) {
	sc := screen{Here: plugin.Target{Page: r.PathValue("page"), Params: plugin.ParamsOf(r.URL.Query())}}
	sc.Notice, _ = s.notices.Get(sc.Here.Params[noticeField])
	s.notices.Remove(sc.Here.Params[noticeField])
	delete(sc.Here.Params, noticeField)
	var err error
	if sc.View, err = s.host.View(r.Context(), sc.Here); err != nil {
		s.fail(w, r, sc, err)
		return
	}
	s.show(w, r, http.StatusOK, sc)
}

// act redirects when it can, so that reloading does not repeat the action.
func (s *site) act(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		s.fail(w, r, screen{}, &plugin.Error{Status: http.StatusBadRequest, Message: "cannot read the form: " + err.Error()})
		return
	}
	back, params := readForm(r)
	out, err := s.host.Act(r.Context(), back.Page, r.PathValue("action"), params)
	_, typed := params["text"]
	switch said := (notice{Message: out.Message, Tone: out.Tone}); {
	case err != nil && typed:
		s.show(w, r, plugin.AsError(err).Status, screen{Here: back, Notice: failure(err), View: unsaved(r, back, params)})
	case err != nil:
		s.redirect(w, r, back, failure(err))
	case out.View != nil:
		s.show(w, r, http.StatusOK, screen{Here: back, Notice: said, View: *out.View})
	default:
		s.redirect(w, r, *cmp.Or(out.Next, &back), said)
	}
}

// readForm returns the view that a form stood in, and its action's parameters.
// All but the text travel in the query, where a browser leaves line ends alone.
func readForm(r *http.Request) (plugin.Target, plugin.Params) {
	params := plugin.ParamsOf(r.URL.Query())
	if r.PostForm.Has("text") {
		params["text"] = strings.ReplaceAll(r.PostForm.Get("text"), "\r\n", "\n")
	}
	_, query, _ := strings.Cut(r.PostForm.Get(backField), "?")
	fields, _ := url.ParseQuery(query) // what does not parse only changes where we return to
	return plugin.Target{Page: r.PathValue("page"), Params: plugin.ParamsOf(fields)}, params
}

// unsaved hands typed text back after any failure, the host's absence included.
func unsaved(r *http.Request, back plugin.Target, params plugin.Params) plugin.View {
	retry := plugin.Action{Label: "Try again", Name: r.PathValue("action"), Params: plugin.ParamsOf(r.URL.Query()), Primary: true}
	return plugin.View{Title: "Not saved", Blocks: []plugin.Block{
		{Editor: &plugin.Editor{Label: "Your text", Text: params["text"], Save: retry, Cancel: back}},
	}}
}

func (s *site) redirect(w http.ResponseWriter, r *http.Request, to plugin.Target, said notice) {
	id := rand.Text()
	s.notices.Add(id, said)
	http.Redirect(w, r, s.root+to.With(noticeField, id).Ref(), http.StatusSeeOther)
}

func (s *site) fail(w http.ResponseWriter, r *http.Request, sc screen, err error) {
	e := plugin.AsError(err)
	sc.View = plugin.View{Title: "This cannot be shown", Blocks: []plugin.Block{
		{Status: &plugin.Status{Label: http.StatusText(e.Status), Tone: plugin.Bad, Detail: e.Message, Hint: e.Next}},
	}}
	s.show(w, r, e.Status, sc)
}
