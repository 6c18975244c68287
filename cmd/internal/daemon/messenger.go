package daemon

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"ohmem/cmd/internal/attention"
	"ohmem/cmd/internal/settings"
)

const (
	// MessengerCommand is the hidden command of the program that calls [RunMessenger].
	MessengerCommand = "messenger"

	notifyFailed = "the notify command failed"
	// notifyCommandLimit is how long the user's command may run.
	notifyCommandLimit = time.Minute
	// messengerGrace is how long a one-off sync stays for it, since a service manager ends whatever a job leaves behind.
	messengerGrace = time.Second
)

// startMessenger hands a message to a process of its own, which outlives this one if need be. So no holder
// has to wait for the user's command, and the command is still timed and its failure logged.
func startMessenger(home *settings.Home, state, message string) (<-chan struct{}, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	stdin, err := pipeOf(message)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	if err := keepDescriptorsFromChildren(); err != nil { // such as the lock of a cron job's flock(1)
		return nil, err
	}
	child := exec.Command(self, MessengerCommand, state)
	child.Dir, child.Env, child.Stdin = "/", append(os.Environ(), "OHARNESS_HOME="+home.Dir, "PWD=/"), stdin
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := child.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		_ = child.Wait() // it logs its own failures
		close(ended)
	}()
	return ended, nil
}

// pipeOf returns a pipe that already holds all of a short text.
func pipeOf(text string) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if _, err := w.WriteString(text); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// awaitMessenger gives one that was started a moment. The vault must be closed, since its command may want it.
func awaitMessenger(ended <-chan struct{}) {
	if ended != nil {
		select {
		case <-ended:
		case <-time.After(messengerGrace):
		}
	}
}

// RunMessenger runs the machine's notify command on this process's stdin, and logs a failure in the
// state directory of the vault that the message is about.
func RunMessenger(ctx context.Context, home *settings.Home, state string) error {
	setting, err := home.NotifySetting()
	if err == nil {
		err = attention.Run(ctx, setting.Value, os.Stdin, notifyCommandLimit)
	}
	if err != nil {
		slog.New(slog.NewTextHandler(boundedLog{filepath.Join(state, logName)}, nil)).Warn(notifyFailed, "error", err)
	}
	return err
}
