package settings

import (
	"errors"
	"path/filepath"
	"strings"
)

// Notify is the key of the machine's command for what needs attention. It is no vault's setting, so no
// repository can carry it.
const Notify Key = "notify"

const notifyHelp = "a shell command that gets a message on stdin when any vault on this machine needs attention"

// IsNotify reports whether a key, as it was typed, is Notify.
func IsNotify(key string) bool { return normalKey(key) == string(Notify) }

// notifyFile is apart from machine.yaml, where a daemon of an earlier version would stop at the key.
func (h *Home) notifyFile() string { return filepath.Join(h.Dir, "notify.yaml") }

// NotifySetting returns the command, which is empty if there is none.
func (h *Home) NotifySetting() (Setting, error) {
	command, err := new(parsed[string]).load(h.notifyFile(), parseNotify)
	return Setting{Notify, command, command != "", notifyHelp}, err
}

// NotifySetting is that of the vault's home.
func (v *Vault) NotifySetting() (Setting, error) { return v.home.NotifySetting() }

func parseNotify(text []byte) (string, error) {
	d, err := parseDocument(text)
	if err != nil {
		return "", err
	}
	for _, f := range d.fields() {
		if f.key != "version" && f.key != string(Notify) {
			return "", f.fail(unknownKey(f.key, []string{string(Notify)}))
		}
	}
	return d.get(string(Notify)), nil
}

// SetNotify sets the command, or with "" removes it.
func (h *Home) SetNotify(command string) error {
	const longest = 4096
	if len(command) > longest {
		return usage{errors.New("the notify command is over 4,096 bytes; put it in a script, and name that")}
	}
	return h.edit(h.notifyFile(), func(d *document) error {
		d.set(string(Notify), strings.TrimSpace(command))
		return nil
	})
}
