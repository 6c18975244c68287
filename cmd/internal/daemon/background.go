package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"ohmem/cmd/internal/ops"
)

// reportFD is where a background daemon writes one reply for its parent: ready, or why not.
const reportFD = 3

// Start runs a command line that calls [RunForParent], in a session of its own, and returns when
// it is ready or has failed. If ctx ends first, the daemon is told to stop.
func Start(ctx context.Context, c Client, command []string) (ops.Status, error) {
	c.warn(c.Project.WarnOfNewCache()) // nobody sees the daemon's own warning
	if err := keepDescriptorsFromChildren(); err != nil {
		return ops.Status{}, err
	}
	reports, report, err := os.Pipe()
	if err != nil {
		return ops.Status{}, err
	}
	defer reports.Close()
	child := exec.Command(command[0], command[1:]...)
	child.Dir, child.Env = "/", append(os.Environ(), "OHARNESS_HOME="+c.Home.Dir, "PWD=/")
	child.ExtraFiles = []*os.File{report}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = child.Start()
	report.Close()
	if err != nil {
		return ops.Status{}, err
	}
	return awaitReport(ctx, c, child, reports)
}

func awaitReport(ctx context.Context, c Client, child *exec.Cmd, reports io.Reader) (ops.Status, error) {
	wait := c.newWait(nil)
	defer wait.end()
	stop := context.AfterFunc(ctx, func() { _ = child.Process.Signal(syscall.SIGTERM) })
	status, err := readReplies[ops.Status](ctx, reports)
	if stop() && err == nil {
		return status, child.Process.Release()
	}
	exit := child.Wait()
	if errors.Is(err, errLost) {
		err = ops.WithHint(fmt.Errorf("the background process ended before it was ready: %w", exit),
			"run `ohmem mount --foreground`, or without FUSE `ohmem sync --watch`, to see why")
	}
	return status, cmp.Or(ctx.Err(), err)
}

// keepDescriptorsFromChildren covers those that this process inherited. A daemon that kept a pipe
// or a lock of the shell's would stall whoever waits for it to be closed.
func keepDescriptorsFromChildren() error {
	open, err := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

// A Runner is [Mount] or [Watch].
type Runner func(context.Context, Client, Options) (StopReport, error)

// RunForParent calls run in a process that [Start] began. find gives the project.
func RunForParent(ctx context.Context, run Runner, find func() (Client, error), o Options) error {
	syscall.CloseOnExec(reportFD)
	parent := os.NewFile(reportFD, "parent")
	tell := func(r reply[ops.Status]) {
		_ = WriteJSON(parent, r, "") // the parent may be gone, or already told
		parent.Close()
	}
	c, err := find()
	if err == nil {
		o.Echo, o.Ready = io.Discard, func(s ops.Status) { tell(reply[ops.Status]{Result: &s}) }
		_, err = run(ctx, c, o)
	}
	if err != nil {
		tell(reply[ops.Status]{Error: ops.Describe(err)})
	}
	return err
}
