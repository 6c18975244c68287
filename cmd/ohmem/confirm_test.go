package main

import (
	"strings"
	"testing"
)

func TestEachAnswerOnOneInputIsRead(t *testing.T) {
	input := strings.NewReader("y\n\nno")
	for _, want := range []string{"y\n", "\n", "no", ""} {
		if got := readOneLine(input); got != want {
			t.Errorf("read %q, want %q", got, want)
		}
	}
}
