package settings

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ohmem/sync"
)

const identityPath = "p/.oharness/identity.local"

func TestSettingsReachSync(t *testing.T) {
	w := newWorld(t)
	w.login("", "ada")
	w.sh("mkdir p")
	v := w.vault("p")
	for key, value := range map[Key]string{ProjectID: "1e3", Pattern: `^s3://a: #b`, Role: "Read_Only", AutoPush: "NO", "Sync.Merge": "AUTO", SignedPull: "on"} {
		w.ok(v.Set(key, value))
	}
	s := w.settings(v)
	if s.Project != "1e3" || s.Pattern.String() != `^s3://a: #b` || !s.Remote.ReadOnly || !s.ManualPush || !s.AutoMerge || s.Remote.TrustedKeys != w.path("home/trusted_keys") {
		t.Errorf("got %+v", s)
	}
	list, err := v.List()
	w.ok(err)
	for _, setting := range list {
		w.ok(v.Set(setting.Key, ""))
	}
	equal(t, "the file", w.read(identityPath), "version: 1\nvault_id: "+string(v.ID)+"\n")
	role, err := v.Get(Role)
	w.ok(err)
	equal(t, "the role", role, Setting{Role, "read-write", false, role.Help})
}

func TestWrongKeysAndValues(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir p")
	v := w.vault("p")
	for key, nearest := range map[Key]string{"sync.rol": "sync.role", "merge": "sync.merge", "autopush": "sync.auto_push", "projectid": "project_id", "pattern": "expected_remote_pattern", "acount": "account"} {
		w.explains(v.Set(key, "x"), ErrUsage, "did you mean "+nearest+"?")
	}
	for key, values := range map[Key][]string{ProjectID: {"..", "a/b", "a..b", "x.lock", "-x", "é", " ", strings.Repeat("x", 129)}, Pattern: {"("}, Role: {"admin"}, AutoPush: {"maybe"}, "pin.user": {"bob"}} {
		for _, value := range values {
			if err := v.Set(key, value); !errors.Is(err, ErrUsage) {
				t.Errorf("%s %q: %v", key, value, err)
			}
		}
	}
}

func TestAnIdentityFileAsPeopleSaveIt(t *testing.T) {
	const plain = "vault_id: abc\nsync:\n  role: read-only\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(plain, "\n", "\r\n"), "BOM": "\ufeff" + plain, "UTF-16": utf16, "upper case": strings.ToUpper(plain),
		"flat": "sync.role: 'read-only '", "flow": "{sync: {role: readonly}}", "markers": "---\n" + plain + "---\n",
		"empty values": plain + "account:\nproject_id: ''\n", "appended": plain + "sync:\n  merge: auto\n",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.login("", "ada")
			w.write(identityPath, text)
			v := w.vault("p")
			w.ok(v.Set(AutoPush, "false"))
			w.ok(v.Set(AccountName, "default"))
			if s := w.settings(v); !s.Remote.ReadOnly || !s.ManualPush || s.Blocked != nil {
				t.Errorf("got %+v", s)
			}
		})
	}
}

func TestAWrongFileStopsSyncAndNamesItsLine(t *testing.T) {
	for _, c := range []struct{ file, text, says string }{
		{identityPath, "vault_id: abc\nexpected_remote_patern: x", "line 2: unknown key"},
		{identityPath, "vault_id: abc\nsync:\n  role: reader", "line 3: sync.role cannot be"},
		{identityPath, "vault_id: abc\nsync: off", "did you mean sync.enabled"},
		{identityPath, "vault_id: abc\nsync:\n\trole: x", "line 3"},
		{identityPath, "vault_id: abc\nsync.role: a\nsync: {role: b}", "line 3: \"sync.role\" is set twice"},
		{identityPath, "vault_id: abc\nexpected_remote_pattern: [a]", "line 2"},
		{identityPath, "vault_id: abc\nexpected_remote_pattern: !work", "line 2"},
		{identityPath, "vault_id: abc\n---\nsync.enabled: false", "---"},
		{identityPath, "vault_id: ../../x", "line 1"},
		{identityPath, "version: 2\nvault_id: [abc]", "upgrade ohmem"},
		{identityPath, strings.Repeat("#", maxFileSize+1), "at most 256 KiB"},
		{"home/accounts.yaml", "accounts:\n  a:\n    usr: ada", "did you mean user"},
		{"home/accounts.yaml", "version: 2", "newer"},
		{"home/machine.yaml", "sync:\n  enabled: flase", "line 2"},
		{"home/plugins.json", "[\n{\"id\": \"memory\",\n\"enabled\": false,}]", "line 3"},
		{"home/plugins.json", "\n{\"plugins\": [\n{\"id\": \"memory\", \"enabled\": \"maybe\"}]}", "line 3"},
		{"home/plugins.json", `{"id": "memory", "disabled": true}`, "did you mean enabled"},
		{"home/plugins.json", `{"id": "memory", "enabeld": "no"}`, `unknown key "enabeld"`},
		{"home/plugins.json", "[{\"id\": \"db\"},\n{\"name\": \"memory\", \"enabled\": false}]", "line 2: expected an entry"},
		{"home/plugins.json", `{"enabled": false}`, "expected an entry such as"},
		{"home/plugins.json", "", "empty"},
		{"home/machine.yaml", "\n", "empty"},
		{"home/plugins.json", `{"memory": false}`, "line 1: expected an entry"},
	} {
		t.Run(c.says, func(t *testing.T) {
			w := newWorld(t)
			w.write(identityPath, "vault_id: abc")
			v := w.vault("p")
			w.settings(v)
			w.write(c.file, c.text)
			_, err := v.Settings()
			w.explains(err, nil, w.path(c.file), c.says)
		})
	}
}

func TestConfigDoesNotGuessPastWrongSignIns(t *testing.T) {
	w := newWorld(t)
	w.write(identityPath, "vault_id: abc")
	w.write("home/accounts.yaml", "accounts:\n\twork:")
	_, err := w.vault("p").Get(Role)
	w.explains(err, nil, "accounts.yaml: line 2")
}

func TestConfigFixesAWrongValue(t *testing.T) {
	w := newWorld(t)
	w.write(identityPath, "sync.merge: sometimes")
	v := w.vault("p")
	w.ok(v.Set(Merge, "auto"))
	equal(t, "auto-merge", w.settings(v).AutoMerge, true)
}

func TestCommentsAndLineEndingsSurviveConfig(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	w := newWorld(t)
	w.write(identityPath, crlf("# mine\nversion: 1\nvault_id: abc\nsync:\n  # why\n  merge: manual # for now\n  role: read-only # laptop\n"))
	v := w.vault("p")
	w.ok(v.Set(Merge, "auto"))
	w.ok(v.Set(Role, ""))
	equal(t, "the file", w.read(identityPath), crlf("# mine\nversion: 1\nvault_id: abc\nsync:\n  # why\n  merge: auto # for now\n\n# laptop\n"))

	w.write("home/accounts.yaml", "# nothing yet\n")
	w.login("", "ada")
	equal(t, "keeping a lone comment", strings.HasPrefix(w.read("home/accounts.yaml"), "# nothing yet\n"), true)
}

func TestThePluginSwitch(t *testing.T) {
	w := newWorld(t)
	w.login("", "ada")
	w.sh("mkdir p")
	v := w.vault("p")
	for text, off := range map[string]bool{
		`[{"id": "other", "enabled": 3}, {"id": "memory", "enabled": false}]`:     true,
		`{ "id": "memory", "enabled": false }`:                                    true,
		"\ufeff{\"Plugins\": [{\"ID\": \"Memory\", \"Enabled\": \"False\"}]}\r\n": true,
		`[{"id": "history", "enabled": false}, {"id": "memory"}]`:                 false,
		`{"plugins": []}`: false,
		"{}":              false,
	} {
		w.write("home/plugins.json", text)
		if blocked := w.settings(v).Blocked; off {
			w.explains(blocked, sync.ErrOff, "plugins.json", "memory plugin")
		} else {
			w.ok(blocked)
		}
	}
}

func TestOtherProgramsKeysInPluginsJSONAreLeftAlone(t *testing.T) {
	for text, enabled := range map[string]bool{
		`{"id":"memory","variables":{}}`:                                                    true,
		`{"id": "memory", "capabilities": [], "editable": false, "stable": true}`:           true,
		`{"id": "memory", "enabledTools": false, "enables": ["search"], "disabled": false}`: true,
		`{"version": 2, "theme": "dark"}`:                                                   true,
		`["linter", {"name": "db", "enabled": false}, {"id": 7}]`:                           true,
		`{"id": "memory", "variables": {}, "plugins": [], "enabled": false}`:                false,
		`{"id": "my-harness", "plugins": ["linter", {"id": "memory", "enabled": false}]}`:   false,
	} {
		if p, err := parsePlugins([]byte(text)); err != nil || p.Enabled("memory") != enabled {
			t.Errorf("%s: enabled is %t, with the error %v", text, p.Enabled("memory"), err)
		}
	}
}

// Whatever is accepted can be changed, and the change leaves the rest as it was.
func FuzzIdentity(f *testing.F) {
	f.Add("# a\nversion: 1\nvault_id: abc\nsync:\n  role: read-only # b\npin:\n  user: ada\n", "^s3://")
	f.Add("{sync: {merge: auto}, account: work}\r\n", "a: #b")
	f.Fuzz(func(t *testing.T, text, value string) {
		before, err := parseIdentity([]byte(text))
		r, _ := ruleFor(string(Pattern))
		value, bad := r.parse(value)
		if err != nil || before.fault != nil || bad != nil || value == "" {
			return
		}
		after, err := before.with(func(d *document) { d.set(string(Pattern), value) })
		if err != nil {
			return // refused, so nothing is written
		}
		before.values[Pattern] = value
		if !maps.Equal(after.values, before.values) || after.id != before.id || after.pin != before.pin {
			t.Errorf("%q became %q", text, after.text)
		}
	})
}

func FuzzHomeFiles(f *testing.F) {
	f.Add([]byte("version: 1\naccounts:\n  a:\n    url: file:///s\n    user: ada\n    read_only: yes\n"))
	f.Add([]byte("machine_id: a\nsync:\n  enabled: false\n"))
	f.Add([]byte("path: /p\norigin:\n  kind: git\n"))
	f.Add([]byte(`{"plugins": [{"id": "memory", "enabled": false}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = parseMachine(text)
		_, _ = parseRecord(text)
		if _, err := parsePlugins(text); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("no line in %q", err)
		}
		accounts, _ := (&Home{Dir: "/h"}).parseAccounts(text)
		for _, a := range accounts {
			if a.Name == "" || a.Remote.URL == "" || a.Remote.User == "" {
				t.Errorf("accepted %+v", a)
			}
		}
	})
}
