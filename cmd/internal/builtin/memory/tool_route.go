package memory

import (
	"encoding/json"
	"slices"
	"strings"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
)

// A Route is what a client must know of a call of the tool to send it to the right vault.
type Route struct {
	Vault      settings.LinkName // empty if the call names none
	Call       plugin.Call       // without that argument
	OnlyReads  bool
	OpenSearch string // the query, if it is a first search in no particular folder
}

// RouteOf leaves arguments that are wrong for the vault to refuse.
func RouteOf(c plugin.Call) Route {
	route := Route{Call: c}
	var arguments map[string]json.RawMessage
	var vault string
	if json.Unmarshal(c.Arguments, &arguments) == nil && json.Unmarshal(arguments["vault"], &vault) == nil {
		delete(arguments, "vault")
		route.Vault = settings.LinkName(strings.ToLower(strings.TrimSpace(vault)))
		route.Call.Arguments, _ = json.Marshal(arguments) // it has just been read as JSON
	}
	r, err := parse(route.Call) // as the vault will, so that the two cannot disagree about the action
	route.OnlyReads = slices.Contains([]string{"list", "search", "read", "history"}, r.Action)
	if err == nil && r.Action == "search" && r.Path == "" && r.Offset == 0 {
		route.OpenSearch = r.Query
	}
	return route
}
