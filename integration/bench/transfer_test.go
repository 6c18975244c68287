//go:build linux

package bench

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

func BenchmarkFirstSync(b *testing.B) {
	rig.Need(b, "rclone")
	notes := corpus(b, sized(5000))
	for _, l := range links {
		store := rig.StartMinIO(b).Store
		proxy := rig.NewProxy(b, store)
		if l.delay > 0 { // otherwise the proxy's own work would count against whoever asks more often
			proxy.SetHook(rig.Delay(l.delay))
			store = proxy.Store
		}
		var push, pull, peerPush, peerPull, leastPull meter
		for i := range sized(l.runs) {
			from, to := rig.Pair(b, store)
			peer, folder := plain(b), remote(store, fmt.Sprint("copy-", i))
			fill(b, from.Path(""), notes)
			push.run(b, proxy, from.Command("ohmem", "sync"))
			peerPush.run(b, proxy, rcloneCopy(peer, from.Path(""), folder))
			pull.run(b, proxy, to.Command("ohmem", "sync"))
			peerPull.run(b, proxy, rcloneCopy(peer, folder, peer.Path("")))
			unix.Sync() // or the next to sync the disk would pay for what rclone left unwritten
			least := plain(b)
			leastPull.run(b, proxy, floorPull(b, least, store, fmt.Sprint("copy-", i), notes))
			for _, m := range []*rig.Machine{to, peer, least} {
				m.Want(notes)
			}
		}
		const peer = "`rclone copy --transfers 32`"
		work := func(way string) string { return fmt.Sprintf("first %s of %s notes, MinIO", way, count(len(notes))) }
		report(b,
			row{work: work("push") + l.suffix, ours: push.times.median(), peer: peer, theirs: peerPush.times.median(), ratio: 0.8},
			row{work: work("pull") + l.suffix, ours: pull.times.median(), peer: peer, theirs: peerPull.times.median(), ratio: 0.7},
			row{work: work("pull") + l.suffix, ours: pull.times.median(), peer: floor, theirs: leastPull.times.median()})
		if l.delay > 0 {
			report(b,
				row{work: work("push") + ": requests", ours: push.requests.median(), peer: peer, theirs: peerPush.requests.median()},
				row{work: work("pull") + ": requests", ours: pull.requests.median(), peer: peer, theirs: peerPull.requests.median()})
		}
	}
}

func BenchmarkGitStore(b *testing.B) {
	notes := corpus(b, sized(1000))
	var ours, theirs sample
	for range sized(5) {
		ours.add(firstPush(b, rig.Git(b), notes))
		peer := plain(b)
		fill(b, peer.Path(""), notes)
		theirs.add(run(b, gitPush(peer, rig.Git(b))))
	}
	report(b, row{
		work: fmt.Sprintf("first push of %s notes, git", count(len(notes))), ours: ours.median(),
		peer: "`git add`, `commit` and `push`", theirs: theirs.median(), ratio: 2,
	})
}

func BenchmarkEncryption(b *testing.B) {
	notes := corpus(b, sized(1000))
	var push, pull, plainPush, plainPull sample
	measure := func(store rig.Store, push, pull *sample) {
		from, to := rig.Pair(b, store)
		fill(b, from.Path(""), notes)
		push.add(run(b, from.Command("ohmem", "sync")))
		pull.add(run(b, to.Command("ohmem", "sync")))
		to.Want(notes)
	}
	encrypted, open := rig.StartMinIO(b).Encrypted(b), rig.StartMinIO(b).Store
	for range sized(3) {
		measure(encrypted, &push, &pull)
		measure(open, &plainPush, &plainPull)
	}
	const peer = "ohmem, not encrypted"
	work := fmt.Sprintf(" of %s notes, MinIO, encrypted", count(len(notes)))
	report(b,
		row{work: "first push" + work, ours: push.median(), peer: peer, theirs: plainPush.median(), ratio: 1.25},
		row{work: "first pull" + work, ours: pull.median(), peer: peer, theirs: plainPull.median(), ratio: 1.25})
}

func firstPush(b *testing.B, store rig.Store, notes rig.Notes) figure {
	m := rig.NewProject(b).Machine("first")
	m.Login(store)
	fill(b, m.Path(""), notes)
	return run(b, m.Command("ohmem", "sync"))
}
