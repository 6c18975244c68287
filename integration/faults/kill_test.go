//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

const killsPerOutage = 25

func TestNoAcknowledgedLineIsLostToKillsAndABadNetwork(t *testing.T) {
	t.Parallel()
	kills, random := rig.Setting(t, "OHMEM_KILLS", 8), seeded(t, 0)
	minio := rig.StartMinIO(t)
	proxy, project := rig.NewProxy(t, minio.Store), rig.NewProject(t)
	var victims []*victim
	for _, name := range []string{"a", "b", "c"} {
		v := &victim{Machine: project.Machine(name), t: t, random: random}
		v.Login(proxy.Store)
		v.Must("config", "sync.merge", "auto")
		v.Mount()
		victims = append(victims, v)
	}
	storm, lines := &weather{random: seeded(t, 1)}, new(ledger)
	proxy.SetHook(storm.hook)
	writers := newWriters(t)
	for _, v := range victims {
		for name, save := range styles {
			writers.start(v, lines, v.Name+"-"+name, save)
			writers.start(v, lines, "shared-"+name, v.betweenStarts(save))
		}
	}

	blows := []func(*victim){(*victim).killDaemon, (*victim).killGuard, (*victim).killDaemon, (*victim).killBoth, (*victim).killAtStart}
	for n := range kills {
		time.Sleep(upTo(random, 1500*time.Millisecond))
		blows[n%len(blows)](victims[random.IntN(len(victims))])
		switch {
		case n%killsPerOutage == 2 && n+1 < kills:
			minio.Stop()
		case n%killsPerOutage == 3:
			minio.Start()
		}
	}
	writers.stop()
	proxy.SetHook(nil)

	calm := time.Now()
	rig.Eventually(t, func() error { return converged(victims, lines) })
	t.Logf("%d kills, %d of %d requests spoilt, %d of %d saves acknowledged and none lost, in sync %.1f s after the last fault",
		kills, storm.count(), len(proxy.Requests()), lines.count(), lines.issued.Load(), time.Since(calm).Seconds())
	wantNoDeletion(t, victims[0].Machine)

	newcomer := project.Machine("newcomer")
	newcomer.Login(minio.Store)
	rig.Sync(newcomer)
	rig.Check(t, lines.audit(markdown(newcomer.Files())))
}

// converged asks only for the status, which sets nothing in motion.
func converged(victims []*victim, lines *ledger) error {
	var first []string
	for _, v := range victims {
		if s := v.Status(); !s.Mounted || !atRest(s) {
			return fmt.Errorf("%s's status is %+v", v.Name, s)
		}
		files := markdown(v.Files())
		if err := lines.audit(files); err != nil {
			return fmt.Errorf("on %s: %w", v.Name, err)
		}
		if versions := slices.Sorted(maps.Values(files)); first == nil {
			first = versions
		} else if !slices.Equal(versions, first) {
			return fmt.Errorf("%s and %s hold different versions", victims[0].Name, v.Name)
		}
	}
	return nil
}

// markdown leaves out the temporary files of saves that were cut short.
func markdown(files notes) notes {
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasSuffix(name, ".md") })
	return files
}

func upTo(random *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(limit)))
}

// A victim is a mounted machine whose processes get killed.
type victim struct {
	*rig.Machine
	t        *testing.T
	random   *rand.Rand
	starting sync.RWMutex
	life     atomic.Int64 // odd from just before a daemon is killed until the next has mounted
}

// write saves until ctx ends, mounted or not. Only the daemon's death may fail a save, and the writer
// then waits for the next mount, which must repair a note that was left truncated.
func (v *victim) write(ctx context.Context, save func() error) {
	for ctx.Err() == nil {
		life := v.life.Load()
		if err := save(); err != nil {
			if life%2 == 0 && life == v.life.Load() {
				v.t.Errorf("%s: a save failed on a live mount: %v", v.Name, err)
			}
			for v.life.Load()%2 == 1 && ctx.Err() == nil {
				time.Sleep(time.Millisecond)
			}
		}
		time.Sleep(rand.N(200 * time.Millisecond))
	}
}

// betweenStarts keeps a save from spanning the start of a daemon, which cannot know what was read
// before it: another machine's lines could then be overwritten, and be kept in history alone.
func (v *victim) betweenStarts(save style) style {
	return func(path, line string) error {
		v.starting.RLock()
		defer v.starting.RUnlock()
		return save(path, line)
	}
}

func (v *victim) killDaemon() {
	v.life.Add(1)
	v.Kill()
	time.Sleep(upTo(v.random, 300*time.Millisecond))
	v.revive()
}

func (v *victim) killGuard() {
	guard := v.guard()
	rig.Check(v.t, syscall.Kill(guard, syscall.SIGKILL))
	rig.Until(v.t, v.Name+" has a new guard", func() bool { return v.guard() != guard })
	if !v.Status().Mounted {
		v.t.Fatalf("%s lost its mount with its guard", v.Name)
	}
}

// killBoth leaves a dead mount, for `ohmem mount` to clear.
func (v *victim) killBoth() {
	v.life.Add(1)
	daemon, guard := v.Daemon(), v.guard()
	rig.Check(v.t, errors.Join(syscall.Kill(daemon, syscall.SIGSTOP), syscall.Kill(guard, syscall.SIGKILL), syscall.Kill(daemon, syscall.SIGKILL)))
	rig.Until(v.t, v.Name+"'s daemon has ended", func() bool { return len(v.Processes("daemon")) == 0 })
	v.revive()
}

// killAtStart also kills the next daemon, while it is recovering or just after.
func (v *victim) killAtStart() {
	v.life.Add(1)
	v.Kill()
	v.holdSaves()
	mount := v.Command("ohmem", "mount")
	rig.Check(v.t, mount.Start())
	rig.Until(v.t, v.Name+" has a daemon", func() bool { return len(v.Processes("daemon")) > 0 })
	time.Sleep(upTo(v.random, 200*time.Millisecond))
	v.Kill()
	_ = mount.Wait() // it may or may not have heard from the daemon
	v.starting.Unlock()
	v.revive()
}

func (v *victim) revive() {
	v.holdSaves()
	defer v.starting.Unlock()
	v.Mount()
	v.life.Add(1)
}

// holdSaves waits for the shared notes' saves in progress, which never return if the mount hangs.
func (v *victim) holdSaves() {
	held := make(chan struct{})
	go func() {
		v.starting.Lock()
		close(held)
	}()
	select {
	case <-held:
	case <-time.After(rig.Patience):
		v.t.Fatalf("a save on %s hangs", v.Name)
	}
}

func (v *victim) guard() int {
	var guards []int
	rig.Until(v.t, v.Name+" has one guard", func() bool {
		guards = v.Processes("guard")
		return len(guards) == 1
	})
	return guards[0]
}
