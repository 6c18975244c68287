package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/doctor"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// recentTransitions is how many of them doctor prints. Its JSON has all.
const recentTransitions = 10

func (c *cli) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [--json] [--deep]",
		Short: "check the setup and say how to fix it",
		Long: `Check FUSE, git, the disk, the settings, the store and the agents, and say how
to fix each problem. The exit status is 1 if a check fails.

Each check prints OK, WARN or FAIL. The state of sync and its recent changes
come last.`,
	}
	asJSON := jsonFlag(cmd)
	deep := cmd.Flags().Bool("deep", false, "also verify every hash, and upload text that the store has lost")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := c.examine(cmd.Context(), *deep, *asJSON)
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
	return cmd
}

// examine also marks the findings that will be printed, which are all of them only if the report is whole.
func (c *cli) examine(ctx context.Context, deep, whole bool) (doctor.Report, error) {
	home, err := settings.FindHome()
	if err != nil {
		return doctor.Report{}, err
	}
	o := doctor.Options{Home: home, Dir: c.here}
	var client daemon.Client
	var held []sync.Held
	o.Status = func(ctx context.Context, v *settings.Vault) (sync.Status, error) {
		client = daemon.Client{Home: home, Project: v.Project}
		status, err := daemon.Call(ctx, client, daemon.Status, daemon.None{})
		held = status.Held
		return status.Status, err
	}
	o.Environment = func(ctx context.Context, v *settings.Vault, status sync.Status) error {
		return daemon.Client{Home: home, Project: v.Project}.OtherEnvironment(ctx, occasion(status))
	}
	if deep {
		o.Verify = func(ctx context.Context, v *settings.Vault) (sync.Verified, error) {
			return daemon.Call(ctx, daemon.Client{Home: home, Project: v.Project}, daemon.Verify, daemon.None{})
		}
	}
	report := doctor.Run(ctx, o)
	if !whole {
		var printed []doctor.Finding
		for _, findings := range alike(report) {
			printed = append(printed, named(findings)...)
		}
		held = slices.DeleteFunc(held, func(h sync.Held) bool { return !slices.Contains(printed, doctor.Screened(h)) })
	}
	c.markEachShown(ctx, client, held)
	return report, ctx.Err()
}

// alike groups the findings that differ only in their messages.
func alike(report doctor.Report) [][]doctor.Finding {
	return ops.Group(report.Findings, func(f doctor.Finding) doctor.Finding {
		f.Message = ""
		return f
	})
}

func printReport(o output, report doctor.Report) {
	for _, findings := range alike(report) {
		if !isLong(findings) {
			for _, f := range findings {
				printFinding(o, f)
			}
			continue
		}
		summary := findings[0]
		summary.Message = count(len(findings), "finding") + " with the same fix"
		printFinding(o, summary)
		for _, f := range named(findings) {
			o.line("%24s%s", "", f.Message)
		}
		o.line("%24s%s", "", andMore(len(findings)-examples, "ohmem doctor --json"))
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

func printFinding(o output, f doctor.Finding) {
	styles := map[doctor.Level]style{doctor.OK: green, doctor.Warn: yellow, doctor.Fail: red}
	o.line("%s  %-16s  %s", o.paint(styles[f.Level], fmt.Sprintf("%-4s", f.Level)), f.Probe, f.Message)
	if f.Remedy != "" {
		o.line("%24s%s %s", "", o.paint(cyan, "hint:"), f.Remedy)
	}
}
