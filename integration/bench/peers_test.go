//go:build linux

package bench

import (
	"fmt"
	"os/exec"
	"testing"

	"ohmem/integration/internal/rig"
)

// remote names a folder of a bucket for rclone, which then needs no configuration file.
func remote(s rig.Store, folder string) string {
	return fmt.Sprintf(":s3,provider=Minio,no_check_bucket,endpoint=%q,access_key_id=%s,secret_access_key=%s:%s/%s",
		s.Endpoint, rig.AccessKey, rig.SecretKey, rig.Bucket, folder)
}

func rcloneCopy(m *rig.Machine, from, to string) *exec.Cmd {
	return m.Command("rclone", "copy", "--transfers", "32", from, to)
}

// gitPush returns the command that publishes a machine's notes with plain git.
func gitPush(m *rig.Machine, s rig.Store) *exec.Cmd {
	m.Sh(`git remote set-url origin "file://$1"`, s.Dir)
	return m.Command("sh", "-ec", `git add "$M"; git commit -qm notes; git push -qu origin main`)
}

// mountPeer runs a script that mounts something on $M, and returns the machine.
func mountPeer(b *testing.B, script string, args ...string) *rig.Machine {
	rig.NeedFUSE(b)
	m := plain(b)
	b.Cleanup(func() { _ = exec.Command("fusermount3", "-uz", m.Path("")).Run() })
	m.Sh(`exec >"$HOME/log" 2>&1; `+script, args...) // a daemon must not inherit the pipes
	return m
}

func mountBindfs(b *testing.B) *rig.Machine {
	rig.Need(b, "bindfs")
	return mountPeer(b, `bindfs --no-allow-other "$1" "$M"`, b.TempDir())
}

func mountGocryptfs(b *testing.B) *rig.Machine {
	rig.Need(b, "gocryptfs")
	return mountPeer(b, `echo key | gocryptfs -init -scryptn 10 "$1"; echo key | gocryptfs -nosyslog "$1" "$M"`, b.TempDir())
}

// mountRclone serves notes from a bucket with a local cache, as ohmem does.
func mountRclone(b *testing.B, s rig.Store, notes rig.Notes) *rig.Machine {
	rig.Need(b, "rclone")
	run(b, rcloneCopy(plain(b), notes.Dir(b), remote(s, "mount")))
	return mountPeer(b, `rclone mount --daemon --vfs-cache-mode full --use-server-modtime "$1" "$M"`, remote(s, "mount"))
}
