//go:build linux

package fs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// go-fuse can make the mount too, but it sends the helper's reason for a refusal to this process's
// standard error, and leaves the device open across exec. A child that held the device would keep
// the mount of a dead daemon waiting for answers, for good.

// maxTransfer is the most bytes in one read or write.
const maxTransfer = 128 << 10

// connect makes a mount at point, and returns the device on which its requests arrive.
func connect(point string, s source, allowOther bool) (file, error) {
	options := fmt.Sprint("max_read=", maxTransfer)
	if allowOther {
		options += ",allow_other,default_permissions" // without the second, everyone has the daemon's rights
	}
	if os.Geteuid() == 0 {
		return connectAsRoot(point, s, options)
	}
	return connectByHelper(point, s, options)
}

func connectAsRoot(point string, s source, options string) (file, error) {
	device, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, &os.PathError{Op: "open", Path: "/dev/fuse", Err: err}
	}
	options += fmt.Sprintf(",fd=%d,rootmode=%o,user_id=0,group_id=%d", device, unix.S_IFDIR, os.Getegid())
	if err := unix.Mount(string(s), point, "fuse."+subtype, unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		file(device).close()
		return 0, errKernelRefused(err)
	}
	return file(device), nil
}

// connectByHelper has the helper mount, and send the device back over a socket.
func connectByHelper(point string, s source, options string) (file, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := file(pair[0]), os.NewFile(uintptr(pair[1]), "socket")
	defer ours.close()
	defer theirs.Close()
	cmd := exec.Command(helper, "-o", fmt.Sprintf("%s,fsname=%s,subtype=%s", options, s, subtype), "--", point)
	cmd.Env, cmd.ExtraFiles = []string{"LC_ALL=C", "_FUSE_COMMFD=3"}, []*os.File{theirs}
	if said, err := cmd.CombinedOutput(); err != nil {
		reason := cmp.Or(strings.Join(strings.Fields(string(said)), " "), helper+": "+err.Error())
		return 0, errHelperRefused(reason, cmd.Path, point)
	}
	return receiveDevice(ours)
}

func receiveDevice(socket file) (file, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(int(socket), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC|unix.MSG_DONTWAIT)
	if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
		if sent, _ := unix.ParseUnixRights(&messages[0]); len(sent) == 1 {
			return file(sent[0]), nil
		}
	}
	return 0, errors.Join(errors.New(helper+" did not hand over the FUSE device"), err)
}

// TryMount returns what would keep [Mount] from mounting dir, with a hint. The system's rules go by
// the place, so it mounts an empty folder beside dir for a moment. Neither dir nor its notes are touched.
func TryMount(dir string, o Options) error {
	if err := Available(); err != nil {
		return err
	}
	if err := unix.Access(dir, unix.W_OK); errors.Is(err, unix.EACCES) {
		return errNotYours(fmt.Errorf("cannot mount %s: you do not have permission to write to it", dir))
	}
	point, err := os.MkdirTemp(filepath.Dir(dir), ".mount-trial-")
	if err != nil {
		return fmt.Errorf("cannot test whether mounting works: %w", err)
	}
	defer os.Remove(point)
	if point, err = resolve(point); err != nil {
		return fmt.Errorf("cannot test whether mounting works: %w", err)
	}
	device, err := connect(point, newSource(), o.AllowOther)
	if err != nil {
		return fmt.Errorf("cannot mount in %s: %w", filepath.Dir(dir), err)
	}
	device.close() // first, so that nothing waits for an answer
	return unmount(point, true)
}
