//go:build linux

package neighbours

import (
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

// awaitNoProcesses waits for every daemon and guard to end.
func (h host) awaitNoProcesses() {
	h.t.Helper()
	rig.Until(h.t, "the daemons have ended", func() bool {
		return len(h.machine.Processes("daemon"))+len(h.machine.Processes("guard")) == 0
	})
}

func TestACopyOfTheMountInAContainerDoesNotKeepTheNextFromMounting(t *testing.T) {
	t.Parallel()
	for _, unmount := range []string{"ohmem unmount", "ohmem unmount --lazy", "fusermount3 -u $M"} {
		t.Run(unmount, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			h.sh(`owner ohmem mount && owner sh -c 'echo first >$M/plan.md; echo first >$M/log.md; echo first >$M/open.md'`)
			c := h.container()
			c.become("setpriv --reuid 65534 --regid 65534 --clear-groups sh")
			h.sh("owner " + unmount)

			// One file stays open to append, and another after it has been replaced.
			c.sh(`cd $M; echo second >plan.md; exec 3>>log.md 4<>open.md; echo appended >&3
				echo replaced >new && mv new open.md && echo parted >&4`)
			h.sh("owner ohmem mount && owner mountpoint $M")
			h.says(0, "owner ohmem diff plan.md", "+second")
			h.says(0, "owner ohmem diff log.md", "+appended")
			h.says(0, "owner sh -c 'cat $M/open*'", "replaced", "parted")

			for _, change := range []string{"env echo late >&3", "env echo late >&4", "tee plan.md <log.md", "touch new.md", "rm plan.md", "mv plan.md old.md"} {
				c.says(1, change, "Read-only file system")
			}
			h.sh(`owner sh -c 'echo third >>$M/plan.md'`)
			rig.Until(t, "the copy shows the new text", func() bool { return c.sh("cat plan.md") == "second\nthird\n" })
			c.says(0, "cat log.md", "first\nappended\nstatus")

			c.End()
			h.says(0, "owner ohmem status", "(mounted)")
			h.sh("owner ohmem unmount")
			h.awaitNoProcesses()
		})
	}
}

func TestASaveThatIsCutOffFromItsMountIsHeld(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(host){
		"ByTheNextMount": func(host) {},
		"ByASignal": func(h host) {
			rig.Check(h.t, syscall.Kill(h.machine.Processes("daemon")[0], syscall.SIGTERM))
			h.awaitNoProcesses()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			h.sh("ohmem mount && echo whole | tee $M/empty.md $M/half.md")
			c := h.container()
			h.sh("ohmem unmount")
			c.sh(`exec 3>$M/empty.md 4>$M/half.md; printf wh >&4`)
			end(h)
			h.sh("ohmem mount")
			h.says(0, "ohmem status --json | grep -o cut_short | wc -l", "2")
			c.End()
			rig.Until(t, "the first daemon has ended", func() bool { return len(h.machine.Processes("daemon")) == 1 })
			h.says(0, "ohmem restore empty.md >/dev/null && ohmem restore half.md >/dev/null && cat $M/empty.md $M/half.md", "whole\nwhole\n")
			h.sh("ohmem unmount")
			h.awaitNoProcesses()
		})
	}
}

func TestMountingInsideAContainerLeavesItsCopyWritable(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.sh("ohmem mount")
	c := h.container()
	h.says(0, "ohmem unmount", "a container has a copy", "read-only")
	c.says(exitFailed, "ohmem mount", "the mount was stopped outside")
	c.sh("echo text >$M/plan.md")
	c.End()
	h.awaitNoProcesses()
	h.says(0, "ohmem log plan.md", "sh on")
}

func TestEndingADaemonThatServesOnlyACopyRecordsWhatItAcknowledged(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.sh("ohmem mount && echo first >$M/open.md")
	c := h.container()
	h.sh("ohmem unmount")
	c.sh(`cd $M; exec 4<>open.md; echo replaced >new && mv new open.md && echo parted >&4`)
	rig.Check(t, syscall.Kill(h.machine.Processes("daemon")[0], syscall.SIGTERM))
	h.awaitNoProcesses()
	h.says(0, "ohmem mount && cat $M/open*", "replaced", "parted")
}
