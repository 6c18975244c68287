package setup

import (
	"slices"

	"ohmem/cmd/internal/lazy"
	"ohmem/cmd/internal/settings"
)

// Claude Code uses its memory directory unasked only if no link leads to it. Unmounted, the second path is
// a link, and then a rule must allow each of its ends.

var (
	// memoryRule matches what linkRules gives, for any vault in any place.
	memoryRule = lazy.Regexp(`^Edit\((/.*)?/(memory-paths/[^/]+|\.oharness/memory)/\*\*\)$`)
	// specialInRule matches what a rule would take for part of a pattern, or for its own end.
	specialInRule = lazy.Regexp(`[\\*?\[\]()]`)
)

// linkRules names the memory directory twice. The first form survives a move, and the second holds where
// Claude Code is started in another folder than the project's top.
func linkRules(second settings.SecondPath, p *settings.Project) []string {
	absolute := func(dir string) string { return "Edit(/" + specialInRule().ReplaceAllString(dir, `\$0`) + "/**)" }
	return []string{absolute(second.Dir()), "Edit(/.oharness/memory/**)", absolute(p.Memory)}
}

// allowOnly adds some rules, and removes any other of their kind.
func allowOnly(d *document, rules []string) {
	for _, rule := range rules {
		if !d.get(claudeAllowed).has(rule) {
			d.push(claudeAllowed, quote(rule))
		}
	}
	for _, v := range slices.Backward(d.get(claudeAllowed).members()) { // a removal renumbers those after it
		if memoryRule().MatchString(v.text()) && !slices.Contains(rules, v.text()) {
			d.remove(claudeAllowed.and(v.name))
		}
	}
}
