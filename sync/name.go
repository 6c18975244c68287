package sync

import (
	"context"
	"encoding/json"
	"strings"

	"ohmem/sync/internal/store"
)

const (
	aboutFolder store.Key = "about/"
	nameKey               = aboutFolder + "name.json"

	maxNameObject = 16 << 10
	maxName       = 255 // bytes
)

type nameObject struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
}

// readName returns the zero object if the project has none that can be read, since no note depends on it.
func readName(ctx context.Context, s store.Store) (o nameObject, err error) {
	data, err := s.Get(ctx, nameKey, maxNameObject)
	if store.Lacks(err) {
		return o, nil
	}
	_ = json.Unmarshal(data, &o) // a later version may give the name another shape, and must still be left alone
	o.Name = shortName(o.Name)
	return o, err
}

// recordName never replaces a name, or machines that call the project differently would take turns.
func recordName(ctx context.Context, s store.Store, name string) error {
	if name == "" {
		return nil
	}
	if present, err := readName(ctx, s); err != nil || present.Version > 0 {
		return err
	}
	data, err := json.Marshal(nameObject{1, shortName(name)})
	if err != nil {
		return err
	}
	return s.Put(ctx, nameKey, append(data, '\n'))
}

func shortName(name string) string { return strings.ToValidUTF8(name[:min(len(name), maxName)], "") }
