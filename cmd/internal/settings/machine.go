package settings

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"

	"ohmem/sync"
	"ohmem/sync/hint"
)

// machineFile is what machine.yaml says. It is apart from the sign-ins and the state directories,
// so that the switch outlasts both.
type machineFile struct {
	ID  string // random; part of the id of a project outside git
	Off bool
}

func parseMachine(text []byte) (machineFile, error) {
	if blank(text) {
		return machineFile{}, errEmpty
	}
	d, err := parseDocument(text)
	if err != nil {
		return machineFile{}, err
	}
	m := machineFile{ID: d.get("machine_id")}
	for _, f := range d.fields() {
		switch f.key {
		case "version", "machine_id":
		case string(Enabled):
			on, err := parseBool(f.value.Value)
			if err != nil {
				return m, f.fail(fmt.Errorf("%s cannot be %q: %w", f.key, f.value.Value, err))
			}
			m.Off = !on
		default:
			return m, f.fail(unknownKey(f.key, []string{string(Enabled), "machine_id"}))
		}
	}
	return m, nil
}

func (h *Home) machineFile() string { return filepath.Join(h.Dir, "machine.yaml") }

func (h *Home) loadMachine() (machineFile, error) {
	return h.machine.load(h.machineFile(), parseMachine)
}

// nameMachine makes the machine's id if it has none. The caller holds the lock.
func (h *Home) nameMachine() error {
	if m, err := h.loadMachine(); err != nil || m.ID != "" {
		return nil // a broken file stops sync, not the vault
	}
	return editFile(h.machineFile(), func(d *document) error { d.set("machine_id", token()); return nil })
}

// Off reports whether sync is off for the whole machine.
func (h *Home) Off() (bool, error) {
	m, err := h.loadMachine()
	return m.Off, err
}

// SetOff sets the machine's switch, which also covers vaults that are started later. Each vault's
// own switch stays as it is.
func (h *Home) SetOff(off bool) error {
	return h.edit(h.machineFile(), func(d *document) error {
		d.set(string(Enabled), strconv.FormatBool(!off))
		return nil
	})
}

func (h *Home) switchedOff() error {
	plugins, badPlugins := h.Plugins()
	off, badMachine := h.Off()
	switch {
	case badPlugins != nil || badMachine != nil:
		return cmp.Or(badPlugins, badMachine)
	case !plugins.Enabled("memory"):
		return hint.With(fmt.Errorf("%w: the memory plugin is disabled in %s", sync.ErrOff, h.PluginsFile()), `set "enabled": true for "memory" in that file`)
	case off && !h.supposing(): // whoever switches it on again is not asked about each vault
		return hint.With(fmt.Errorf("%w on this machine", sync.ErrOff), "run `ohmem sync on --all`")
	}
	return nil
}
