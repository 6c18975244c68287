package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
	"ohmem/sync/hint"
)

func (c *cli) projectsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "projects [--account NAME] [--json]",
		Short: "list your projects in the store",
		Long: `List your projects in the store, from any directory.

Each line has the id, the name, the number of notes and the time of the last
change. A project is named after its git origin or its folder by the first push,
and the name never changes.

A project that is damaged or encrypted with another key is listed as unreadable,
and the exit status stays 0. This command writes nothing.`,
		Example: `ohmem projects
ohmem projects --account work --json`,
		Args: cobra.MatchAll(takes(0, 0), notEmpty("account")),
	}
	account, asJSON := accountFlag(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		home, err := settings.FindHome()
		if err != nil {
			return err
		}
		list, err := listProjects(cmd.Context(), home, *account)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c.stdout, list.rows())
		}
		list.print(c.stdout, c.stderr)
		return nil
	}
	return cmd
}

func accountFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("account", "", "use the sign-in `NAME`, if there are several")
}

// A projectList is what one sign-in's store has.
type projectList struct {
	account  settings.Account
	projects []sync.StoredProject
}

func listProjects(ctx context.Context, home *settings.Home, account string) (l projectList, err error) {
	if l.account, err = home.StoreAccount(account); err != nil {
		return l, err
	}
	l.projects, err = sync.Projects(ctx, l.account.Remote)
	return l, err
}

func (l projectList) place() string { return l.account.Remote.URL + " as " + l.account.Remote.User }

type projectRow struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	Notes      int       `json:"notes"`
	LastChange time.Time `json:"last_change,omitzero"`
	Error      string    `json:"error,omitempty"`
}

func (l projectList) rows() []projectRow {
	rows := make([]projectRow, len(l.projects))
	for i, p := range l.projects {
		rows[i] = projectRow{ID: p.ID, Name: p.Name, Notes: p.Notes, LastChange: p.LastChange}
		if p.Err != nil {
			rows[i].Error = p.Err.Error()
		}
	}
	return rows
}

func (l projectList) print(stdout, stderr output) {
	if len(l.projects) == 0 {
		stderr.line("there are no projects in %s", l.place())
		stderr.hint("`ohmem sync` in a project publishes its notes; if you expected some, check the user name")
	}
	var rows [][]string
	for _, p := range l.projects {
		notes, changed := count(p.Notes, "note"), ""
		if p.Err != nil {
			notes = "unreadable"
		} else if !p.LastChange.IsZero() {
			changed = p.LastChange.Local().Format(stamp)
		}
		rows = append(rows, []string{p.ID, p.Name, notes, changed})
	}
	stdout.table("", []style{yellow, bold, plain, faint}, rows)
	for _, p := range l.projects {
		stderr.warning(unreadableProject(p))
	}
}

// unreadableProject returns nil for a project that can be read.
func unreadableProject(p sync.StoredProject) error {
	if p.Err == nil {
		return nil
	}
	err := fmt.Errorf("project %s cannot be read: %w", p.ID, p.Err)
	if hint.Of(err) == "" {
		return hint.With(err, "run `ohmem doctor --deep` on a machine that syncs it")
	}
	return err
}
