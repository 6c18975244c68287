package engine

import "ohmem/sync/internal/store"

// A watcher keeps the loop's watch on the store of the present sign-in. The zero value watches nothing.
type watcher struct {
	watch  store.Watch
	signIn string
}

func (w *watcher) swapped() <-chan struct{} {
	if w.watch == nil {
		return nil
	}
	return w.watch.Swapped()
}

// renew follows a round that went well, so only a store that was admitted and has just answered is watched.
func (w *watcher) renew(terms Terms) {
	w.obey(terms)
	if w.watch == nil && terms.Watch != nil {
		w.watch, w.signIn = terms.Watch(), terms.SignIn
	}
	if w.watch != nil {
		w.watch.Renew()
	}
}

// obey ends a watch that the terms no longer allow.
func (w *watcher) obey(terms Terms) {
	if terms.SignIn != w.signIn || terms.refusal() != nil {
		w.stop()
	}
}

func (w *watcher) stop() {
	if w.watch != nil {
		w.watch.Close()
		w.watch = nil
	}
}
