package main

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/term"

	"ohmem/cmd/internal/attention"
)

// An output is stdout or stderr. Names and messages that go through it cannot steer a terminal.
type output struct {
	io.Writer
	terminal, colour bool
	command          string // how the commands in hints must start to reach the vault that this run works on
}

func newOutput(f *os.File) output {
	terminal := isTerminal(f)
	return output{f, terminal, terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", program}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// A style is the parameter of an SGR sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// safe is text that is already escaped.
type safe string

func (o output) paint(s style, text string) safe { return o.paintSafe(s, safe(escapeLine(text))) }

func (o output) paintSafe(s style, text safe) safe {
	if !o.colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + safe(s) + "m" + text + "\x1b[0m"
}

// line prints one line, escaping every argument that is a string and not safe.
func (o output) line(format string, args ...any) {
	for i, arg := range args {
		if _, done := arg.(safe); !done && reflect.ValueOf(arg).Kind() == reflect.String {
			args[i] = escapeLine(reflect.ValueOf(arg).String())
		}
	}
	fmt.Fprintf(o, format+"\n", args...)
}

// hint prints the next step, if there is one.
func (o output) hint(next string) {
	if next != "" {
		o.line("%s %s", o.paint(cyan, "hint:"), attention.StartedWith(o.command, next))
	}
}

// text prints a note: byte for byte into a pipe or a file, and escaped on a terminal.
func (o output) text(body string) error {
	if o.terminal {
		body = escapeText(body)
	}
	_, err := io.WriteString(o, body)
	return err
}

// diff prints a unified diff as text does, in colour where there is any.
func (o output) diff(unified string) error {
	if !o.terminal {
		return o.text(unified)
	}
	inHunk := false
	for line := range strings.Lines(escapeText(unified)) {
		inHunk = inHunk || line[0] == '@'
		s := bold
		if inHunk {
			s = map[byte]style{'@': cyan, '-': red, '+': green}[line[0]]
		}
		o.line("%s", o.paintSafe(s, safe(strings.TrimSuffix(line, "\n"))))
	}
	return nil
}

// table prints rows with their columns aligned. The last column is not padded, and an empty one takes no room.
func (o output) table(indent string, styles []style, rows [][]string) {
	widths := make([]int, len(styles))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(escapeLine(cell)))
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			if widths[i] == 0 {
				continue
			}
			padding := widths[i] - utf8.RuneCountInString(escapeLine(cell)) + 2
			line += string(o.paint(styles[i], cell)) + strings.Repeat(" ", padding)
		}
		o.line("%s", safe(strings.TrimRight(line, " ")))
	}
}

func escapeLine(s string) string { return escape(s, "") }

func escapeText(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

// escape spells out control characters other than those to keep, the marks that reorder text, and
// bytes that are not UTF-8.
func escape(s, keep string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		s = s[size:]
		risky := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError && size == 1
		if risky && !strings.ContainsRune(keep, r) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		b.WriteString(char)
	}
	return b.String()
}

// count spells "1 note" and "2 notes".
func count(n int, thing string) string { return english.Plural(n, thing, "") }
