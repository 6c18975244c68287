//go:build linux

package agents

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// A dialect is how a program drives an agent through many turns, by lines of JSON on stdio.
type dialect struct {
	args    []string
	open    func(*conversation)
	prompt  func(c *conversation, text string) (end string) // the line that ends the turn has end in it
	compact func(*conversation)
}

// A conversation is an agent whose user and model are both the test. The user answers no question, so
// a tool that needs approval stalls it.
type conversation struct {
	*turn
	t       *testing.T
	machine *rig.Machine
	dialect dialect
	input   io.Writer
	lines   chan string
	id      string // the agent's name for it
	sent    int
}

func (w *world) converse(t *testing.T) *conversation {
	t.Helper()
	u, cmd := prepare(t, w.agent, w.here, w.agent.dialect.args...)
	input, err := cmd.StdinPipe()
	rig.Check(t, err)
	output, theirs, err := os.Pipe()
	rig.Check(t, err)
	defer theirs.Close()
	cmd.Stdout = theirs
	u.launch(t, cmd)
	t.Cleanup(func() {
		_ = syscall.Kill(-u.process.Pid, syscall.SIGKILL) // its own group, which may have ended already
		<-u.ended
		output.Close()
	})
	c := &conversation{turn: u, t: t, machine: w.here, dialect: w.agent.dialect, input: input, lines: make(chan string)}
	go c.listen(output)
	c.dialect.open(c)
	return c
}

func (c *conversation) listen(output io.Reader) {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		select {
		case c.lines <- lines.Text():
		case <-c.ended:
		}
	}
}

func (c *conversation) send(format string, args ...any) {
	c.t.Helper()
	_, err := fmt.Fprintf(c.input, format+"\n", args...)
	rig.Check(c.t, err)
}

// A model answers a request with a call, or with the zero call to end its turn.
type model func(request) call

func reply(request) call { return call{} }

// say plays one turn, and returns the first request that the model got.
func (c *conversation) say(prompt string, m model) (first string) {
	c.t.Helper()
	c.until(c.dialect.prompt(c, prompt), func(r request) call {
		if first == "" {
			first = r.body
		}
		return m(r)
	})
	return first
}

// until plays the model until the agent prints a line with a phrase in it, and returns that line.
func (c *conversation) until(phrase string, m model) string {
	c.t.Helper()
	for last := ""; ; {
		select {
		case r := <-c.requests:
			c.answer(c.t, m(r))
		case last = <-c.lines:
			if strings.Contains(last, phrase) {
				return last
			}
		case <-c.ended:
			c.fail(c.t, "has ended after "+last)
		case <-time.After(agentPatience):
			c.fail(c.t, "is silent after "+last)
		}
	}
}
