//go:build linux

package bench

import (
	"fmt"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// BenchmarkLargeVault compares a vault with one a hundredth of its size. The bucket is in memory,
// since MinIO would spend minutes on the first push.
func BenchmarkLargeVault(b *testing.B) {
	small, large := newVault(b, sized(500)), newVault(b, sized(50_000))
	small.second.Mount()
	reportMountTime(b, large.second, large.size, 3*time.Second)
	peer := fmt.Sprintf("ohmem, %s notes", count(small.size))
	work := func(way string) string {
		return fmt.Sprintf("%s of one edit, %s notes, mounted", way, count(large.size))
	}
	for _, l := range links {
		smallPush, smallPull := small.syncEdits(b, l)
		push, pull := large.syncEdits(b, l)
		report(b,
			row{work: work("push") + l.suffix, ours: push.times.median(), peer: peer, theirs: smallPush.times.median(), ratio: 2},
			row{work: work("pull") + l.suffix, ours: pull.times.median(), peer: peer, theirs: smallPull.times.median(), ratio: 2})
		if l.delay == 0 { // a slower round would often take in a poll's request
			report(b,
				row{work: work("push") + ": requests", ours: push.requests.median(), limit: requests(3)},
				row{work: work("pull") + ": requests", ours: pull.requests.median(), limit: requests(2)})
		}
	}
	reportMemory(b, large.size, memoryAfterReading(b, large.second, large.second.Daemon()), "", footprint{}, megabytes(200))
}

// A vault is a pair of machines with a proxy each, of which the first pushes only when told to.
type vault struct {
	size                    int
	first, second           *rig.Machine
	firstProxy, secondProxy *rig.Proxy
}

func newVault(b *testing.B, size int) vault {
	store, project := rig.FakeS3(b), rig.NewProject(b)
	v := vault{size, project.Machine("first"), project.Machine("second"), rig.NewProxy(b, store), rig.NewProxy(b, store)}
	v.first.Login(v.firstProxy.Store)
	v.second.Login(v.secondProxy.Store)
	fill(b, v.first.Path(""), corpus(b, size))
	run(b, v.first.Command("ohmem", "sync"))
	run(b, v.second.Command("ohmem", "sync"))
	v.first.Must("config", "sync.auto_push", "false")
	v.first.Mount()
	return v
}

func (v vault) syncEdits(b *testing.B, l link) (push, pull meter) {
	v.firstProxy.SetHook(rig.Delay(l.delay))
	v.secondProxy.SetHook(rig.Delay(l.delay))
	for i := range 9 {
		v.second.Must("sync") // which puts off the poll that could fetch the edit first
		text := fmt.Sprintln("edit", i, l.suffix)
		v.first.Write(traveller, text)
		push.run(b, v.firstProxy, v.first.Command("ohmem", "sync"))
		pull.run(b, v.secondProxy, v.second.Command("ohmem", "sync"))
		if got := v.second.Read(traveller); got != text {
			b.Fatalf("the pull brought %q, want %q", got, text)
		}
	}
	return push, pull
}
