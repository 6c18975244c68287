// Package doctor examines a project, its settings and its store, and says what is wrong and how to
// fix it. It changes no setting, and writes nothing in a project that has no memory.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"cmp"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A Level says how bad a finding is.
type Level string

// The levels. Only Fail makes the command fail.
const (
	OK   Level = "OK"
	Warn Level = "WARN"
	Fail Level = "FAIL"
)

// A Probe names what a finding is about.
type Probe string

// The probes, in the order of a report. One that does not apply is left out.
const (
	FUSE        Probe = "fuse"
	Git         Probe = "git"
	Permissions Probe = "permissions"
	Location    Probe = "location"
	Project     Probe = "project"
	Checkouts   Probe = "checkouts"
	Mount       Probe = "mount"
	Disk        Probe = "disk"
	Identity    Probe = "identity"
	Tracked     Probe = "tracked_notes"
	Settings    Probe = "settings"
	Role        Probe = "role"
	TrustedKeys Probe = "trusted_keys"
	Pin         Probe = "pin"
	Store       Probe = "store"
	Isolation   Probe = "isolation"
	Origin      Probe = "origin"
	Sync        Probe = "sync"
	Markers     Probe = "conflict_markers"
	Notes       Probe = "notes"
	Hashes      Probe = "hashes"
	Links       Probe = "links"
	Agents      Probe = "agents"
)

// A Finding is one probe's result. Its texts may quote the names of notes.
type Finding struct {
	Probe   Probe  `json:"probe"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"` // never empty for Warn and Fail
}

// A Report is all that Run found. Its lists are never nil.
type Report struct {
	Findings    []Finding         `json:"findings"`
	State       sync.State        `json:"state,omitempty"` // empty if there is no vault or it could not be opened
	Transitions []sync.Transition `json:"transitions"`
}

// Failed reports whether any finding is a Fail.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Level == Fail })
}

// Options say what to examine. Status and Verify reach the vault's notes, by the daemon or by
// opening them. They are called only if the project has a vault, after its files have been examined,
// so call Run before anything else has had the chance to fix those.
type Options struct {
	Home   *settings.Home
	Dir    string // any directory of the project
	Status func(context.Context, *settings.Vault) (sync.Status, error)
	Verify func(context.Context, *settings.Vault) (sync.Verified, error) // nil unless --deep
	// Environment, if set, says how the environment of a running mount differs from this process's.
	Environment func(context.Context, *settings.Vault, sync.Status) error
}

// Run makes every probe that it can. Whatever goes wrong becomes a finding.
func Run(ctx context.Context, o Options) Report {
	e := exam{Options: o, report: Report{Transitions: []sync.Transition{}}}
	if !e.sandbox() {
		e.fuse()
	}
	e.git()
	e.permissions()
	e.check(Location, o.Home.CheckLocation(), "the state directory is not in a cloud-sync folder")
	p, err := o.Home.Project(o.Dir)
	if err != nil {
		e.failure(Project, err)
		return e.report
	}
	e.project(p)
	e.checkouts(p)
	e.mount(p)
	e.disk(p)
	e.warning(Identity, p.WarnOfNewCache())
	v, refused := e.identity(p)
	if v != nil {
		e.vault(ctx, v)
		e.links(p)
	} else {
		e.signIns(ctx, !refused)
	}
	e.trackedNotes(p)
	e.agents(p)
	return e.report
}

type exam struct {
	Options
	report Report
}

func (e *exam) add(probe Probe, level Level, message, remedy string) {
	e.report.Findings = append(e.report.Findings, Finding{probe, level, message, remedy})
}

func (e *exam) ok(probe Probe, format string, args ...any) {
	e.add(probe, OK, fmt.Sprintf(format, args...), "")
}

func (e *exam) failure(probe Probe, err error) { e.add(probe, Fail, err.Error(), remedy(err)) }

func (e *exam) warning(probe Probe, err error) {
	if err != nil {
		e.add(probe, Warn, err.Error(), remedy(err))
	}
}

// check reports err, or else that all is well, and returns whether it is.
func (e *exam) check(probe Probe, err error, well string) bool {
	if err != nil {
		e.failure(probe, err)
	} else {
		e.add(probe, OK, well, "")
	}
	return err == nil
}

const tryAgain = "fix the cause, then run `ohmem doctor` again"

func remedy(err error) string { return cmp.Or(hint.Of(err), tryAgain) }
