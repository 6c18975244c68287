package rig

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A Result is how a program ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

func (r Result) String() string { return fmt.Sprintf("exit %d\n%s%s", r.Code, r.Stdout, r.Stderr) }

// Command prepares any program to run in the machine's project, where "ohmem" is the binary and $M
// the memory directory. It is killed when the test ends.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	if program == "ohmem" {
		program = filepath.Join(m.Bin, program)
	}
	cmd := exec.CommandContext(m.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.Dir, m.environment(), time.Second
	return cmd
}

// Run runs ohmem. It never ends the test, so any goroutine may call it.
func (m *Machine) Run(args ...string) Result { return Finish(m.Command("ohmem", args...)) }

// Exits runs ohmem and ends the test unless it exits with code.
func (m *Machine) Exits(code int, args ...string) Result {
	m.t.Helper()
	r := m.Run(args...)
	if r.Code != code {
		m.t.Fatalf("%s: ohmem %s: want exit %d, got %v", m.Name, strings.Join(args, " "), code, r)
	}
	return r
}

// Must runs ohmem, which must succeed, and returns its standard output.
func (m *Machine) Must(args ...string) string {
	m.t.Helper()
	return m.Exits(0, args...).Stdout
}

// Sh runs a script, which must succeed, with args as $1 and so on, and returns its standard output.
func (m *Machine) Sh(script string, args ...string) string {
	m.t.Helper()
	return succeed(m.t, m.Command("sh", append([]string{"-ec", script, "sh"}, args...)...))
}

// Finish runs cmd for at most [Patience]. The code is -1 if it did not start or was killed.
func Finish(cmd *exec.Cmd) Result {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return Result{Code: -1, Stderr: err.Error()}
	}
	_, err := inTime(func() (struct{}, error) { return struct{}{}, cmd.Wait() })
	if errors.Is(err, context.DeadlineExceeded) {
		_ = cmd.Process.Kill()
		return Result{Code: -1, Stderr: fmt.Sprint("still running after ", Patience)}
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// inTime abandons a call that outlasts Patience, since one that waits on a mount cannot be interrupted.
func inTime[T any](call func() (T, error)) (none T, err error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-time.After(Patience):
		return none, context.DeadlineExceeded
	}
}

func succeed(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	r := Finish(cmd)
	if r.Code != 0 {
		t.Fatalf("%q: %v", cmd.Args, r)
	}
	return r.Stdout
}

func git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	Need(t, "git")
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, baseEnvironment(dir)
	return succeed(t, cmd)
}
