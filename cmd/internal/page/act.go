package page

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// An answer is where a form leads, and what is said there.
type answer struct {
	to   plugin.Target
	said notice
}

// withForm always answers with a redirect, so that neither reloading nor going back sends a form again.
func (s *site) withForm(handle func(form) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f, err := readForm(r)
		if err != nil {
			s.redirect(w, r, answer{plugin.Target{Page: r.PathValue("page")}, failure(err)})
			return
		}
		s.redirect(w, r, handle(f))
	}
}

// act carries out a click once. A repeat waits for the first, and gets the same answer.
func (s *site) act(f form) answer {
	if f.nonce == "" {
		return s.carryOut(f)
	}
	once := sync.OnceValue(func() answer { return s.carryOut(f) })
	if first, repeated, _ := s.answers.PeekOrAdd(f.click(), once); repeated {
		return first()
	}
	return once()
}

// carryOut does not use the request's context, because a second click aborts the request of the first.
func (s *site) carryOut(f form) answer {
	saved := s.drafts.submit(f)
	out, err := s.host.Act(s.running, f.back.Page, f.action, f.params)
	if err != nil {
		return s.handBack(f, failure(err))
	}
	said := notice{Message: out.Message, Hint: out.Hint, Tone: out.Tone}
	switch {
	case out.View != nil:
		return s.keepScreen(f, said, *out.View)
	case out.Next == nil && out.Tone == plugin.Bad:
		return s.handBack(f, said)
	case out.Next == nil && out.Tone == plugin.Warning && f.typed == plugin.ValueParam:
		if v, ok := s.refilled(f); ok {
			return s.keepScreen(f, said, v)
		}
	case out.Tone != plugin.Bad:
		saved()
	}
	return answer{*cmp.Or(out.Next, &f.back), said}
}

// handBack shows what was typed again after any failure, the host's absence included.
func (s *site) handBack(f form, said notice) answer {
	switch f.typed {
	case plugin.TextParam:
		editor := plugin.Editor{Label: "Your text", Text: f.text(), Save: f.retry(), Cancel: f.cancel}
		was, _ := s.host.View(s.running, f.back) // only for its menu
		return s.keepScreen(f, said, plugin.View{Title: "Not saved", Menu: was.Menu, Blocks: []plugin.Block{{Editor: &editor}}})
	case plugin.ValueParam:
		v, ok := s.refilled(f)
		if !ok {
			field := plugin.Field{Label: "What you typed", Value: f.params[f.typed], Submit: f.retry(), Cancel: f.cancel}
			v = plugin.View{Title: "Not done", Blocks: []plugin.Block{{Field: &field}}}
		}
		return s.keepScreen(f, said, v)
	}
	return answer{f.back, said}
}

// refilled returns the view that a field stood in with the typed value, if it still has the field.
func (s *site) refilled(f form) (plugin.View, bool) {
	v, err := s.host.View(s.running, f.back)
	named := func(b plugin.Block) bool { return b.Field != nil && b.Field.Submit.Name == f.action }
	same := func(b plugin.Block) bool { return named(b) && maps.Equal(b.Field.Submit.Params, f.retry().Params) }
	i := slices.IndexFunc(v.Blocks, same)
	if i < 0 {
		i = slices.IndexFunc(v.Blocks, named)
	}
	if err != nil || i < 0 {
		return v, false
	}
	v.Blocks[i].Field.Value = f.params[f.typed]
	return v, true
}

// keepScreen gives an address to a view that the host cannot be asked for again.
func (s *site) keepScreen(f form, said notice, v plugin.View) answer {
	id := rand.Text()
	s.screens.Add(id, screen{ID: id, Here: f.back, Notice: said, View: v, origin: f.origin})
	return answer{to: f.back.With(screenParam, id)}
}

// cancel offers the text once more, since its button stands beside the one that saves.
func (s *site) cancel(f form) answer {
	if err := s.drafts.cancel(f); err != nil {
		return answer{f.cancel, failure(err)}
	}
	if f.origin == nil || f.untouched() {
		return answer{to: f.cancel}
	}
	id := rand.Text()
	s.screens.Add(id, screenOf(unsaved.Draft{Origin: *f.origin, Text: f.text(), Time: time.Now()}))
	return answer{f.cancel, notice{Message: "What you typed was not saved.", Discarded: f.back.With(screenParam, id).Ref()}}
}

// keep answers the script, which acts on the status and shows the text of a failure.
func (s *site) keep(w http.ResponseWriter, r *http.Request) {
	f, err := readForm(r)
	if err == nil {
		err = s.drafts.keep(f)
	}
	switch {
	case err != nil:
		e := plugin.AsError(err)
		http.Error(w, sentence(e.Message)+".", e.Status)
	case f.untouched():
		w.WriteHeader(http.StatusResetContent)
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}
