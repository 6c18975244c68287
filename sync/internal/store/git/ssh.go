package git

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	batchSSH = "ssh -o BatchMode=yes -o ConnectTimeout=10 -o ServerAliveInterval=10"

	// The socket is named from the scratch repository, where git runs ssh, so its path is short however
	// deep that lies. ControlPersist outlasts the gap between polls, and ends the connection of a killed
	// ohmem. Forwardings would keep their ports from the user's own sessions.
	socketPrefix = "ssh-"
	sharing      = " -o ControlMaster=auto -o ControlPath=" + socketPrefix + "%C -o ControlPersist=30 -o ClearAllForwardings=yes"

	localPatience = 5 * time.Second // for an ssh command that asks nothing of the host
)

// An ssh is the command line with which git reaches an ssh host. It is empty for any other kind.
type ssh string

// chooseSSH returns the user's ssh command, or ours if they have none. Where it can, it has every git
// command share one connection: firewalls block a machine that opens six in half a minute.
func (r runner) chooseSSH(ctx context.Context) (ssh, error) {
	configured, err1 := r.setting(ctx, "core.sshCommand")
	fetchURL, err2 := r.run(ctx, "remote", "get-url", remoteName)
	pushURL, err3 := r.run(ctx, "remote", "get-url", "--push", remoteName)
	target := sshTarget(fetchURL)
	if err := cmp.Or(err1, err2, err3); err != nil || target == nil && sshTarget(pushURL) == nil {
		return "", err
	}
	command := ssh(cmp.Or(os.Getenv("GIT_SSH_COMMAND"), configured, quoted(os.Getenv("GIT_SSH")), batchSSH))
	// Two names for one host may stand for different keys, and ssh would give both the same socket.
	if !slices.Equal(target, sshTarget(pushURL)) || !command.leavesSharingToUs(ctx, r, target) {
		return command, nil
	}
	return command + sharing, nil
}

func quoted(program string) string {
	if program == "" {
		return ""
	}
	return "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
}

var hostAndPath = regexp.MustCompile(`^([^/:\[]*(?:\[[^/\]]+\])?):`)

// sshTarget returns the arguments by which git would name a URL's host to ssh, or nil if it would not.
func sshTarget(gitURL string) []string {
	if !strings.Contains(gitURL, "://") {
		if m := hostAndPath.FindStringSubmatch(gitURL); m != nil {
			return []string{"--", strings.NewReplacer("[", "", "]", "").Replace(m[1])}
		}
		return nil
	}
	u, err := url.Parse(gitURL)
	if err != nil || !strings.Contains(u.Scheme, "ssh") {
		return nil
	}
	target := []string{"--", u.Hostname()}
	if u.User != nil {
		target[1] = u.User.Username() + "@" + u.Hostname()
	}
	if u.Port() != "" {
		return append([]string{"-p", u.Port()}, target...)
	}
	return target
}

// leavesSharingToUs reports whether s is OpenSSH, and the user has no socket of their own for the host.
func (s ssh) leavesSharingToUs(ctx context.Context, r runner, target []string) bool {
	settings := s.run(ctx, r, append([]string{"-G"}, target...)...)
	return strings.Contains(settings, "\ncontrolmaster ") && !strings.Contains(settings, "\ncontrolpath ")
}

// hangUp ends the shared connection, and any that a killed ohmem left.
func (s ssh) hangUp(r runner) {
	entries, _ := os.ReadDir(r.dir) // one that cannot be found ends when it has been idle
	for _, entry := range entries {
		if s != "" && strings.HasPrefix(entry.Name(), socketPrefix) {
			s.run(context.Background(), r, "-S", entry.Name(), "-O", "exit", "localhost") // it only talks to the socket
			_ = os.Remove(filepath.Join(r.dir, entry.Name()))
		}
	}
}

// run returns what ssh printed, even if it failed.
func (s ssh) run(ctx context.Context, r runner, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, localPatience)
	defer cancel()
	out, _ := r.program(ctx, "sh", append([]string{"-c", string(s) + ` "$@"`, "ssh"}, args...)...).Output()
	return string(out)
}
