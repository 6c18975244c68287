// Ohmem keeps a project's agent memory in sync between machines, with every save recorded.
//
// Each command parses its arguments, makes one call and prints the result. The tree in commands.go
// is the source of cobra's dispatch, the help, the manual page, the shell completions and docs/commands.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

// program is the name under which changes made by a command appear in history.
const program = "ohmem"

// A cli is one run of the program.
type cli struct {
	stdout, stderr output
	invoked        string // "ohmem", and the command once it is known
	here           string // where the command's project is found: ".", or with --global the global vault
}

func main() {
	defer runtime.KeepAlive(paceCollection())
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	// A later signal kills. Two at once are one request: timeout(1) signals a process and its group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	c := &cli{stdout: newOutput(os.Stdout), stderr: newOutput(os.Stderr), invoked: program, here: "."}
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

// run reads the flags before the command's name itself. Cobra would accept the command's own flags
// there, and would not look for the name after "--".
func (c *cli) run(ctx context.Context, args []string) error {
	root := c.rootCommand()
	showVersion := root.Flags().Bool("version", false, "")
	root.Flags().SetInterspersed(false)
	if err := root.ParseFlags(args); err != nil {
		return usageError(err.Error())
	}
	showHelp, _ := root.Flags().GetBool("help")
	args = root.Flags().Args()
	switch {
	case *showVersion:
		args = []string{"version"}
	case len(args) == 0 && showHelp:
		return root.Help()
	case len(args) == 0:
		root.SetOut(c.stderr)
		return cmp.Or[error](root.Help(), exitUsage)
	}
	cmd, err := find(root, args[0])
	if err != nil {
		return err
	}
	c.invoked = cmd.CommandPath()
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}
