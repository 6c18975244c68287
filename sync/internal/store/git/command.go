package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// settings hold for every command, whatever the user's configuration says.
var settings = []string{
	"core.hooksPath=/dev/null",
	"hook.reference-transaction.enabled=false", // newer git also takes hooks from its configuration
	"hook.pre-auto-gc.enabled=false",
	"core.fsmonitor=false",
	"core.ignoreCase=false",
	"credential.interactive=false",
	"gc.autoDetach=false",
	"maintenance.auto=false",
	"http.followRedirects=false", // notes go only where they were told to
	"log.showSignature=false",
	"push.pushOption=", // meant for the user's code host, and fatal to one that takes none
}

// quiet is the environment in which nothing can ask a question.
var quiet = []string{
	"LC_ALL=C", "TZ=UTC", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
	"GCM_INTERACTIVE=never", "GIT_NO_REPLACE_OBJECTS=1",
}

// Of git's own variables, only those that say how to reach a host are inherited. The others may
// point into the user's checkout, as they do when a hook runs ohmem.
var (
	withheld  = regexp.MustCompile(`^(GIT_\w*|GPG_TTY|DISPLAY|WAYLAND_DISPLAY)=`)
	inherited = regexp.MustCompile(`^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|SSH|SSL_|PROXY_|HTTP_|EXEC_PATH|ALLOW_PROTOCOL)`)
)

// passwordHelper hands git the password through the environment, where ps does not show it.
const passwordHelper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$OHMEM_GIT_NAME" "$OHMEM_GIT_PASSWORD"; }; f`

// A runner runs the system's git in the scratch repository.
type runner struct {
	dir   string
	env   []string
	flags []string
}

func newRunner(c Config) runner {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return withheld.MatchString(v) && !inherited.MatchString(v) })
	r := runner{dir: c.repository(), env: slices.Concat(env, quiet, []string{"GIT_DIR=" + c.repository()})}.with(settings...)
	if u, err := url.Parse(c.gitURL()); err == nil && c.Credentials != "" {
		return r.signedIn(u, c.Credentials)
	}
	return r
}

// signedIn returns a runner that offers NAME:PASSWORD, escaped as in a URL, to u's host alone.
func (r runner) signedIn(u *url.URL, credentials string) runner {
	name, password, _ := strings.Cut(credentials, ":")
	name, _ = url.PathUnescape(name)
	password, _ = url.PathUnescape(password)
	r = r.withEnv("OHMEM_GIT_NAME="+name, "OHMEM_GIT_PASSWORD="+password)
	section := "credential." + u.Scheme + "://" + u.Host
	if password != "" {
		return r.with(section+".helper=", section+".helper="+passwordHelper)
	}
	// The user's own helpers are asked for this name's password. If they have none, it is a token.
	// This variable is how git itself passes -c on. Unlike --config-env, it works before git 2.31.
	return r.with(section + ".helper=" + passwordHelper).withEnv("GIT_CONFIG_PARAMETERS=" + quoted(section+".username="+name))
}

// withEnv returns a runner that also has these NAME=VALUE variables.
func (r runner) withEnv(variables ...string) runner {
	r.env = slices.Concat(r.env, variables)
	return r
}

// with returns a runner that also has these NAME=VALUE settings.
func (r runner) with(settings ...string) runner {
	r.flags = slices.Clone(r.flags)
	for _, setting := range settings {
		r.flags = append(r.flags, "-c", setting)
	}
	return r
}

func (r runner) command(ctx context.Context, args ...string) *exec.Cmd {
	return r.program(ctx, "git", slices.Concat(r.flags, args)...)
}

func (r runner) program(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	// In a session of its own, git and the ssh it starts have no terminal, and end together.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	return cmd
}

// A failure is a git command that did not succeed.
type failure struct {
	command, said string
	cause         error
}

func (f *failure) Error() string {
	if said := strings.Join(strings.Fields(f.said), " "); said != "" {
		return fmt.Sprintf("git %s: %.600q", f.command, said)
	}
	return fmt.Sprintf("git %s: %v", f.command, f.cause)
}

func (f *failure) Unwrap() error { return f.cause }

// run returns what a command printed, without the last newline.
func (r runner) run(ctx context.Context, args ...string) (string, error) {
	return r.feed(ctx, nil, args...)
}

func (r runner) feed(ctx context.Context, input io.Reader, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	cmd.Stdin = input
	return finish(ctx, cmd, args[0], io.Discard)
}

// finish runs a git command, and copies all that it prints to progress.
func finish(ctx context.Context, cmd *exec.Cmd, name string, progress io.Writer) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, progress), io.MultiWriter(&stderr, progress)
	err := cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // an ssh master connection may keep the pipes
		return strings.TrimSuffix(stdout.String(), "\n"), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", hint.With(fmt.Errorf("%w: %w", store.ErrUnreachable, err), "install git")
	}
	return "", &failure{name, withoutPasswords(withoutMeters(stderr.String())), err}
}

// setting returns a value from the user's git configuration, or "" if it is not set.
func (r runner) setting(ctx context.Context, query ...string) (string, error) {
	return r.run(ctx, append([]string{"config", "--default=", "--get"}, query...)...)
}

// exitedWith reports whether err is a command's exit with that status.
func exitedWith(err error, status int) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == status
}
