//go:build linux

package neighbours

import "testing"

// All but AppArmor's refusals come from the real fusermount3.
func TestARefusedMountGivesItsReasonAndANextStepThatWorks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		cause        string
		reason, step string
		fix          string
	}{
		"AppArmor": {
			cause:  `printf '#!/bin/sh\necho "fusermount3: mount failed: Permission denied" >&2; exit 1\n' >$H/bin/fusermount3; chmod +x $H/bin/fusermount3`,
			reason: "fusermount3: mount failed: Permission denied", step: `/home/shop/.oharness/*/",` + "` to /etc/apparmor.d/local/fusermount3",
			fix: `rm $H/bin/fusermount3`,
		},
		"not setuid": {
			cause:  `install -m 755 "$(command -v fusermount3)" $H/bin`,
			reason: "Operation not permitted", step: "chmod u+s",
			fix: `chmod u+s $H/bin/fusermount3`,
		},
		"no new privileges": {
			cause:  `run() { owner --no-new-privs "$@"; }`,
			reason: "Operation not permitted", step: "mount from outside it",
			fix: `run() { owner "$@"; }`,
		},
		"not installed": {
			cause:  `ln -s "$(command -v git)" $H/bin; run() { owner env PATH=$H/bin "$@"; }`,
			reason: "FUSE is not installed", step: "install the fuse3 package",
			fix: `ln -s "$(command -v fusermount3)" $H/bin`,
		},
		"a closed device": {
			cause:  `chmod 600 $H/fuse`,
			reason: "this user may not use FUSE", step: "chmod 666 /dev/fuse",
			fix: `chmod 666 $H/fuse`,
		},
		"no device": {
			cause: `mkdir $H/dev && mount -t tmpfs -o mode=755 tmpfs $H/dev && mknod -m 666 $H/dev/null c 1 3 && ln -s /proc/self/fd $H/dev
				mkdir $H/dev/shm && mount --rbind /dev/shm $H/dev/shm && mount --rbind $H/dev /dev && cd $HOME/shop`,
			reason: "FUSE is not available", step: "--device /dev/fuse",
			fix: `mknod -m 666 /dev/fuse c 10 229`,
		},
		"too many mounts": {
			cause:  `echo 'mount_max = 0' >$H/fuse.conf`,
			reason: "too many FUSE filesystems mounted", step: "raise `mount_max`",
			fix: `echo 'mount_max = 1000' >$H/fuse.conf`,
		},
		"a directory that is read-only": {
			cause:  `chmod u-w $M`,
			reason: "write", step: "chmod u+w",
			fix: `chmod u+w $M`,
		},
		"root in a container": {
			cause:  `chown -R 0:0 $HOME; run() { setpriv --bounding-set -sys_admin "$@"; }`,
			reason: "operation not permitted", step: "--cap-add SYS_ADMIN",
			fix: `run() { "$@"; }`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			h.sh(`run() { owner "$@"; }; owner mkdir -p $M; ` + c.cause)
			h.says(exitFailed, "run ohmem mount", c.reason, c.step)
			h.says(0, "run ohmem doctor | grep -A1 '^WARN *fuse'", c.reason, c.step)
			h.sh(c.fix)
			h.says(0, "run ohmem doctor", "FUSE is available")
			h.says(0, "ls -A .oharness | xargs", ".gitignore identity.local memory\n")
			h.says(0, "run ohmem mount && run ohmem unmount", "unmounted")
		})
	}
}
