package daemon

import (
	"cmp"
	"context"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/settings"
	"ohmem/fs"
)

// A SecondRequest says whether the vault is to have a second path.
type SecondRequest struct {
	On bool `json:"on"`
}

// A SecondReport says how a second path was left.
type SecondReport struct {
	MountError *ops.Failure `json:"mount_error,omitzero"` // why it is only a link, although the notes are mounted
}

var second = define("second", 0, func(_ context.Context, h *holder, r SecondRequest) (SecondReport, error) {
	h.changingSecond.Lock()
	defer h.changingSecond.Unlock()
	if path := h.settings.SecondPath(); !r.On || !path.Exists() {
		if err := h.unmountSecond(); err != nil {
			return SecondReport{}, err
		}
		if err := setPath(path, r.On, h.dir()); err != nil {
			return SecondReport{}, err
		}
	}
	var report SecondReport
	if err := h.mountSecond(); err != nil {
		report.MountError = ops.Describe(err)
	}
	return report, h.Vault.KeepPlaceholder(r.On)
})

// SetSecondPath gives the project's vault its second path and the placeholder for MEMORY.md, or takes both
// away. A daemon of an earlier version knows of neither, so beside one the path is only a link.
func SetSecondPath(ctx context.Context, c Client, on bool) (SecondReport, error) {
	report, err := Call(ctx, c, second, SecondRequest{On: on})
	if err == nil || ops.Describe(err).Kind != ops.KindNotFound {
		return report, err
	}
	path, ok := c.Project.SecondPath()
	if !ok {
		return report, err
	}
	if on {
		report.MountError = &ops.Failure{
			Message: "the notes are served by an earlier version of ohmem", Next: "run `ohmem unmount` and `ohmem mount`, or start the watcher again",
		}
	}
	return report, setPath(path, on, c.Project.Memory)
}

func setPath(path settings.SecondPath, on bool, memory string) error {
	if on {
		return path.Add(memory)
	}
	return path.Remove()
}

// adoptSecondPath follows the opening of the vault. Whatever is mounted on the path then is an earlier daemon's.
func (h *holder) adoptSecondPath() {
	h.warn("cannot clear the second mount", h.unmountSecond())
	if h.settings.SecondPath().Exists() {
		h.warn("cannot make the placeholder for MEMORY.md", h.Vault.KeepPlaceholder(true))
	}
}

func (h *holder) mountSecond() error {
	if path := h.settings.SecondPath(); h.role.Load() == RoleMount && path.Exists() {
		return h.mount.MountSecond(path.MountPoint())
	}
	return nil
}

func (h *holder) inSecondMount(dir string) bool {
	path := h.settings.SecondPath()
	return path.Exists() && paths.Within(dir, path.MountPoint())
}

func (h *holder) unmountSecond() (err error) {
	if h.mount != nil {
		err = h.mount.UnmountSecond()
	}
	return cmp.Or(err, fs.ClearSecond(h.settings.SecondPath().MountPoint()))
}
