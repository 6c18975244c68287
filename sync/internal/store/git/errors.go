package git

import (
	"errors"
	"fmt"
	"regexp"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

const (
	checkAccess  = "check that `git ls-remote` reaches the repository with no prompt (an ssh agent or a credential helper) and that you may push to it, then run `ohmem sync`"
	checkNetwork = "check the network and the repository's URL; the notes are safe on this machine meanwhile"
	tryLater     = "the host is busy or failing; try again later"
)

// The user chose the names of the repository and the branch, and they may hold any words.
const names = `\S+://\S+|\S*ohmem/\S+|(?m:^(To|From) .*)|failed to push some refs to .*`

// What hosts say while they cannot serve anyone. It often comes with the status or the words of a refusal.
const passing = `internal server error|internal api (unreachable|error)|fatal error in commit_refs|(error:|http) (408|429|5\d\d)|` +
	`temporarily|try again (later|in )|maintenance mode|(for|under|undergoing) maintenance|read-only (gitlab instance|file system)|` +
	`push operation timed out|unable to handle this request|not available at this time|(service|currently) unavailable|heavy load|` +
	`rate limit|too many requests|exceeding usage`

// What ssh says when it did not get as far as signing in.
const noConnection = `ssh: connect to host|(kex|ssh)_exchange_identification|during banner exchange`

// Git's exit status says little, so failures are told apart by their words. The first match counts.
var causes = []struct {
	words string // a pattern, compiled only when something has failed
	kind  error
	next  string
}{
	{`exists; cannot create|refname conflict|directory file conflict`, store.ErrPolicy, "rename the repository's branch that is a prefix of ohmem/USER/PROJECT"},
	{`communication with agent failed`, store.ErrUnreachable, "check that your ssh agent is running"},
	// These two are ssh's own verdicts, and count for more than the host's banner above them.
	{`host key verification failed`, store.ErrAuth, "connect to the host once with ssh and check its key, then run `ohmem sync`"},
	{`permission denied \([a-z,-]+\)\.`, store.ErrAuth, checkAccess},
	{passing, store.ErrUnreachable, tryLater},
	{`(error:|http) 413`, store.ErrPolicy, "let the host, and any proxy in front of it, accept larger pushes"},
	{`hook declined|push declined|protected branch|GH0\d\d|not allowed to (force )?push|prohibited|denying|deny updating|checked out`, store.ErrPolicy, "let the repository accept pushes to ohmem/*, or fix the problem that its message reports"},
	{`transport '\w+' not allowed|dubious ownership`, store.ErrPolicy, "allow this repository in your git configuration"},
	{`mismatched algorithms|does not support this repository's hash`, store.ErrPolicy, "use a repository with SHA-1 object names"},
	{`no space left|quota exceeded`, store.ErrUnreachable, "free some space on this disk, or on the repository's disk"},
	// A credential helper that cannot reach its own server says this, and then git says that it has no password.
	{noConnection + `|failed to connect|could not resolve|no such host|name resolution|network is unreachable|timed out`, store.ErrUnreachable, checkNetwork},
	{`authentication fail(ed|ures)|could not read (username|password)|unable to get password|permission denied|permission to \S+ denied|insufficient permission|unable to create temporary object|access denied|not granted|read.only|error: 40[13]|http 40[13]`, store.ErrAuth, checkAccess},
	{`\[rejected\]|failed to update ref|cannot lock ref|incorrect old value|reference already exists`, store.ErrRace, "sync again"},
	{`error: 30\d`, store.ErrUnreachable, "the host redirects this URL: sign in with the one it leads to, which often ends in .git"},
	{`repository.* not found|does not appear to be a git repository|could not be found|error: 404|is this a git repository`, store.ErrUnreachable, "create the repository, or check its URL and that your account may see it"},
	{`\[remote rejected\].*\((unpacker error|missing necessary objects)`, store.ErrUnreachable, tryLater},
	{`\[remote rejected\]`, store.ErrPolicy, "fix the problem that the repository's message reports"},
	{`couldn't find remote ref|unable to access|connection|unreachable|hung up|early eof|rpc failed|unexpected disconnect|broken pipe|could not read from remote|remote (failure|error)|protocol error`, store.ErrUnreachable, checkNetwork},
}

func sshCouldNotConnect(err error) bool {
	var failed *failure
	return errors.As(err, &failed) && regexp.MustCompile(noConnection).MatchString(failed.said)
}

// classify turns the failure of a command that talks to the host into a store's error.
func classify(err error) error {
	var failed *failure
	if !errors.As(err, &failed) {
		return err
	}
	said := regexp.MustCompile(names).ReplaceAllString(failed.said, "NAME")
	for _, cause := range causes {
		if regexp.MustCompile("(?i)" + cause.words).MatchString(said) {
			return hint.With(fmt.Errorf("%w: %s", cause.kind, failed.Error()), "%s", cause.next)
		}
	}
	return err
}
