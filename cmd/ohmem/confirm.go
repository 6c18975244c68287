package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
)

// confirm asks a question to which silence is no.
func (c *cli) confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(c.stderr, "%s [y/N] ", escapeLine(question))
	answers := make(chan string, 1)
	go func() { answers <- readOneLine(os.Stdin) }()
	var answer string
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(answer, "\n") || !isTerminal(os.Stdin) {
		fmt.Fprintln(c.stderr)
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// readOneLine has no buffer, which would take the answers to later questions too.
func readOneLine(r io.Reader) string {
	var line strings.Builder
	for !strings.HasSuffix(line.String(), "\n") {
		if _, err := io.CopyN(&line, r, 1); err != nil {
			break
		}
	}
	return line.String()
}
