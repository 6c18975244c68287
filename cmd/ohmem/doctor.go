package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/doctor"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// recentTransitions is how many of them doctor prints. Its JSON has all.
const recentTransitions = 10

func (c *cli) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [--json] [--deep]",
		Short: "check the set-up and say how to fix it",
		Long: `Check FUSE, git, the disk, the settings, the pin and the store. Each probe prints
OK, WARN or FAIL with its remedy, followed by the state of sync and its recent
transitions. The exit status is 1 if any probe fails.`,
	}
	asJSON := jsonFlag(cmd)
	deep := cmd.Flags().Bool("deep", false, "also check every hash, and send again text that the store has lost")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := c.examine(cmd.Context(), *deep)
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

func (c *cli) examine(ctx context.Context, deep bool) (doctor.Report, error) {
	home, err := settings.FindHome()
	if err != nil {
		return doctor.Report{}, err
	}
	o := doctor.Options{Home: home, Dir: "."}
	o.Status = func(ctx context.Context, v *settings.Vault) (sync.Status, error) {
		client := daemon.Client{Home: home, Project: v.Project}
		status, err := daemon.Call(ctx, client, daemon.Status, daemon.None{})
		c.markShown(ctx, client, status.Held) // the report lists every finding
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
