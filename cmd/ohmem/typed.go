package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
)

// typedLine reads the answer to a prompt. It returns "" at the end of the input, or if ctx ends first.
func typedLine(ctx context.Context, prompt output) (line string) {
	lines := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		lines <- line
	}()
	select {
	case line = <-lines:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(line, "\n") || !isTerminal(os.Stdin) {
		fmt.Fprintln(prompt)
	}
	return strings.TrimSpace(line)
}
