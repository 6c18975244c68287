package rig

import (
	"bufio"
	"strings"
	"testing"
)

// ServePage runs `ohmem page` until the test ends, and returns the address that it printed and its process id.
func (m *Machine) ServePage(t testing.TB) (address string, pid int) {
	t.Helper()
	server := m.Command("ohmem", "page", "--no-open")
	printed, err := server.StdoutPipe()
	Check(t, err)
	Check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(printed).ReadString('\n')
	Check(t, err)
	return strings.TrimSpace(line), server.Process.Pid
}
