// Package ops holds, once, each operation that takes more than one call on a vault, for the command
// line, the page and the agent's tool. It runs in the process that holds the vault's lock.
//
// Operations do not wait for saves in progress: whoever takes a request calls Vault.Settle first.
package ops

import (
	"ohmem/cmd/internal/search"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A Memory is an open vault in its surroundings.
type Memory struct {
	Vault *sync.Vault
	Site  Site
	State string       // the vault's state directory
	Index search.Index // of the vault's notes
}

// A Site is what a vault does not know about itself.
type Site interface {
	// Place says where the notes are and where they go. It makes no request.
	Place() Place
	// Stopped says why, if a mount or a watcher was meant to be running and is not.
	Stopped() error
	// SendsUnasked reports whether a mount or a watcher is running, and pushes saves by itself.
	SendsUnasked() bool
	// SetOff durably sets the off switch of this vault, or with all of the machine.
	SetOff(off, all bool) error
}

// A Place says where a vault's notes are and where they go.
type Place struct {
	Dir      string `json:"dir"` // the memory directory
	Mounted  bool   `json:"mounted"`
	Project  string `json:"project"` // empty if there is no id yet
	Remote   string `json:"remote"`  // empty when signed out
	User     string `json:"user"`
	ReadOnly bool   `json:"read_only"`
	Off      bool   `json:"off"` // for this vault or for the machine
}

// Status is a vault's condition and place.
type Status struct {
	Place
	sync.Status
	OtherFiles []sync.OtherFile `json:"other_files,omitzero"` // nil unless the status itself was asked for
}

// Status makes no request.
func (m *Memory) Status() Status {
	s := Status{Place: m.Site.Place(), Status: m.Vault.Status()}
	stopped := m.Site.Stopped()
	if stopped == nil || s.State == sync.Disabled || Halted(s.State) {
		return s // what keeps sync from running at all comes first
	}
	if s.Cause != "" { // which otherwise promises another try
		s.Cause += "; "
	}
	s.Cause, s.Hint = s.Cause+stopped.Error(), hint.Of(stopped)
	if s.State != sync.CommittedNotPushed {
		s.State = sync.Disabled
	}
	return s
}
