//go:build linux

package integration

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// An agent is a process that lives for a whole test, and reads and saves files when told to.
type agent struct {
	t       *testing.T
	machine *rig.Machine
	process *os.Process
	orders  *gob.Encoder
	answers *gob.Decoder
}

const agentArgument = "agent"

// A verb is something that an agent can do to a file.
type verb string

const (
	read       verb = "Read"
	appendTo   verb = "Append"
	inPlace    verb = "InPlace"
	renameOver verb = "TemporaryFileAndRename"
	moveAside  verb = "MoveAside"
	unlinked   verb = "UnlinkAndCreate"
	mapped     verb = "Mmap"
	remove     verb = "Remove"
	addLine    verb = "AddLine" // read, and at once rename a longer copy over it

	// These work on one file that stays open.
	openToRead    verb = "OpenToRead"
	openToAppend  verb = "OpenToAppend"
	openToRewrite verb = "OpenToRewrite"
	readOpen      verb = "ReadOpen"
	writeOpen     verb = "WriteOpen"
	closeOpen     verb = "CloseOpen"
)

// opened is that file, in an agent's process.
var opened *os.File

var waysToReplace = []verb{inPlace, renameOver, moveAside, unlinked}

type order struct {
	Verb       verb
	Path, Text string
}

type answer struct{ Text, Failure string }

func startAgent(t *testing.T, m *rig.Machine) *agent {
	t.Helper()
	self, err := os.Executable()
	rig.Check(t, err)
	cmd := m.Command(self, agentArgument)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	rig.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return &agent{t, m, cmd.Process, gob.NewEncoder(in), gob.NewDecoder(out)}
}

// try may be called from any goroutine.
func (a *agent) try(v verb, note, text string) (string, error) {
	defer time.AfterFunc(rig.Patience, func() { _ = a.process.Kill() }).Stop()
	var got answer
	if err := errors.Join(a.orders.Encode(order{v, a.machine.Path(note), text}), a.answers.Decode(&got)); err != nil {
		return "", err
	}
	if got.Failure != "" {
		return "", errors.New(got.Failure)
	}
	return got.Text, nil
}

func (a *agent) do(v verb, note, text string) string {
	a.t.Helper()
	text, err := a.try(v, note, text)
	rig.Check(a.t, err)
	return text
}

func (a *agent) read(note string) string {
	a.t.Helper()
	return a.do(read, note, "")
}

func serveOrders() {
	orders, answers := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var o order
		if orders.Decode(&o) != nil {
			return
		}
		text, err := o.carryOut()
		a := answer{Text: string(text)}
		if err != nil {
			a.Failure = err.Error()
		}
		_ = answers.Encode(a) // the next Decode fails too
	}
}

func (o order) carryOut() (_ []byte, err error) {
	write := func(path string) error { return os.WriteFile(path, []byte(o.Text), 0o644) }
	spare := fmt.Sprintf("%s.tmp.%d", o.Path, os.Getpid())
	switch o.Verb {
	case openToRead, openToAppend, openToRewrite:
		flags := map[verb]int{openToAppend: os.O_WRONLY | os.O_APPEND, openToRewrite: os.O_WRONLY | os.O_CREATE | os.O_TRUNC}
		opened, err = os.OpenFile(o.Path, flags[o.Verb], 0o644)
		return nil, err
	case readOpen:
		text := make([]byte, 1<<16) // at one go, or it could be parts of two versions
		n, _ := opened.Read(text)
		return text[:n], nil
	case writeOpen:
		_, err = opened.WriteString(o.Text)
		return nil, err
	case closeOpen:
		return nil, opened.Close()
	case inPlace:
		return nil, write(o.Path)
	case renameOver:
		return nil, errors.Join(write(spare), os.Rename(spare, o.Path))
	case moveAside:
		return nil, errors.Join(os.Rename(o.Path, spare), write(o.Path), os.Remove(spare))
	case unlinked:
		return nil, errors.Join(os.Remove(o.Path), write(o.Path))
	case remove:
		return nil, os.Remove(o.Path)
	case appendTo:
		return nil, o.append()
	case mapped:
		return nil, o.writeMapped()
	}
	text, err := os.ReadFile(o.Path)
	if err == nil && o.Verb == addLine {
		return order{renameOver, o.Path, string(text) + o.Text}.carryOut()
	}
	return text, err
}

func (o order) append() error {
	f, err := os.OpenFile(o.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(o.Text)
	return errors.Join(err, f.Close())
}

// writeMapped closes the file before it writes, so that the write comes after the flush.
func (o order) writeMapped() error {
	f, err := os.OpenFile(o.Path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	resized := f.Truncate(int64(len(o.Text)))
	memory, err := syscall.Mmap(int(f.Fd()), 0, len(o.Text), syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err := errors.Join(resized, err, f.Close()); err != nil {
		return err
	}
	copy(memory, o.Text)
	return syscall.Munmap(memory)
}
