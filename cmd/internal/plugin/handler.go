package plugin

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// Prefix begins every route of the API, of any version. Mount Handler there,
// without stripping it.
const Prefix = "/plugins/"

const (
	v1 = Prefix + "v1/"
	// MaxRequest has room for the largest note with every byte escaped.
	MaxRequest = 8 << 20
)

// A Prompt is a rendered Section.
type Prompt struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Handler serves the API. It trusts whoever can reach it.
func (h *Host) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET "+v1+"tools", answer(func(*http.Request) ([]Tool, error) { return offered(h, tools) }))
	mux.Handle("POST "+v1+"tools/{name}", answer(h.call))
	mux.Handle("GET "+v1+"prompt", answer(h.prompt))
	mux.Handle("POST "+v1+"prompt", answer(h.tell))
	mux.Handle("GET "+v1+"pages", answer(func(*http.Request) ([]Page, error) { return offered(h, pages) }))
	mux.Handle("GET "+v1+"pages/{id}", answer(h.view))
	mux.Handle("POST "+v1+"pages/{id}/{action}", answer(h.act))
	mux.Handle("/", answer(func(r *http.Request) (struct{}, error) {
		return struct{}{}, missing(fmt.Sprintf("there is no route %s %s: this host serves %s", r.Method, r.URL.Path, v1))
	}))
	return http.MaxBytesHandler(mux, MaxRequest)
}

func (h *Host) call(r *http.Request) (Result, error) {
	name := r.PathValue("name")
	tool, err := find(h, tools, fmt.Sprintf("tool %q", name), func(t Tool) bool { return t.Name == name })
	if err != nil {
		return Result{}, err
	}
	call, err := body[Call](r)
	if err != nil {
		return Result{}, err
	}
	text, err := tool.Call(r.Context(), call)
	if err != nil {
		return Refusal(err), nil
	}
	return Result{Text: text}, nil
}

func (h *Host) prompt(r *http.Request) ([]Prompt, error) {
	return h.prompts(func(s Section) (string, error) { return s.Render(r.Context()) })
}

func (h *Host) tell(r *http.Request) ([]Prompt, error) {
	turn, err := body[Turn](r)
	if err == nil && !turn.Moment.known() {
		err = &Error{Status: http.StatusBadRequest, Message: "moment must be starting, continuing, delegating or forgetting"}
	}
	if err != nil {
		return nil, err
	}
	return h.prompts(func(s Section) (string, error) { return s.tell(r.Context(), turn) })
}

func (h *Host) prompts(render func(Section) (string, error)) ([]Prompt, error) {
	all, err := offered(h, sections)
	if err != nil {
		return nil, err
	}
	prompts := make([]Prompt, len(all))
	for i, s := range all {
		prompts[i].ID = s.ID
		prompts[i].Text, err = render(s)
		if err != nil {
			return nil, err
		}
	}
	return prompts, nil
}

func (h *Host) page(r *http.Request) (Page, error) {
	id := r.PathValue("id")
	return find(h, pages, fmt.Sprintf("page %q", id), func(p Page) bool { return p.ID == id })
}

func (h *Host) view(r *http.Request) (View, error) {
	page, err := h.page(r)
	if err != nil {
		return View{}, err
	}
	v, err := page.View(ViewContext(r), ParamsOf(r.URL.Query()))
	return stamped(v, ParamsOf(r.URL.Query())), err
}

func (h *Host) act(r *http.Request) (Outcome, error) {
	page, err := h.page(r)
	if err != nil {
		return Outcome{}, err
	}
	name := r.PathValue("action")
	if page.Actions[name] == nil {
		return Outcome{}, missing(fmt.Sprintf("page %q has no action %q", page.ID, name))
	}
	params, err := body[Params](r)
	if err != nil {
		return Outcome{}, err
	}
	return page.actAsShown(r.Context(), name, params)
}

// body decodes a request's JSON. An empty body is the zero value.
func body[T any](r *http.Request) (T, error) {
	var v T
	if err := json.NewDecoder(r.Body).Decode(&v); err != nil && err != io.EOF {
		return v, unreadable(err)
	}
	return v, nil
}

func answer[T any](f func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		v, err := f(r)
		if err != nil {
			e := AsError(err)
			w.WriteHeader(e.Status)
			_ = json.NewEncoder(w).Encode(e)
			return
		}
		_ = json.NewEncoder(w).Encode(v) // fails only when the client has gone
	}
}
