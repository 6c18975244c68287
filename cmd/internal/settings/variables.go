package settings

import (
	"regexp"
	"slices"
	"strings"

	"ohmem/cmd/internal/lazy"
	"ohmem/sync"
)

// An Occasion is a reason to tell the user that a mount has another environment. Each one includes
// those before it.
type Occasion int

// The occasions.
const (
	OnUse     Occasion = iota // the variable chooses where notes go
	OnSignIn                  // it says how to reach the store, so that login's check does not hold for the mount
	OnFailure                 // it differs between most shells, and rarely matters
)

// A dependency is a family of variables that syncing with some remotes depends on.
type dependency struct {
	names   func() *regexp.Regexp
	applies func(sync.Remote) bool
	told    Occasion
}

func variables(names string) func() *regexp.Regexp { return lazy.Regexp(`^(` + names + `)$`) }

var dependencies = []dependency{
	{variables(`OHMEM_(REMOTE|USER|ENDPOINT|KEY_FILE|INSECURE_HTTP|PROJECT_ID)`), func(sync.Remote) bool { return true }, OnUse},
	{variables(`(?i:(HTTPS?|ALL|NO)_PROXY)|SSL_CERT_(FILE|DIR)`), func(r sync.Remote) bool { return isBucket(r) || isGitOverHTTP(r) }, OnSignIn},
	{variables(`AWS_CA_BUNDLE`), isBucket, OnSignIn},
	{variables(`AWS_(CONFIG|SHARED_CREDENTIALS)_FILE`), usesAWSChain, OnSignIn},
	{variables(`AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|ROLE_ARN|WEB_IDENTITY_TOKEN_FILE|CONTAINER_\w+)`),
		func(r sync.Remote) bool { return usesAWSChain(r) && r.Profile == "" }, OnSignIn},
	{variables(`AWS_\w+`), usesAWSChain, OnFailure},
	{variables(`SSH_AUTH_SOCK|GIT_SSH\w*`), isGitOverSSH, OnSignIn},
	{variables(`GIT_(SSL|PROXY|HTTP)_\w+|CURL_CA_BUNDLE|(GH|GITHUB|GITLAB)_TOKEN`), isGitOverHTTP, OnSignIn},
	{variables(`GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|EXEC_PATH|ALLOW_PROTOCOL)`), isGit, OnSignIn},
	// These lead to the programs that give credentials, and to what those keep.
	{variables(`PATH|HOME|XDG_CONFIG_HOME|DBUS_SESSION_BUS_ADDRESS|KRB5CCNAME|GNUPGHOME`),
		func(r sync.Remote) bool { return isGit(r) || usesAWSChain(r) }, OnFailure},
}

func isBucket(r sync.Remote) bool     { return strings.HasPrefix(r.URL, "s3:") }
func usesAWSChain(r sync.Remote) bool { return isBucket(r) && r.AccessKeyID == "" }
func isGit(r sync.Remote) bool {
	return r.URL != "" && !isBucket(r) && !strings.HasPrefix(r.URL, "file:")
}
func isGitOverHTTP(r sync.Remote) bool { return strings.HasPrefix(r.URL, "git+http") }
func isGitOverSSH(r sync.Remote) bool {
	return isGit(r) && !isGitOverHTTP(r) && !strings.HasPrefix(r.URL, "git+file:")
}

// AffectsSync reports whether syncing with any remote depends on a variable.
func AffectsSync(name string) bool {
	return slices.ContainsFunc(dependencies, func(d dependency) bool { return d.names().MatchString(name) })
}

// Affects reports whether syncing with r depends on a variable, and if so the first occasion to say that it differs.
func Affects(name string, r sync.Remote) (Occasion, bool) {
	for _, d := range dependencies {
		if d.applies(r) && d.names().MatchString(name) {
			return d.told, true
		}
	}
	return 0, false
}
