package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ohmem/cmd/internal/linked"
	"ohmem/cmd/internal/search"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

func (c *cli) searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search QUERY [--limit N] [--json]",
		Short: "find the notes that best match a question or some words",
		Long: `List the notes that match any word of the query, best first, each with its best
line.

Case, accents and English word endings do not matter, and part of a word or an
identifier is enough. Put a phrase in double quotes to list the notes that have
it first. Notes from global and linked vaults come after the project's own. The
exit status is 0 even if nothing matches.`,
		Example: `ohmem search should I delete __pycache__ before pushing
ohmem search '"force push"' --limit 3
ohmem search -- --no-verify`,
		Args: func(_ *cobra.Command, args []string) error {
			if strings.TrimSpace(strings.Join(args, "")) == "" {
				return usagef("search needs a question, or some words to look for")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.SetFlagErrorFunc(searchFlagError)
	limit := cmd.Flags().Uint32P("limit", "n", 10, "list only the best `N`; 0 lists all")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		vault, err := c.vault()
		if err != nil {
			return err
		}
		hits, broken, err := linked.Search(cmd.Context(), vault.Client, search.Request{Query: strings.Join(args, " "), Limit: int(*limit)})
		if err != nil {
			return err
		}
		for _, warning := range broken {
			c.stderr.warning(errors.New(warning))
		}
		if *asJSON {
			return printJSON(c.stdout, hits)
		}
		if len(hits) == 0 {
			c.stderr.line("no note matches")
		}
		printHits(c.stdout, hits)
		return nil
	}
	return cmd
}

// searchFlagError allows for a query such as -> or git push --force.
func searchFlagError(_ *cobra.Command, err error) error {
	if errors.As(err, new(*pflag.NotExistError)) || errors.As(err, new(*pflag.InvalidSyntaxError)) {
		return hint.With(fmt.Errorf("%w: %w", settings.ErrUsage, err), "to search for words that start with a dash, put -- before the query: ohmem search -- git push --force")
	}
	return usageError(err.Error())
}

func printHits(o output, hits []search.Hit) {
	for _, h := range hits {
		label := ""
		if settings.LinkName(h.Vault) != settings.OwnVault {
			label = "[" + h.Vault + "] "
		}
		if h.Line == 0 {
			o.line("%s%s", label, o.paint(bold, h.Path))
		} else {
			o.line("%s%s%s %s", label, o.paint(bold, h.Path), o.paint(faint, fmt.Sprintf(":%d:", h.Line)), h.Text)
		}
	}
}
