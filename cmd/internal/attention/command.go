package attention

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"ohmem/cmd/internal/builtin/note"
)

// keptOutput is how many bytes of a command's output are kept, to say why it failed.
const keptOutput = 2048

// Run has the shell run the user's command with stdin as its input. After limit it ends the command and
// all that it started. What a command that has exited leaves in the background is the user's to keep.
func Run(ctx context.Context, command string, stdin *os.File, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var output beginning
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("it did not finish within %v, so ohmem stopped it", limit)
	case len(output) > 0:
		return fmt.Errorf("%w: %s", err, note.Line(string(output), textWidth))
	default:
		return err
	}
}

// A beginning takes any amount of output, and keeps the first of it.
type beginning []byte

func (b *beginning) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), keptOutput-len(*b))]...)
	return len(p), nil
}
