//go:build linux

package neighbours

import (
	"testing"

	"ohmem/integration/internal/rig"
)

func TestRootBacksUpAMountThatAllowsOthersAndTheChoiceIsRemembered(t *testing.T) {
	t.Parallel()
	rig.Need(t, "tar")
	h := newHost(t)
	const backUp = `tar -cf $H/backup.tar . && tar -xOf $H/backup.tar ./.oharness/memory/plan.md`
	h.says(exitFailed, "owner ohmem mount --allow-other", "'user_allow_other' is set", "add the line `user_allow_other` to /etc/fuse.conf")
	h.sh(`owner ohmem mount && owner sh -c 'umask 77; echo ship it >$M/plan.md'`)
	h.says(2, backUp, "Permission denied")

	h.sh("echo user_allow_other >$H/fuse.conf")
	h.says(exitFailed, "owner ohmem mount --allow-other", "already mounted", "`ohmem unmount` first")
	h.sh("owner ohmem unmount && owner ohmem mount --allow-other")
	h.says(0, backUp, "ship it")
	h.says(0, `tar --one-file-system -cf - . .oharness/memory | tar -xO .oharness/memory/plan.md`, "ship it")
	h.says(0, "owner ohmem doctor", "open to other users")
	h.says(0, "echo built >>$M/plan.md && owner ohmem diff plan.md", "+built")
	h.says(2, "as 1001 ls $M", "Permission denied")
	h.says(0, "chmod 711 .oharness && as 1001 ls $M", "plan.md")
	h.says(1, "as 1001 cat $M/plan.md", "Permission denied")

	h.sh("owner ohmem unmount && owner ohmem mount")
	h.says(0, backUp, "ship it")

	// A reboot, and the command that systemd then runs.
	h.sh(`owner ohmem setup systemd && owner fusermount3 -u $M && while ls $OHARNESS_HOME/memory-sync/*/socket; do sleep 0.02; done`)
	h.says(0, `eval owner $(sed -n 's/^ExecStart=-//p' $HOME/.config/systemd/user/ohmem.service)`, "mounted")
	h.says(0, "mountpoint $M && "+backUp, "ship it")

	h.sh("owner ohmem unmount && : >$H/fuse.conf")
	h.says(0, "owner ohmem doctor", "'user_allow_other' is set", "--allow-other=false")
	h.says(exitFailed, "owner ohmem mount", "--allow-other=false")
	h.sh("owner ohmem mount --allow-other=false && owner ohmem unmount && owner ohmem mount")
	h.says(2, backUp, "Permission denied")
	h.sh("owner ohmem unmount")
}

func TestAPrivateNoteStaysPrivateAsASiblingAndUnderANewName(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"both.md": "one\n", "old.md": "two\n"})
	a.Sh(`chmod 600 "$M"/*.md; echo mine >"$M/both.md"`)
	b.Sh(`echo theirs >"$M/both.md"; mv "$M/old.md" "$M/new.md"`)
	rig.Sync(b)
	a.Run("sync")
	if got := a.Sh(`cd "$M"; stat -c '%a %n' *`); got != "600 both.conflict.md\n600 both.md\n600 new.md\n" {
		t.Errorf("the modes are\n%s", got)
	}
}
