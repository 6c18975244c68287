package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"ohmem/cmd/internal/abandon"
)

// confirm asks a question to which silence is no.
func (c *cli) confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(c.stderr, "%s [y/N] ", escapeLine(question))
	answer := strings.ToLower(typedLine(ctx, c.stderr))
	return answer == "y" || answer == "yes"
}

// typedLine reads the answer to a prompt. It returns "" at the end of the input, or if ctx ends first.
func typedLine(ctx context.Context, prompt output) string {
	line, _ := abandon.Start(func() (string, error) { return readOneLine(os.Stdin), nil }).Await(ctx)
	if !strings.HasSuffix(line, "\n") || !isTerminal(os.Stdin) {
		fmt.Fprintln(prompt)
	}
	return strings.TrimSpace(line)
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
