package linked

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/index"
	"ohmem/cmd/internal/builtin/memory"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/search"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

const (
	hitsPerLink   = 3
	warningLength = 500 // characters
)

// Tools lists the tools of the project's own vault.
func (v Vaults) Tools(ctx context.Context) ([]plugin.Tool, error) { return v.host(v.Own).Tools(ctx) }

// Call sends a call of the memory tool to the vault that it names. A search that names none covers all.
func (v Vaults) Call(ctx context.Context, tool string, call plugin.Call) (plugin.Result, error) {
	if tool != memory.ToolName {
		return v.host(v.Own).Call(ctx, tool, call)
	}
	route := memory.RouteOf(call)
	if route.Vault != "" && route.Vault != settings.OwnVault {
		return v.callLink(ctx, route)
	}
	result, err := v.host(v.Own).Call(ctx, tool, route.Call)
	if err == nil && !result.IsError && route.Vault == "" && route.OpenSearch != "" {
		result.Text += v.alsoFound(ctx, route.OpenSearch)
	}
	return result, err
}

// callLink waits as long as a call to the project's own vault would. Abandoning it could leave a change
// made and reported as failed.
func (v Vaults) callLink(ctx context.Context, route memory.Route) (plugin.Result, error) {
	l, err := v.named(route.Vault)
	if err != nil {
		return plugin.Result{}, err
	}
	if l.ReadOnly && !route.OnlyReads {
		return plugin.Result{}, hint.With(fmt.Errorf("the vault %s is linked read-only, so nothing was done", l.Name),
			"list, search, read and history work there; keep your own note in this project, or tell the user what should change")
	}
	c, err := follow(v.Own.Home, l)
	if err != nil {
		return plugin.Result{}, hint.With(fmt.Errorf("the linked vault %s cannot be used, so nothing was done: %w", l.Name, err), "tell the user: %s", hint.Of(err))
	}
	result, err := v.host(c).Call(ctx, memory.ToolName, route.Call)
	result.Text = fmt.Sprintf("vault: %s\n%s", l.Name, result.Text)
	return result, err
}

func (v Vaults) named(name settings.LinkName) (settings.Link, error) {
	links, err := v.Own.Project.Links()
	if i := slices.IndexFunc(links, func(l settings.Link) bool { return l.Name == name }); i >= 0 {
		return links[i], nil
	}
	if err != nil {
		return settings.Link{}, err
	}
	choices := []string{string(settings.OwnVault)}
	for _, l := range links {
		choices = append(choices, string(l.Name))
	}
	return settings.Link{}, hint.With(fmt.Errorf("this project has no linked vault called %s, so nothing was done", note.Line(string(name), 40)),
		"the vaults here are: %s; only the user can add one", strings.Join(choices, ", "))
}

func (v Vaults) alsoFound(ctx context.Context, query string) string {
	var text strings.Builder
	found, warnings := searchLinks(ctx, v.Own, search.Request{Query: query, Limit: hitsPerLink})
	for _, hits := range found {
		fmt.Fprintf(&text, "\nThe best matches in a linked vault; to read or search there, give `vault: %s`:\n", hits[0].Vault)
		for _, hit := range hits {
			text.WriteString("- " + index.HitLine(hit) + "\n")
		}
	}
	for _, warning := range warnings {
		text.WriteString("warning: " + note.Line(warning, warningLength) + "\n")
	}
	return text.String()
}
