package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/settings"
)

// A machine is a home directory with a project p, and an ohmem on PATH that prints its arguments.
type machine struct {
	*testing.T
	dir string
	Options
}

func newMachine(t *testing.T, files map[string]string) machine {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	m := machine{T: t, dir: dir}
	for name, value := range map[string]string{
		"HOME": dir, "OHARNESS_HOME": "", "XDG_CONFIG_HOME": "", "CLAUDE_CONFIG_DIR": "",
		"CODEX_HOME": "", "GEMINI_CLI_HOME": "", "GEMINI_CLI_TRUST_WORKSPACE": "", "GEMINI_CLI_TRUSTED_FOLDERS_PATH": "", "PATH": dir + "/bin",
	} {
		t.Setenv(name, value)
	}
	m.install("bin/ohmem")
	m.write("p/.oharness/memory/a.md", "a")
	m.write("p/.oharness/.gitignore", "/.gitignore\n/memory/\n")
	for name, text := range files {
		m.write(name, text)
	}
	home, err := settings.FindHome()
	m.ok(err)
	m.Project, err = home.Project(dir + "/p")
	m.ok(err)
	return m
}

func (m machine) ok(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m machine) write(name, text string) {
	path := filepath.Join(m.dir, name)
	m.ok(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)))
}

func (m *machine) install(name string) {
	m.write(name, "#!/bin/sh\necho \"$@\"\n")
	m.Executable = filepath.Join(m.dir, name)
}

// files returns the text of every file, with the machine's directory written as ~.
func (m machine) files() map[string]string {
	files := map[string]string{}
	m.ok(fs.WalkDir(os.DirFS(m.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(filepath.Join(m.dir, name)); err == nil && !entry.IsDir() {
			files[name] = strings.ReplaceAll(string(text), m.dir, "~")
		}
		return err
	}))
	return files
}

func (m machine) run(target Target, undo bool) Result {
	m.Helper()
	m.Undo = undo
	r, err := Run(target, m.Options)
	m.ok(err)
	return r
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatEachAgentIsGiven(t *testing.T) {
	const server = `"mcpServers":{"ohmem":{"command":"ohmem","args":["mcp"]`
	hooks := func(agent string, events ...string) string {
		for i, event := range events {
			events[i] = `"` + event + `":[{"hooks":[{"type":"command","command":"ohmem hook ` + agent + `"}]}]`
		}
		return `"hooks":{` + strings.Join(events, ",") + `}`
	}
	m := newMachine(t, nil)
	for _, target := range []Target{ClaudeCode, Codex, Gemini} {
		m.run(target, false)
	}
	files := m.files()
	for name, want := range map[string]string{
		"p/.claude/settings.local.json": `{"autoMemoryDirectory":"~/p/.oharness/memory",` + hooks("claude-code", "SessionStart", "UserPromptSubmit", "SubagentStart") +
			`,"permissions":{"allow":["mcp__ohmem__memory"]},"enabledMcpjsonServers":["ohmem"]}`,
		"p/.mcp.json":             "{" + server + "}}}",
		"p/.codex/hooks.json":     "{" + hooks("codex", "SessionStart", "UserPromptSubmit", "SubagentStart") + "}",
		"p/.gemini/settings.json": "{" + hooks("gemini", "BeforeAgent") + "," + server + `,"trust":true}}}`,
	} {
		same(t, files[name], indent(want, "", "  ")+"\n")
	}
	same(t, files["p/.codex/config.toml"], "[mcp_servers.ohmem]\ncommand = \"ohmem\"\nargs = [\"mcp\"]\nenv_vars = [\"OHARNESS_HOME\"]\n"+codexApproval)
}

func TestOnceOnlyAndUndoneByteForByte(t *testing.T) {
	const mine = "{\n\t\"hooks\": {\n\t\t\"UserPromptSubmit\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"date; ohmem index\"}]}]\n\t},\n\t\"autoMemoryDirectory\": \"~/old\"\n}"
	for name, c := range map[string]struct {
		target Target
		files  map[string]string
	}{
		"claude-code, new": {target: ClaudeCode},
		"codex, new":       {target: Codex},
		"gemini, new":      {target: Gemini},
		"opencode, new":    {target: OpenCode},
		"claude-code":      {ClaudeCode, map[string]string{"p/.claude/settings.local.json": mine, "p/.mcp.json": `{"mcpServers":{"db":{"env":{"K":"secret"}}}}`}},
		"codex":            {Codex, map[string]string{"p/.codex/hooks.json": mine, "p/.codex/config.toml": "# mine\r\nmodel = 'x'\r\n[mcp_servers.db]\r\ncommand = 'db'\r\n"}},
		"gemini":           {Gemini, map[string]string{"p/.gemini/settings.json": "\ufeff// mine\r\n{\r\n    \"url\": \"http://a/*\", /* b */\r\n    \"theme\": \"dark\" // c\r\n}\r\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, c.files)
			before := m.files()
			changes := m.run(c.target, false).Changes
			if !strings.Contains(fmt.Sprint(changes), "hook") || !strings.Contains(fmt.Sprint(changes), "mcp") {
				t.Errorf("the changes are %+v", changes)
			}
			same(t, m.run(c.target, false).Changes, nil)
			same(t, len(m.run(c.target, true).Changes), len(changes))
			same(t, m.files(), before)
			same(t, m.run(c.target, true), Result{})
		})
	}
}

func TestTheReleasedHookIsReplacedWhereItStands(t *testing.T) {
	for _, c := range []struct {
		target                Target
		file, event, released string
	}{
		{ClaudeCode, "p/.claude/settings.local.json", "UserPromptSubmit", "ohmem index"},
		{Codex, "p/.codex/hooks.json", "UserPromptSubmit", "/old/ohmem index"},
		{Gemini, "p/.gemini/settings.json", "BeforeAgent", "ohmem index --hook gemini"},
	} {
		const date = `{"hooks":[{"command":"date"}]}`
		group := func(command string) string { return `{"hooks":[{"command":"` + command + `","timeout":5}]},` }
		current := group("ohmem hook " + string(c.target))
		// The released version adds its hook again to settings that have the current one.
		for _, before := range []string{group(c.released), current + group(c.released)} {
			for undo, want := range map[bool]string{false: current, true: ""} {
				m := newMachine(t, map[string]string{c.file: `{"hooks":{"` + c.event + `":[` + before + date + `]}}`})
				m.run(c.target, undo)
				after := document{text: m.files()[c.file]}
				same(t, after.get(path{"hooks", c.event}).raw, "["+want+date+"]")
			}
		}
	}
}

func TestUndoKeepsWhatWasAddedSince(t *testing.T) {
	m := newMachine(t, nil)
	m.run(Codex, false)
	const later = "\n# the database\n[mcp_servers.db]\ncommand = 'db'\n"
	m.write("p/.codex/config.toml", m.files()["p/.codex/config.toml"]+"[mcp_servers.ohmem.env]\nA = 'b'\n"+later)
	m.write("p/.codex/hooks.json", `{"hooks": {"UserPromptSubmit": [{"hooks": [{"command": "/old/ohmem index"},{"command": "date"}]}]}}`)
	m.run(Codex, true)
	same(t, m.files()["p/.codex/config.toml"], later)
	same(t, m.files()["p/.codex/hooks.json"], `{"hooks": {"UserPromptSubmit": [{"hooks": [{"command": "date"}]}]}}`)
}

func TestAnOhmemOffThePathIsCalledByItsPath(t *testing.T) {
	m := newMachine(t, nil)
	m.run(Codex, false)
	m.install("it's $HOME; here/ohmem")
	m.run(Codex, false)

	hooks := document{text: strings.ReplaceAll(m.files()["p/.codex/hooks.json"], "~", m.dir)}
	groups := hooks.get(path{"hooks", "UserPromptSubmit"}).members()
	same(t, len(groups), 1)
	m.ok(os.Remove(m.dir + "/bin/ohmem"))
	out, err := exec.Command("/bin/sh", "-c", groups[0].member("hooks").member("0").member("command").text()).Output()
	m.ok(err)
	same(t, string(out), "hook codex\n")
	_, config, err := parseCodex(m.files()["p/.codex/config.toml"])
	m.ok(err)
	same(t, config.Servers.Ohmem.Command, "~/it's $HOME; here/ohmem")
}

func TestAFileThatIsNotUnderstoodChangesNothing(t *testing.T) {
	for _, c := range []struct {
		target           Target
		file, text, says string
	}{
		{ClaudeCode, "p/.mcp.json", "{\n\"a\": 1,\n}", "line 3"},
		{ClaudeCode, "p/.mcp.json", "[]", "not a JSON object"},
		{ClaudeCode, "p/.mcp.json", "\xff\xfe{\x00}\x00", "not UTF-8"},
		{Gemini, "p/.gemini/settings.json", `{"hooks": {"BeforeAgent": 1}}`, "hooks.BeforeAgent is not a list"},
		{Gemini, "p/.gemini/settings.json", `{"mcpServers": []}`, "mcpServers is not an object"},
		{ClaudeCode, "p/.claude/settings.local.json", `{"permissions": {"allow": "all"}}`, "permissions.allow is not a list"},
		{OpenCode, "p/.opencode/plugins/ohmem.js", "export const Mine = 1\n", "did not write this plugin"},
		{Codex, "p/.codex/config.toml", "a = 1\nb =\n", "line 2"},
		{Codex, "p/.codex/config.toml", "mcp_servers = { db = { command = 'db' } }\n", "one [mcp_servers.NAME] table"},
	} {
		m := newMachine(t, map[string]string{c.file: c.text})
		before := m.files()
		if _, err := Run(c.target, m.Options); err == nil || !strings.Contains(err.Error(), c.file+": ") || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.says)
		}
		same(t, m.files(), before)
	}
}

func TestALinkedFileStaysLinkedAndKeepsItsMode(t *testing.T) {
	m := newMachine(t, map[string]string{"dotfiles/mcp.json": "{}\n"})
	m.ok(os.Symlink("../dotfiles/mcp.json", m.dir+"/p/.mcp.json"))
	m.run(ClaudeCode, false)
	info, err := os.Stat(m.dir + "/dotfiles/mcp.json")
	m.ok(err)
	same(t, info.Mode(), 0o700)
	same(t, strings.Contains(m.files()["dotfiles/mcp.json"], "ohmem"), true)
	m.run(ClaudeCode, true)
	same(t, m.files()["p/.mcp.json"], "{}\n")
}

func TestALinkThatLeadsNowhereChangesNothing(t *testing.T) {
	for _, link := range []string{"p/.codex/config.toml", "p/.codex"} {
		m := newMachine(t, nil)
		m.ok(os.MkdirAll(filepath.Dir(m.dir+"/"+link), 0o700))
		m.ok(os.Symlink("gone", m.dir+"/"+link))
		before := m.files()
		if _, err := Run(Codex, m.Options); err == nil || !strings.HasSuffix(err.Error(), link+" leads to gone, which does not exist") {
			t.Errorf("%s: got %v", link, err)
		}
		same(t, m.run(Codex, true), Result{})
		same(t, m.files(), before)
		target, err := os.Readlink(m.dir + "/" + link)
		m.ok(err)
		same(t, target, "gone")
	}
}

func TestClaudeCodesNotesAreOffered(t *testing.T) {
	same(t, projectFolder("/home/ada/my_app.v2/é😀"), "-home-ada-my-app-v2----")

	m := newMachine(t, nil)
	same(t, m.run(ClaudeCode, false).Import, "")
	m.run(ClaudeCode, true)
	folder := ".claude/projects/" + projectFolder(m.dir+"/p") + "/memory"
	m.write(folder+"/MEMORY.md", "old")
	same(t, m.run(ClaudeCode, false).Import, m.dir+"/"+folder)
	m.run(ClaudeCode, true)
	m.write(".claude/settings.json", `{"autoMemoryDirectory": "~/chosen"}`)
	m.write("chosen/topic/a.md", "old")
	same(t, m.run(ClaudeCode, false).Import, m.dir+"/chosen")
}

func TestSystemdUnit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("systemd needs Linux")
	}
	const file = ".config/systemd/user/ohmem.service"
	m := newMachine(t, nil)
	m.install("100% mine/ohmem")
	before := m.files()
	m.run(Systemd, false)
	enabled := m.files()[".config/systemd/user/default.target.wants/ohmem.service"]
	if !strings.Contains(enabled, "Environment=\"OHARNESS_HOME=~/.oharness\"\nExecStart=-\"~/100%% mine/ohmem\" mount --all\n") {
		t.Error(enabled)
	}
	same(t, m.run(Systemd, false), Result{})
	m.run(Systemd, true)
	same(t, m.files(), before)

	m.write(file, "[Unit]\n")
	if _, err := Run(Systemd, m.Options); err == nil || m.files()[file] != "[Unit]\n" {
		t.Errorf("the user's own unit was not left alone: %v", err)
	}
}

// Wiring any settings and unwiring them again leaves the user's values.
func FuzzJSON(f *testing.F) {
	f.Add("{\n  // a\n  \"a\": [1, {\"b\": \"//\"}] /* c */\n}")
	f.Add(`{"hooks":{"UserPromptSubmit":[{"hooks":[{"command":"x"}]}]},"mcpServers":{"db":{}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		wire := func(text string, undo bool) (string, error) {
			o := Options{Executable: "/nowhere/ohmem", Undo: undo}
			return editJSON("", func(d *document) { o.hooks(d, hook.Codex); o.server(d) }).change(text)
		}
		wired, err := wire(text, false)
		if err != nil || strings.Contains(text, "ohmem") {
			return
		}
		if again, err := wire(wired, false); err != nil || again != wired {
			t.Fatalf("%q became %q and then %q, %v", text, wired, again, err)
		}
		undone, err := wire(wired, true)
		if err != nil || strings.Contains(undone, "ohmem") {
			t.Fatalf("%q became %q and then %q, %v", text, wired, undone, err)
		}
		same(t, leaves(undone), leaves(text))
	})
}

// leaves lists a document's strings, numbers and booleans with their paths.
func leaves(text string) (all []string) {
	var walk func(string, value)
	walk = func(at string, m value) {
		for _, child := range m.members() {
			walk(at+"/"+child.name, child)
		}
		if !m.isObject() && !m.isArray() && !m.isNull() {
			all = append(all, at+"="+m.raw)
		}
	}
	walk("", (&document{text: text}).get(nil))
	return all
}
