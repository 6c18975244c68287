//go:build linux

package fs

import (
	"encoding/gob"
	"fmt"
	"log/slog"
	"os/exec"
	gosync "sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
)

const (
	answerTime  = 10 * time.Second       // a guard that takes longer is replaced
	restartTime = 100 * time.Millisecond // the pause after a replacement fails to start; it doubles
)

// A guard is the daemon's end of the process that runs [Guard], which it replaces if that dies.
type guard struct {
	argv    []string
	source  source
	log     *slog.Logger
	thread  atomic.Uint32 // the one that carries out orders
	current atomic.Pointer[order]

	mu      gosync.Mutex // held for an order, and to keep the guard out of the mount
	process *guardProcess
}

type guardProcess struct {
	cmd     *exec.Cmd
	orders  *gob.Encoder
	answers *gob.Decoder
	exited  chan struct{}
}

// sent reports whether a request is the guard's, and so must not reach the disk.
func (g *guard) sent(in *fuse.InHeader) bool { return in.Pid != 0 && in.Pid == g.thread.Load() }

func (g *guard) start() error {
	if len(g.argv) == 0 {
		return nil
	}
	p, err := startGuardProcess(g.argv)
	if err != nil {
		return fmt.Errorf("cannot start the mount's guard: %w", err)
	}
	t, err := exchange(p, g.source)
	if err != nil {
		p.end()
		return fmt.Errorf("the mount's guard %q did not answer: %w", g.argv, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.process = p
	g.thread.Store(uint32(t))
	return nil
}

func startGuardProcess(argv []string) (*guardProcess, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // to outlive a signal to the daemon's group
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &guardProcess{cmd, gob.NewEncoder(input), gob.NewDecoder(output), make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // however it ended, it is replaced
	}()
	return p, nil
}

// exchange sends a message and waits for the answer, which is always the guard's thread.
func exchange[M source | order](p *guardProcess, message M) (t thread, err error) {
	defer time.AfterFunc(answerTime, p.end).Stop()
	err = p.orders.Encode(message)
	if err == nil {
		err = p.answers.Decode(&t)
	}
	return t, err
}

func (p *guardProcess) end() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// supervise replaces the process whenever it dies, and ends it when stop is closed.
func (g *guard) supervise(stop <-chan struct{}) {
	for g.process != nil {
		select {
		case <-stop:
			g.end()
		case <-g.process.exited:
			g.end()
			g.restart(stop)
		}
	}
}

func (g *guard) end() {
	if g.process == nil {
		return
	}
	g.process.end()
	g.thread.Store(0)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.process = nil
}

func (g *guard) restart(stop <-chan struct{}) {
	for pause := time.Duration(0); ; pause = min(2*pause+restartTime, time.Minute) {
		select {
		case <-stop:
			return
		case <-time.After(pause):
		}
		err := g.start()
		if err == nil {
			return
		}
		g.log.Warn("the mount has no guard", "error", err)
	}
}

func (g *guard) ask(o order) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.process == nil {
		return
	}
	g.current.Store(&o)
	defer g.current.Store(nil)
	if _, err := exchange(g.process, o); err != nil {
		g.process.end()
	}
}
