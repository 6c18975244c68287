//go:build linux

package integration

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

// A terminal runs a full-screen program.
type terminal struct {
	t        *testing.T
	keyboard *os.File
	exited   chan error

	mu    sync.Mutex
	drawn strings.Builder
}

func startInTerminal(t *testing.T, cmd *exec.Cmd) *terminal {
	t.Helper()
	master, device := openTerminal(t)
	defer device.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
	cmd.Env = append(cmd.Env, "TERM=vt100")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	rig.Check(t, cmd.Start())
	s := &terminal{t: t, keyboard: master, exited: make(chan error, 1)}
	go func() { _, _ = io.Copy(s, master) }()
	go func() { s.exited <- cmd.Wait() }()
	t.Cleanup(func() {
		if master.Close(); t.Failed() {
			t.Logf("the terminal got %q", s.output())
		}
	})
	return s
}

func openTerminal(t *testing.T) (master, device *os.File) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	rig.Check(t, err)
	rig.Check(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	rig.Check(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 250}))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	rig.Check(t, err)
	device, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	rig.Check(t, err)
	return os.NewFile(uintptr(fd), "terminal"), device
}

func (s *terminal) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.drawn.Write(p)
}

func (s *terminal) output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.drawn.String()
}

func (s *terminal) press(keys string) {
	s.t.Helper()
	_, err := s.keyboard.WriteString(keys)
	rig.Check(s.t, err)
}

func (s *terminal) await(text string) {
	s.t.Helper()
	rig.Until(s.t, "the terminal shows "+text, func() bool { return strings.Contains(s.output(), text) })
}

func (s *terminal) awaitExit() {
	s.t.Helper()
	rig.Until(s.t, "the program has exited", func() bool { return len(s.exited) > 0 })
	rig.Check(s.t, <-s.exited)
}
