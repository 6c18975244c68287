package main

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/doctor"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// recentTransitions is how many of them doctor prints. Its JSON has all.
const recentTransitions = 10

var doctorCommand = command{
	name: "doctor", forms: []string{"[--json] [--deep]"},
	summary: "check the set-up and say how to mend it",
	help: `Check FUSE, git, the disk, the settings, the pin and the store. Each probe prints
OK, WARN or FAIL with its remedy, followed by the state of sync and its recent
transitions. The exit status is 1 if any probe fails.`,
	define: func(f *pflag.FlagSet) action {
		asJSON := jsonFlag(f)
		deep := f.Bool("deep", false, "also check every hash, and send again text that the store has lost")
		return func(ctx context.Context, c *cli, _ []string) error {
			report, err := examine(ctx, *deep)
			if err != nil {
				return err
			}
			if *asJSON {
				err = printJSON(c.stdout, report)
			} else {
				printReport(c.stdout, report)
			}
			if report.Failed() {
				return exitFailed
			}
			return err
		}
	},
}

func examine(ctx context.Context, deep bool) (doctor.Report, error) {
	home, err := settings.FindHome()
	if err != nil {
		return doctor.Report{}, err
	}
	o := doctor.Options{Home: home, Dir: "."}
	o.Status = func(ctx context.Context, v *settings.Vault) (sync.Status, error) {
		status, err := daemon.Call(ctx, daemon.Client{Home: home, Project: v.Project}, daemon.Status, daemon.None{})
		return status.Status, err
	}
	if deep {
		o.Verify = func(ctx context.Context, v *settings.Vault) (sync.Verified, error) {
			return daemon.Call(ctx, daemon.Client{Home: home, Project: v.Project}, daemon.Verify, daemon.None{})
		}
	}
	return doctor.Run(ctx, o), ctx.Err()
}

func printReport(o output, report doctor.Report) {
	styles := map[doctor.Level]style{doctor.OK: green, doctor.Warn: yellow, doctor.Fail: red}
	for _, f := range report.Findings {
		o.line("%s  %-16s  %s", o.paint(styles[f.Level], fmt.Sprintf("%-4s", f.Level)), f.Probe, f.Message)
		if f.Remedy != "" {
			o.line("%24s%s %s", "", o.paint(cyan, "hint:"), f.Remedy)
		}
	}
	if report.State == "" {
		return
	}
	o.line("\nstate: %s", report.State)
	var rows [][]string
	for _, t := range report.Transitions[max(0, len(report.Transitions)-recentTransitions):] {
		rows = append(rows, []string{t.Time.Local().Format(stamp), string(t.From + " -> " + t.To), t.Cause})
	}
	o.table("  ", []style{faint, plain, plain}, rows)
}
