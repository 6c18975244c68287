package setup

import (
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/sync/hint"
)

// A wiring is what an agent's settings hold of ohmem.
type wiring struct {
	hooks  []placed[wiredHook]
	server placed[serverEntry] // the one that prevails
	off    error               // why the agent does not start it
	asks   error               // why the tool may not be used unattended
	faults []error             // whatever else is wrong, and is peculiar to the agent
}

// A place is a settings file.
type place struct {
	file string
	user bool // it is for every project
}

type placed[T any] struct {
	place
	entry T
}

// A layer is one of the JSON files that an agent merges. It is empty if the file cannot be read.
type layer struct {
	place
	*document
}

// load reads files, of which each overrides those before it.
func (w *wiring) load(places ...place) (layers []layer) {
	for _, p := range places {
		if slices.ContainsFunc(layers, func(l layer) bool { return l.file == p.file }) {
			continue
		}
		text, _ := read(p.file)
		d := &document{text: text}
		if strings.TrimSpace(d.code()) != "" {
			if err := d.check(); err != nil {
				w.unreadable(p.file, text, err)
				d = &document{}
			}
		}
		layers = append(layers, layer{p, d})
	}
	return layers
}

// unreadable passes over a file that is no concern of ohmem's.
func (w *wiring) unreadable(file, text string, err error) {
	if strings.Contains(text, serverName) {
		w.fault(fmt.Errorf("cannot read the settings in %s: %w", file, err), "fix that file")
	}
}

func (w *wiring) fault(err error, next string) {
	w.faults = append(w.faults, hint.With(err, "%s", next))
}

func (w *wiring) addHooks(o Options, agent hook.Agent, layers []layer) {
	for _, l := range layers {
		for _, event := range agent.Events() {
			for _, h := range o.findHooks(l.document, agent, event) {
				w.hooks = append(w.hooks, placed[wiredHook]{l.place, h})
			}
		}
	}
}

func (w *wiring) addServer(p place, server serverEntry) {
	if server.owner != absent {
		w.server = placed[serverEntry]{p, server}
	}
}

// setting returns the value that prevails, and its file.
func setting(layers []layer, key path) (value, string) {
	for _, l := range slices.Backward(layers) {
		if v := l.get(key); v.exists() {
			return v, l.file
		}
	}
	return value{}, ""
}

// places lists the files that have an entry of ours, without repeats.
func (w wiring) places() (all []place) {
	for _, h := range w.hooks {
		all = append(all, h.place)
	}
	if w.server.entry.owner == ours && !slices.Contains(all, w.server.place) {
		all = append(all, w.server.place)
	}
	return slices.Compact(all)
}

func (w wiring) exists() bool { return len(w.places()) > 0 }

// forUser reports whether the project adds nothing to the user's settings.
func (w wiring) forUser() bool {
	return w.exists() && !slices.ContainsFunc(w.places(), func(p place) bool { return !p.user })
}
