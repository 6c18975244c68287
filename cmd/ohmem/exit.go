package main

import (
	"errors"
	"fmt"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// An exitCode is how the program ends. As an error, it says that all has been printed.
type exitCode int

const (
	exitDone        exitCode = 0
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitConflicts   exitCode = 3
	exitOff         exitCode = 4
	exitSignIn      exitCode = 5
	exitDecision    exitCode = 6
	exitReadOnly    exitCode = 7
	exitUnreachable exitCode = 8
	exitInterrupted exitCode = 130
)

var exitMeanings = map[exitCode]string{
	exitDone:        "done",
	exitFailed:      "failed",
	exitUsage:       "the command line is wrong",
	exitConflicts:   "conflicts remain (sync, resolve, merge-file), or a note could not be reverted",
	exitOff:         "sync is off",
	exitSignIn:      "you are not signed in, or the store refused the sign-in",
	exitDecision:    "you need to decide something, such as what to do with a held note",
	exitReadOnly:    "the vault is read-only",
	exitUnreachable: "the store is unreachable",
	exitInterrupted: "interrupted",
}

var exitCodes = map[ops.Kind]exitCode{
	ops.KindConflict:    exitConflicts,
	ops.KindOff:         exitOff,
	ops.KindSignedOut:   exitSignIn,
	ops.KindAuth:        exitSignIn,
	ops.KindDecision:    exitDecision,
	ops.KindReadOnly:    exitReadOnly,
	ops.KindUnreachable: exitUnreachable,
}

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// warning prints an error, if there is one, that does not stop the command.
func (o output) warning(err error) {
	if err != nil {
		o.line("%s %s", o.paint(yellow, "warning:"), err.Error())
		o.hint(hint.Of(err))
	}
}

// report prints an error with its next step, and returns the code that it calls for.
func (c *cli) report(err error) exitCode {
	var code exitCode
	if err == nil || errors.As(err, &code) {
		return code
	}
	failure := ops.Describe(err)
	code, known := exitCodes[failure.Kind]
	if errors.As(err, new(usageError)) {
		code, failure.Next = exitUsage, "see `"+c.invoked+" --help`"
	} else if errors.Is(err, settings.ErrUsage) {
		code = exitUsage
	} else if !known {
		code = exitFailed
	}
	c.stderr.line("%s %s", c.stderr.paint(red, "ohmem:"), failure.Message)
	c.stderr.hint(failure.Next)
	if confined(err) {
		c.stderr.hint(settings.InsteadInSandbox)
	}
	return code
}
