package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/unsaved"
	"ohmem/sync"
)

// An Identity says which process holds a vault, and why.
type Identity struct {
	Role Role   `json:"role"`
	PID  int    `json:"pid"`
	Dir  string `json:"dir"`
}

// A ShownRequest lists held notes, as a status gave them, that a person has been shown.
type ShownRequest struct {
	Held []sync.Held `json:"held"`
}

// A LogRequest asks for the revisions of a note, or with no path of the vault. A limit of 0 is none.
type LogRequest struct {
	Path  string `json:"path"`
	Limit int    `json:"limit"`
}

// A ReadRequest asks for a note at a revision, or with none as it is now.
type ReadRequest struct {
	Path     string          `json:"path"`
	Revision sync.RevisionID `json:"revision"`
}

// A Text is a revision with its body.
type Text struct {
	Revision sync.Revision `json:"revision"`
	Body     []byte        `json:"body"`
}

// A PlanRestoreRequest asks what going back to a time would change.
type PlanRestoreRequest struct {
	At time.Time `json:"at"`
}

// An ImportRequest names a folder of notes by its absolute path.
type ImportRequest struct {
	Dir     string `json:"dir"`
	Program string `json:"program"`
}

// A GCRequest says how long superseded text is kept. If it does not, [sync.DefaultKeep] holds.
type GCRequest struct {
	KeepSeconds *uint32 `json:"keep_seconds"`
	DryRun      bool    `json:"dry_run"`
}

// A ForgetRequest names the note whose past text is to be erased.
type ForgetRequest struct {
	Path    string `json:"path"`
	Program string `json:"program"`
}

// The operations. docs/maintainers/socket.md describes each.
var (
	Identify = define("identify", immediate, func(_ context.Context, h *holder, _ None) (Identity, error) {
		return h.identity(), nil
	})
	environment = define("environment", immediate, compareEnvironment)
	Status      = define("status", 0, func(_ context.Context, h *holder, _ None) (ops.Status, error) {
		defer h.lookout.refresh()
		status := h.Status()
		status.OtherFiles = h.Vault.OtherFiles()
		return status, nil
	})
	Sync = define("sync", once|slow|immediate, func(ctx context.Context, h *holder, r ops.SyncRequest) (ops.Synced, error) {
		if r.ConfirmDeletes || len(r.Allow) > 0 { // a round settles by itself, but these come before it
			if err := h.Vault.Settle(ctx); err != nil {
				return ops.Synced{}, err
			}
		}
		if !r.DryRun {
			h.lookout.synced.Store(true)
		}
		return h.Sync(ctx, r, progressOf(ctx))
	})
	Shown = define("shown", immediate, func(_ context.Context, h *holder, r ShownRequest) (None, error) {
		return None{}, h.Vault.MarkShown(r.Held)
	})
	Switch = define("switch", immediate, func(_ context.Context, h *holder, r ops.SwitchRequest) (ops.Status, error) {
		return h.Switch(r)
	})
	Reload = define("reload", immediate, func(_ context.Context, h *holder, _ None) (None, error) {
		h.Vault.Reload()
		return None{}, nil
	})
	Conflicts = define("conflicts", 0, func(ctx context.Context, h *holder, r ops.ConflictsRequest) ([]ops.Conflict, error) {
		return h.Conflicts(ctx, r)
	})
	Resolve = define("resolve", once, func(_ context.Context, h *holder, r ops.ResolveRequest) (ops.Resolved, error) {
		return h.Resolve(r)
	})
	Log = define("log", 0, func(_ context.Context, h *holder, r LogRequest) ([]sync.Revision, error) {
		return h.Vault.Log(r.Path, max(r.Limit, 0))
	})
	Read = define("read", 0, func(ctx context.Context, h *holder, r ReadRequest) (Text, error) {
		revision, body, err := h.Vault.Read(ctx, r.Path, r.Revision)
		return Text{revision, body}, err
	})
	Diff = define("diff", 0, func(ctx context.Context, h *holder, r ops.DiffRequest) (ops.Difference, error) {
		return h.Diff(ctx, r)
	})
	Patches = define("patches", 0, func(ctx context.Context, h *holder, r ops.PatchesRequest) ([]ops.Patch, error) {
		return h.Patches(ctx, r)
	})
	Blame = define("blame", 0, func(ctx context.Context, h *holder, r ops.BlameRequest) ([]ops.Line, error) {
		return h.Blame(ctx, r)
	})
	Revert = define("revert", once|slow, func(ctx context.Context, h *holder, r ops.RevertRequest) ([]ops.Reversal, error) {
		return h.Revert(ctx, r)
	})
	Restore = define("restore", once|slow, func(ctx context.Context, h *holder, r ops.RestoreRequest) ([]sync.Revision, error) {
		return h.Restore(ctx, r)
	})
	PlanRestore = define("plan-restore", 0, func(_ context.Context, h *holder, r PlanRestoreRequest) ([]sync.Change, error) {
		return h.Vault.PlanRestoreAt(r.At)
	})
	Import = define("import", once|slow, importFolder)
	GC     = define("gc", once|slow, func(ctx context.Context, h *holder, r GCRequest) (sync.Reclaimed, error) {
		if r.KeepSeconds == nil {
			return h.Vault.GC(ctx, sync.DefaultKeep, r.DryRun)
		}
		return h.Vault.GC(ctx, time.Duration(*r.KeepSeconds)*time.Second, r.DryRun)
	})
	Forget = define("forget", once|slow, forgetNote)
	Verify = define("verify", slow, func(ctx context.Context, h *holder, _ None) (sync.Verified, error) {
		return h.Vault.Verify(ctx)
	})
)

// forgetNote also removes what was typed in the page and never saved, which holds the note's past text too.
func forgetNote(ctx context.Context, h *holder, r ForgetRequest) (sync.Reclaimed, error) {
	reclaimed, err := h.Vault.Forget(ctx, r.Path, r.Program)
	if err != nil {
		return reclaimed, err
	}
	revisions, err := h.Vault.Log(r.Path, 0)
	names := map[string]bool{r.Path: true}
	for _, revision := range revisions {
		names[revision.Path] = true
	}
	for name := range names {
		err = errors.Join(err, unsaved.Forget(h.State, name))
	}
	return reclaimed, err
}

func importFolder(ctx context.Context, h *holder, r ImportRequest) (sync.Imported, error) {
	if !filepath.IsAbs(r.Dir) {
		return sync.Imported{}, ops.Invalid("%q is not an absolute path", r.Dir)
	}
	// A daemon must never read its own mounts.
	overlap := ops.WithHint(ops.Invalid("cannot import %s: it overlaps the memory directory", r.Dir),
		"name the folder that holds the notes to bring in")
	if h.inSecondMount(r.Dir) {
		return sync.Imported{}, overlap
	}
	dir, err := filepath.EvalSymlinks(r.Dir)
	if err != nil {
		return sync.Imported{}, fmt.Errorf("cannot import: %w", err)
	}
	if memory := h.Place().Dir; paths.Within(memory, dir) || paths.Within(dir, memory) || h.inSecondMount(dir) {
		return sync.Imported{}, overlap
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return sync.Imported{}, ops.WithHint(ops.Invalid("cannot import %s: it is not a folder", r.Dir),
			"copy a single note into %s", h.Place().Dir)
	}
	return h.Vault.Import(ctx, os.DirFS(dir), r.Program)
}
