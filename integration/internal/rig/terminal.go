package rig

import "strings"

// Answering runs ohmem on a terminal, types one answer, and checks the exit status. It returns all that was shown.
func (m *Machine) Answering(answer string, code int, args ...string) string {
	m.t.Helper()
	Need(m.t, "script")
	line := "ohmem"
	for _, arg := range args {
		line += " " + Quote(arg)
	}
	cmd := m.Command("script", "-qec", line, "/dev/null")
	cmd.Stdin = strings.NewReader(answer + "\n")
	r := Finish(cmd)
	if r.Code != code {
		m.t.Fatalf("%s: want exit %d, got %v", line, code, r)
	}
	return r.Stdout
}
