package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/dustin/go-humanize"

	"ohmem/cmd/internal/attention"
	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// A listedStatus is one vault's, or says why there is none.
type listedStatus struct {
	ops.Status
	Gone  bool         `json:"gone,omitempty"`
	Error *ops.Failure `json:"error,omitzero"`

	root string
}

// statusAll fails only if a vault that is there cannot be asked. One that is gone may stay so for good.
func statusAll(ctx context.Context, c *cli, asJSON bool) error {
	a, err := findAllVaults(c)
	if err != nil {
		return err
	}
	var all []listedStatus
	code := exitDone
	forEachVault(ctx, a, func(v settings.Listed) (ops.Status, error) { return a.statusOf(ctx, v, asJSON) },
		func(v settings.Listed, status ops.Status, err error) {
			s := listedStatus{Status: status, root: v.Root}
			if err != nil {
				s = unavailable(v, err)
			}
			if all = append(all, s); s.Error != nil {
				code = exitFailed
			}
		})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case asJSON:
		return cmp.Or[error](printJSON(a.stdout, all), code)
	case len(all) == 0:
		a.stderr.line("there is no vault on this machine")
	}
	printStatuses(a.stdout, all)
	return code
}

// statusOf marks findings as shown only for JSON, since the table just counts them.
func (a allVaults) statusOf(ctx context.Context, v settings.Listed, asJSON bool) (ops.Status, error) {
	client, err := a.client(ctx, v)
	if err != nil {
		if status, running := daemon.StatusAt(ctx, v.State); running {
			return status, nil
		}
		return ops.Status{}, err
	}
	status, err := daemon.Call(ctx, client, daemon.Status, daemon.None{})
	if err == nil && asJSON {
		a.markEachShown(ctx, client, status.Held)
	}
	return status, err
}

func unavailable(v settings.Listed, err error) listedStatus {
	why := ops.Describe(err)
	s := listedStatus{root: v.Root, Gone: errors.Is(err, settings.ErrGone)}
	s.Dir, s.State, s.Cause, s.Hint = v.Memory(), sync.Disabled, why.Message, why.Next
	if !s.Gone {
		s.Error = why
	}
	return s
}

func printStatuses(o output, all []listedStatus) {
	var rows [][]string
	for _, s := range all {
		rows = append(rows, s.row())
	}
	o.table("", []style{bold, plain, plain, plain, yellow}, rows)
	said := map[string]bool{}
	for _, s := range all {
		if next := attention.From(s.root, s.nextStep()); !said[next] {
			said[next] = true
			o.hint(next)
		}
	}
}

func (s listedStatus) row() []string {
	switch {
	case s.Gone:
		return []string{s.root, "gone", "", "", s.Cause}
	case s.Error != nil:
		return []string{s.root, "failed", "", "", s.Cause}
	}
	mounted, notes := "not mounted", count(s.Notes, "note")
	if s.Mounted {
		mounted = "mounted"
	}
	if s.Pending > 0 {
		notes += ", " + humanize.Comma(int64(s.Pending)) + " pending"
	}
	waits := attention.Count(s.Status.Status, attention.Counts{}).Phrases()
	if s.Cause != "" {
		waits = append(waits, clip(s.Cause))
	}
	return []string{s.root, mounted, notes, string(s.State), strings.Join(waits, ", ")}
}

// nextStep is empty for a vault that is off or signed out and has nothing else to tell, which may be meant.
func (s listedStatus) nextStep() string {
	switch waits := attention.Count(s.Status.Status, attention.Counts{}).String(); {
	case waits != "":
		return waitingHint(waits)
	case s.Error != nil:
		return cmp.Or(s.Hint, "run `ohmem doctor`")
	case s.Gone, s.Off, s.Remote == "":
		return ""
	case s.Cause != "":
		return cmp.Or(s.Hint, "run `ohmem status`")
	case s.Pending > 0 && s.State == sync.Idle && !s.ReadOnly:
		return "`ohmem sync` sends what is pending to " + s.Remote
	}
	return ""
}

func waitingHint(waits string) string { return "`ohmem status` says what to do about " + waits }
