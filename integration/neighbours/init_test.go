//go:build linux

package neighbours

import (
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestInitOnATerminalShowsTheDestinationFirstAndTakesEachAnswer(t *testing.T) {
	t.Parallel()
	rig.NeedFUSE(t)
	store, m := rig.Folder(t), rig.NewProject(t).Machine("a")
	m.Login(store)
	m.Env = []string{"XDG_RUNTIME_DIR=" + m.Root + "/run"}
	m.Sh(`mkdir -p ~/run/systemd ~/.gemini/tmp/shop/memory; echo green >~/.gemini/tmp/shop/memory/tea.md
		printf '{"projects": {"%s": "shop"}}' "$(pwd -P)" >~/.gemini/projects.json`)

	said := m.Answering("y\nn\ny", 0, "init", "--agent", "gemini")
	before, _, _ := strings.Cut(said, "[y/N]")
	wantSaid(t, before, "the notes sync to "+store.URL+" as "+rig.User+", in project ", "Gemini CLI has 1 note")
	if strings.Contains(before, "mounted") {
		t.Errorf("it began to sync before it asked:\n%s", said)
	}
	m.Want(rig.Notes{"tea.md": "green\n"})
	wantSaid(t, m.Must("config", "sync.merge"), "manual")
	m.Sh("test -e ~/.config/systemd/user/ohmem.service")

	m.Sh("echo black >~/.gemini/tmp/shop/memory/tea.md") // of the same size
	wantSaid(t, m.Exits(0, "init", "--agent", "gemini").Stderr, "Gemini CLI has 1 note")

	wantSaid(t, m.Answering("y\nn", 0, "--global", "init"), "the notes sync to "+store.URL, "in project global")
}

func TestWithoutFUSEInitStartsAWatcherThatBehavesLikeAMount(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.sh(`chmod 600 $H/fuse; owner ohmem login file://$HOME/store --user ada
		watcher() { sed -n 's/.*msg=started.* pid=//p' $OHARNESS_HOME/memory-sync/*/log 2>/dev/null | tail -1; }`)
	holds := func(condition string) {
		t.Helper()
		rig.Until(t, condition, func() bool { return strings.Contains(h.sh(condition+" && echo yes || true"), "yes") })
	}
	const (
		ohmemInit = "owner ohmem init --agent opencode"
		ended     = `! grep -qs ohmem /proc/$(watcher)/cmdline`
	)
	h.says(0, ohmemInit, "watching /", "this user may not use FUSE")
	h.says(0, ohmemInit, "already watching", "nothing was changed")
	h.says(0, "owner ohmem mount --all", "is already watched")
	h.sh(`owner sh -c 'echo by itself >$M/a.md'`)
	holds(`grep -rq "by itself" $HOME/store`)

	h.sh(`first=$(watcher); rm -r $OHARNESS_HOME/memory-sync`)
	holds(`[ "$(watcher)" = $first ]`) // it has restarted in place

	h.sh(`kill -KILL $(watcher)`)
	holds(ended)
	h.says(0, "owner ohmem status", syncHasStopped, "run `ohmem mount --all`")
	h.says(0, "owner ohmem mount --all", "watching /")

	h.sh(`cd; mv shop store-front; cd store-front; M=$PWD/.oharness/memory`)
	h.says(0, ohmemInit, "\nwatching "+strings.TrimSpace(h.sh("echo $M")))

	h.says(0, `owner sh -c 'echo last words >$M/a.md'; owner ohmem unmount && grep -rq "last words" $HOME/store`)
	holds(ended)
	h.says(0, "owner ohmem mount --all", "no vault was left mounted")

	h.says(0, ohmemInit+" && kill $(watcher)")
	holds(ended)
	h.says(0, "chmod 666 $H/fuse; owner ohmem mount --all && owner ohmem unmount", "\nunmounted /")
}

func TestUnmountWithNoPushEndsAWatcherWithoutSending(t *testing.T) {
	t.Parallel()
	proxy, m := rig.NewProxy(t, rig.FakeS3(t)), rig.NewProject(t).Machine("a")
	m.Login(proxy.Store)
	m.Write("plan.md", "not yet\n")
	arrived, release := proxy.Hold(rig.Request.IsUpload) // a last push would wait here, and then say that it failed
	defer release()
	watcher := m.Command("ohmem", "sync", "--watch")
	rig.Check(t, watcher.Start())
	rig.Until(t, "the watcher tries to push", arrived)

	r := m.Exits(0, "unmount", "--no-push")
	rig.Check(t, watcher.Wait())
	if !strings.Contains(r.Stdout, "1 note pending") || strings.Contains(r.String(), "last push") {
		t.Errorf("unmount gave %v", r)
	}
}
