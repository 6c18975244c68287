//go:build linux

package bench

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

func BenchmarkNothingToDo(b *testing.B) {
	rig.Need(b, "rclone")
	notes, store := corpus(b, sized(5000)), rig.StartMinIO(b).Store
	proxy := rig.NewProxy(b, store)
	m, peer := rig.NewProject(b).Machine("first"), plain(b)
	m.Login(proxy.Store)
	fill(b, m.Path(""), notes)
	fill(b, peer.Path(""), notes)
	run(b, m.Command("ohmem", "sync"))
	run(b, gitPush(peer, rig.Git(b)))
	run(b, rcloneCopy(peer, peer.Path(""), remote(store, "bisync")))
	bisync := func(flags ...string) *exec.Cmd {
		return peer.Command("rclone", append([]string{"bisync", peer.Path(""), remote(proxy.Store, "bisync")}, flags...)...)
	}
	run(b, bisync("--resync"))

	lister := buildFloor(b, "lister")
	work := fmt.Sprintf("sync with nothing to do, %s notes, unmounted", count(len(notes)))
	for _, l := range links {
		proxy.SetHook(rig.Delay(l.delay))
		var ours, rclone, git, least meter
		for range 31 {
			ours.run(b, proxy, m.Command("ohmem", "sync"))
			git.run(b, proxy, peer.Command("sh", "-ec", `git add "$M"; git diff --cached --quiet; git pull -q; git push -q`))
			least.run(b, proxy, m.Command(lister, m.Path(""), signedURL(b, proxy.Store, "bisync/"+notes.Names()[0])))
		}
		for range sized(l.runs) {
			rclone.run(b, proxy, bisync())
		}
		report(b, row{work: work + l.suffix, ours: ours.times.median(), peer: "`rclone bisync`", theirs: rclone.times.median()})
		if l.delay == 0 { // git's remote is a folder, which cannot be moved away
			report(b,
				row{work: work, ours: ours.times.median(), peer: "`git add`, `pull` and `push`", theirs: git.times.median(), ratio: 1},
				row{work: work, ours: ours.times.median(), peer: floor, theirs: least.times.median()},
				row{work: work + ": requests", ours: ours.requests.worst(), peer: "`rclone bisync`", theirs: rclone.requests.median(), limit: requests(1)})
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	m, notes := rig.NewProject(b).Machine("first"), rig.RealNotes(b)
	fill(b, m.Path(""), notes)
	var theirs sample
	index := func(how string) {
		var ours sample
		for range 31 {
			ours.add(run(b, m.Command("ohmem", "index")))
		}
		report(b, row{
			work: fmt.Sprintf("`ohmem index`, %s notes, %s", count(len(notes)), how), ours: ours.median(),
			peer: "`grep` for each first heading", theirs: theirs.median(), limit: elapsed(50 * time.Millisecond),
		})
	}
	for range 31 {
		theirs.add(run(b, m.Command("grep", "-r", "-m1", "^#", m.Path(""))))
	}
	m.Mount()
	index("mounted")
	m.Unmount()
	index("unmounted")
}

func BenchmarkShortStatus(b *testing.B) {
	notes, m, peer := corpus(b, sized(5000)), rig.NewProject(b).Machine("first"), plain(b)
	fill(b, m.Path(""), notes)
	fill(b, peer.Path(""), notes)
	m.Write("merge.md", "<<<<<<< HEAD\none\n=======\nuno\n>>>>>>> main\n")
	run(b, peer.Command("sh", "-ec", `git add "$M"; git commit -qm notes`))
	short := func(how string) {
		run(b, m.Command("ohmem", "status"))
		if line := m.Must("status", "--short"); line == "" {
			b.Fatal("the prompt does not show the held note")
		}
		var ours, theirs sample
		for range 31 {
			ours.add(run(b, m.Command("ohmem", "status", "--short")))
			theirs.add(run(b, peer.Command("git", "status", "--short")))
		}
		report(b, row{
			work: fmt.Sprintf("`ohmem status --short`, %s notes, %s", count(len(notes)), how), ours: ours.median(),
			peer: "`git status --short`", theirs: theirs.median(), limit: elapsed(30 * time.Millisecond),
		})
	}
	m.Mount()
	short("mounted")
	m.Unmount()
	short("unmounted")
}
