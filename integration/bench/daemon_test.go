//go:build linux

package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// BenchmarkDaemon measures two mounts that sync through MinIO, and two through a folder, beside two Syncthing devices.
func BenchmarkDaemon(b *testing.B) {
	notes, store := corpus(b, sized(5000)-1), rig.StartMinIO(b).Store
	notes[traveller] = "not yet saved\n"
	proxy := rig.NewProxy(b, store)
	first, second := inSync(b, proxy.Store, notes)
	reportMountTime(b, second, len(notes), 300*time.Millisecond)
	first.Mount()
	peerFirst, peerSecond := syncthingPair(b, notes)
	theirs := travelTimes(b, peerFirst, peerSecond, sized(3))
	for _, l := range links {
		proxy.SetHook(rig.Delay(l.delay))
		ours, work := travelTimes(b, first, second, sized(25)), "save to visible on the other mount"+l.suffix
		report(b,
			row{work: work + ": median", ours: ours.median(), peer: "Syncthing, direct", theirs: theirs.median(), limit: elapsed(time.Second)},
			row{work: fmt.Sprintf("%s: slowest of %d", work, len(ours)), ours: ours.worst(), limit: elapsed(2 * time.Second)})
	}
	proxy.SetHook(nil)
	reportFolderTravel(b, notes)

	poller := startPoller(b, proxy)
	ours := memoryAfterReading(b, second, second.Daemon())
	reportMemory(b, len(notes), ours, "Syncthing", memoryAfterReading(b, peerSecond, peerSecond.Processes()...), megabytes(50))

	load, peerLoad, leastLoad := watchLoad(b, second.Processes()...), watchLoad(b, peerSecond.Processes()...), watchLoad(b, poller)
	time.Sleep(time.Duration(sized(20)) * time.Second)
	idle := row{work: "idle daemon, polling each second: share of a core", ours: load(), peer: "Syncthing", theirs: peerLoad(), limit: percent(0.3)}
	idleFloor := row{work: idle.work, ours: idle.ours, peer: floor, theirs: leastLoad()}

	rclone := mountRclone(b, rig.FakeS3(b), notes)
	reportMemory(b, len(notes), ours, "`rclone mount`", memoryAfterReading(b, rclone, rclone.Processes()...), megabytes(50))
	report(b, row{work: "memory of the daemon's guard", ours: memory(b, second.Processes("guard")...)}, idle, idleFloor)
}

func reportFolderTravel(b *testing.B, notes rig.Notes) {
	first, second := inSync(b, rig.Folder(b), notes)
	for _, m := range []*rig.Machine{first, second} {
		m.Mount()
		defer m.Unmount()
	}
	report(b, row{
		work: "save to visible on the other mount, through a folder on this machine: median",
		ours: travelTimes(b, first, second, sized(25)).median(), limit: elapsed(300 * time.Millisecond),
	})
}

// startPoller has testdata/poller ask for the manifest that the mounts poll, and returns its process id.
func startPoller(b *testing.B, proxy *rig.Proxy) int {
	seen := proxy.Requests()
	slices.Reverse(seen) // the first swaps were those of login's probe
	key := strings.TrimPrefix(seen[slices.IndexFunc(seen, rig.Request.IsSwap)].Path, "/"+rig.Bucket+"/")
	poller := exec.CommandContext(b.Context(), buildFloor(b, "poller"), signedURL(b, proxy.Store, key))
	poller.Stderr = os.Stderr
	rig.Check(b, poller.Start())
	b.Cleanup(func() {
		if _ = poller.Wait(); poller.ProcessState.Exited() { // rather than killed
			b.Error("the poller gave up, so its figure is wrong")
		}
	})
	return poller.Process.Pid
}

// A footprint is resident memory just after every note was read, and once that work is over.
type footprint struct{ busy, rested figure }

func memoryAfterReading(b *testing.B, m *rig.Machine, pids ...int) footprint {
	run(b, m.Command("grep", "-rc", "", m.Path("")))
	busy := memory(b, pids...)
	time.Sleep(10 * time.Second)
	return footprint{busy, memory(b, pids...)}
}

func reportMemory(b *testing.B, notes int, ours footprint, peer string, theirs footprint, limit figure) {
	work := fmt.Sprintf("daemon memory, %s notes, ", count(notes))
	report(b,
		row{work: work + "just after reading them all", ours: ours.busy, peer: peer, theirs: theirs.busy},
		row{work: work + "10 s later", ours: ours.rested, peer: peer, theirs: theirs.rested, limit: limit})
}

// reportMountTime leaves the machine mounted.
func reportMountTime(b *testing.B, m *rig.Machine, notes int, limit time.Duration) {
	var times sample
	m.Mount()
	for range sized(5) {
		m.Unmount()
		times.add(run(b, m.Command("ohmem", "mount")))
	}
	report(b, row{work: fmt.Sprintf("`mount` until ready, %s notes", count(notes)), ours: times.median(), limit: elapsed(limit)})
}

// travelTimes saves a note n times, at moments unrelated to any poll.
func travelTimes(b *testing.B, from, to *rig.Machine, n int) (times sample) {
	for i := range n {
		to.Read(traveller) // so that the other side is in use
		time.Sleep(rand.N(time.Second))
		text := fmt.Sprintln("save", i, "at", time.Now())
		times.add(timed(func() {
			rig.Check(b, os.WriteFile(from.Path(traveller), []byte(text), 0o644))
			await(b, to.Path(traveller), text, 5*time.Millisecond)
		}))
	}
	return times
}

const traveller = "traveller.md"

// await reads a file at intervals until it holds text.
func await(b *testing.B, path, text string, interval time.Duration) {
	for start := time.Now(); ; time.Sleep(interval) {
		if got, err := os.ReadFile(path); err == nil && string(got) == text {
			return
		}
		if time.Since(start) > 2*rig.Patience {
			b.Fatalf("%s never arrived", path)
		}
	}
}
