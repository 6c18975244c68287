//go:build linux

package fs

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"slices"
	gosync "sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ohmem/sync/hint"
)

// An ordinary user cannot bind a mount to another place, and two filesystems over one directory would each
// have their own caches, turns and open files. So a second mount is served by another process, the relay,
// which keeps nothing and makes each call again in the first.

// MountSecond shows the notes also as the folder "memory" in point, until the mount ends. It does nothing if
// they are shown already. The calling process must not use paths under point from then on.
func (s *Server) MountSecond(point string) error { return s.second.start(point) }

// UnmountSecond undoes [Server.MountSecond] at once. Programs that are inside are served until they leave.
func (s *Server) UnmountSecond() error { return s.second.stop() }

// A secondMount is the daemon's end of the relay, which it replaces if that dies.
type secondMount struct {
	argv  []string
	first source
	log   *slog.Logger

	mu     gosync.Mutex
	cancel context.CancelFunc // ends the relay and its replacement; nil unless the mount is wanted
	last   relayID
}

// A relayID tells a relay's process and its mount from others. It outlasts a lazy unmount.
type relayID struct {
	pid    int
	device uint64
}

func (m *secondMount) start(point string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cancel != nil && m.first.second().find() != nil {
		return nil
	}
	if m.cancel != nil {
		m.cancel()
	}
	ctx, cancel := context.WithCancel(context.Background())
	m.cancel = cancel
	relay, err := m.launch(ctx, point)
	if err == nil {
		go m.supervise(ctx, point, relay)
	}
	return err
}

// launch returns once a new relay has mounted. The end of ctx closes its input, as this process's own end does.
func (m *secondMount) launch(ctx context.Context, point string) (*exec.Cmd, error) {
	first := m.first.find()
	if first == nil || len(m.argv) == 0 {
		return nil, errors.New("a second mount needs a first one, and a relay")
	}
	if err := ClearSecond(point); err != nil {
		return nil, err
	}
	relay := exec.Command(m.argv[0], m.argv[1:]...)
	relay.Dir, relay.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if err := handshake(ctx, relay, relayOrder{m.first.second(), point, first.Mountpoint}); err != nil {
		return nil, fmt.Errorf("cannot mount %s: %w", point, errors.Join(err, m.first.second().detach()))
	}
	m.last = relayID{relay.Process.Pid, m.first.second().device()}
	return relay, nil
}

func handshake(ctx context.Context, relay *exec.Cmd, o relayOrder) error {
	input, err := relay.StdinPipe()
	if err != nil {
		return err
	}
	output, err := relay.StdoutPipe()
	if err != nil {
		return err
	}
	if err := relay.Start(); err != nil {
		return err
	}
	defer time.AfterFunc(answerTime, func() { _ = relay.Process.Kill() }).Stop()
	var answer relayAnswer
	if err := errors.Join(gob.NewEncoder(input).Encode(o), gob.NewDecoder(output).Decode(&answer)); err != nil {
		answer.Failure = fmt.Sprintf("the relay %q did not answer: %v", relay.Args, err)
	}
	if answer.Failure != "" {
		_ = relay.Wait() // the answer says more than its exit status
		return hint.With(errors.New(answer.Failure), "%s", answer.Hint)
	}
	context.AfterFunc(ctx, func() { _ = input.Close() })
	return nil
}

// supervise returns when the mount is no longer wanted, or was unmounted from outside.
func (m *secondMount) supervise(ctx context.Context, point string, relay *exec.Cmd) {
	for relay != nil && relay.Wait() != nil {
		relay = m.replace(ctx, point)
	}
}

// replace returns nil if ctx ends first. Until it succeeds, point shows what lies under the mount.
func (m *secondMount) replace(ctx context.Context, point string) *exec.Cmd {
	for pause := time.Duration(0); ; pause = min(2*pause+restartTime, time.Minute) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		relay, err := m.relaunch(ctx, point)
		if err == nil {
			return relay
		}
		m.log.Warn("the second mount has no relay", "error", err)
	}
}

func (m *secondMount) relaunch(ctx context.Context, point string) (*exec.Cmd, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ctx.Err() != nil {
		return nil, nil
	}
	if err := m.first.second().detach(); err != nil {
		return nil, err
	}
	return m.launch(ctx, point)
}

func (m *secondMount) stop() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cancel == nil {
		return nil
	}
	defer func() { m.cancel(); m.cancel = nil }()
	return m.first.second().detach()
}

// through replaces the relay, in a list of the first mount's users, by those for whom it holds files open.
func (m *secondMount) through(users []user) []user {
	m.mu.Lock()
	relay := m.last
	m.mu.Unlock()
	i := slices.IndexFunc(users, func(u user) bool { return u.pid == relay.pid })
	if i < 0 {
		return users
	}
	return append(slices.Delete(users, i, i+1), usersOf(relay.device)...)
}

// isCopiedOntoItself reports whether a process would write, through one mount, a file that it is reading through
// the other. The two are different devices, so cp does not see that it is about to empty its own source.
func (n *node) isCopiedOntoItself(o opening) bool {
	isSource := func(h *handle) bool { return !h.writes && h.by == o.by && h.relayed != o.relayed }
	if !o.writes || o.flags&unix.O_APPEND != 0 || !slices.ContainsFunc(n.handles, isSource) {
		return false
	}
	// The kernel tells of a reader's close only after the process has gone on.
	return uses(o.by.PID, func(st unix.Statx_t) bool { return st.Ino == n.ino && deviceOf(st) != n.dev })
}
