//go:build linux

package neighbours

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

func TestRenamesAndSavesWorkInAMountOverADiskWithoutRenameFlags(t *testing.T) {
	t.Parallel()
	rig.Need(t, "bindfs", "vim")
	h := newHost(t)
	h.sh(`mkdir $H/disk && bindfs $H/disk $HOME/shop && cd $HOME/shop && ohmem mount`)
	h.sh(`echo 0 >$M/a.md; echo other >$M/b.md; mkdir $M/sub`)

	memory := fmt.Sprintf("/proc/%d/root%s", h.PID(), h.sh(`printf %s "$M"`))
	for to, flag := range map[string]uint{"/b.md": unix.RENAME_EXCHANGE, "/c.md": unix.RENAME_NOREPLACE} {
		if err := unix.Renameat2(unix.AT_FDCWD, memory+"/a.md", unix.AT_FDCWD, memory+to, flag); !errors.Is(err, unix.EINVAL) {
			t.Fatalf("with flag %d, want the EINVAL on which programs rename plainly, got %v", flag, err)
		}
	}
	for i, save := range []string{
		`sed -i s/0/1/ $M/a.md`,
		`vim --clean -es '+set backupskip= backupcopy=no' +s/1/2/ +wq $M/a.md </dev/null`,
		`vim --clean -es '+set backupskip= backupcopy=yes' +s/2/3/ +wq $M/a.md </dev/null`,
		`echo 4 >$H/a.md && mv $H/a.md $M`,
		`exec 3<$M/a.md; echo 5 >$M/new && mv $M/new $M/a.md && exec 3<&-`,
	} {
		h.says(0, save+" && ohmem diff a.md", fmt.Sprintf("-%d\n+%d\n", i, i+1))
	}
	h.sh(`mv -n $M/a.md $M/b.md; mv $M/a.md $M/sub/c.md && mv $M/sub $M/moved`)
	h.says(0, "cat $M/moved/c.md $M/b.md", "5\nother\n")
	h.says(0, "ohmem log moved/c.md", "a.md")
	h.sh("ohmem unmount")
	if files := strings.Fields(h.sh(`cd $H/disk/.oharness/memory && find . -type f | sort`)); fmt.Sprint(files) != "[./b.md ./moved/c.md]" {
		t.Errorf("the disk holds %q", files)
	}
}
