// Ohmem keeps a project's agent memory in sync between machines, with every save recorded.
//
// Each command parses its arguments, makes one call and prints the result. The table in commands.go
// is the source of the dispatch, the help, the manual page and the shell completions.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

// program is the name under which changes made by a command appear in history.
const program = "ohmem"

// A cli is one run of the program.
type cli struct {
	stdout, stderr output
	invoked        string // "ohmem", and the command once it is known
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	// A later signal kills. Two at once are one request: timeout(1) signals a process and its group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	c := &cli{stdout: newOutput(os.Stdout), stderr: newOutput(os.Stderr), invoked: program}
	err := c.run(ctx, os.Args[1:])
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		c.stderr.line("ohmem: interrupted")
		err = exitInterrupted
	}
	os.Exit(int(c.report(err)))
}

func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // under nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func (c *cli) run(ctx context.Context, args []string) error {
	var common commonFlags
	flags := common.flagSet()
	showVersion := flags.Bool("version", false, "")
	flags.SetInterspersed(false)
	if err := flags.Parse(args); err != nil {
		return usageError(err.Error())
	}
	switch args = flags.Args(); {
	case *showVersion:
		args = []string{"version"}
	case len(args) == 0 && common.help:
		printOverview(c.stdout)
		return nil
	case len(args) == 0:
		printOverview(c.stderr)
		return exitUsage
	}
	cmd, err := find(args[0])
	if err != nil {
		return err
	}
	return c.invoke(ctx, cmd, common, args[1:])
}

func (c *cli) invoke(ctx context.Context, cmd command, common commonFlags, args []string) error {
	c.invoked += " " + cmd.name
	flags := common.flagSet()
	act := cmd.define(flags)
	if err := flags.Parse(args); err != nil {
		return usageError(err.Error())
	}
	if common.help {
		printHelp(c.stdout, cmd)
		return nil
	}
	if err := cmd.check(flags); err != nil {
		return err
	}
	if common.dir != "" {
		if err := os.Chdir(common.dir); err != nil {
			return err
		}
	}
	if err := anchorEnvironment(); err != nil {
		return err
	}
	return act(ctx, c, flags.Args())
}

// commonFlags may stand before or after the command's name.
type commonFlags struct {
	dir  string
	help bool
}

func (f *commonFlags) flagSet() *pflag.FlagSet {
	flags := newFlagSet()
	flags.StringVarP(&f.dir, "directory", "C", f.dir, "run as if started in `DIR`")
	flags.BoolVarP(&f.help, "help", "h", f.help, "show the help")
	return flags
}

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet(program, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	return flags
}
