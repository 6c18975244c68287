//go:build linux

package agents

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestOpenCodesPluginAllowsOnlyAServerThatRunsOhmem(t *testing.T) {
	t.Parallel()
	m := machineFor(t, openCode)
	m.Must("setup", openCode.target)
	m.Sh("cp .opencode/plugins/ohmem.js plugin.mjs")
	const configure = `
		const { Ohmem } = await import("./plugin.mjs")
		const config = { mcp: { ohmem: JSON.parse(process.argv[1]) } }
		await (await Ohmem({})).config(config)
		console.log(config.mcp.ohmem.command?.at(-1), config.permission?.ohmem_memory)`
	for server, want := range map[string]string{
		`null`: "mcp allow",
		`{"command": ["/old/ohmem", "mcp", "--user"]}`: "mcp allow",
		`{"command": ["wrapper", "mcp", "--user"]}`:    "--user undefined",
		`{"url": "http://example.invalid"}`:            "undefined undefined",
	} {
		out, err := m.Command("node", "--input-type=module", "-e", configure, server).Output()
		rig.Check(t, err)
		if got := strings.TrimSpace(string(out)); got != want {
			t.Errorf("with the server %s, its last argument and its permission are %q, want %q", server, got, want)
		}
	}
}
