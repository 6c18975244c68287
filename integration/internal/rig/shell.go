package rig

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A Shell stays alive between commands, and leads a Unix session of its own as one in a terminal does.
type Shell struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

// Shell starts one, which ends with the test at the latest.
func (m *Machine) Shell(t testing.TB) *Shell {
	t.Helper()
	s := &Shell{cmd: m.Command("sh")}
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s.input, _ = s.cmd.StdinPipe()
	output, _ := s.cmd.StdoutPipe()
	s.output = bufio.NewReader(output)
	Check(t, s.cmd.Start())
	t.Cleanup(s.End)
	return s
}

// PID returns the shell's process id.
func (s *Shell) PID() int { return s.cmd.Process.Pid }

// End returns once the shell has exited.
func (s *Shell) End() {
	s.input.Close()
	_ = s.cmd.Wait() // it may have been ended already
}

// Run returns the output of some commands, of which the last must succeed.
func (s *Shell) Run(t testing.TB, commands string) string {
	t.Helper()
	defer time.AfterFunc(Patience, func() { _ = s.cmd.Process.Kill() }).Stop()
	fmt.Fprintf(s.input, "{ %s\n} 2>&1; printf 'exit %%d\\0' $?\n", commands)
	printed, err := s.output.ReadString(0)
	output, succeeded := strings.CutSuffix(printed, "exit 0\x00")
	if !succeeded {
		t.Fatalf("%.200s: %s (%v)", commands, printed, err)
	}
	return output
}

// Quote makes a text one word of a shell's command.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
