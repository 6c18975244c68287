package daemon

import (
	"strings"
	"testing"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

func TestOnlyVariablesThatMatterToTheStoreAreTold(t *testing.T) {
	var (
		folder    = sync.Remote{URL: "file:///store"}
		chain     = sync.Remote{URL: "s3://notes"}
		storedKey = sync.Remote{URL: "s3://notes", AccessKeyID: "id"}
		ssh       = sync.Remote{URL: "ada@example.com:notes.git"}
		https     = sync.Remote{URL: "git+https://example.com/notes.git"}
	)
	for _, test := range []struct {
		remote       sync.Remote
		mount, shell string
		on           settings.Occasion
		want         string
	}{
		{sync.Remote{}, "", "OHMEM_REMOTE=x OHMEM_USER=ada", settings.OnUse, "OHMEM_REMOTE OHMEM_USER"},
		{folder, "OHMEM_REMOTE=x", "OHMEM_REMOTE=x", settings.OnFailure, ""},
		{folder, "OHMEM_REMOTE=x", "", settings.OnUse, ""},
		{folder, "OHMEM_REMOTE=x", "", settings.OnSignIn, "OHMEM_REMOTE"},
		{folder, "", "OHMEM_REMOTE= SSH_AUTH_SOCK=a AWS_CA_BUNDLE=b PATH=c EDITOR=d", settings.OnFailure, ""},
		{ssh, "SSH_AUTH_SOCK=a", "SSH_AUTH_SOCK=b", settings.OnUse, ""},
		{ssh, "SSH_AUTH_SOCK=a PATH=a", "SSH_AUTH_SOCK=b PATH=b", settings.OnSignIn, "SSH_AUTH_SOCK"},
		{ssh, "SSH_AUTH_SOCK=a PATH=a", "PATH=b", settings.OnFailure, "PATH SSH_AUTH_SOCK"},
		{https, "", "SSH_AUTH_SOCK=a https_proxy=b GIT_SSL_CAINFO=c GIT_DIR=d", settings.OnSignIn, "GIT_SSL_CAINFO https_proxy"},
		{storedKey, "", "AWS_ACCESS_KEY_ID=a AWS_PROFILE=b AWS_CA_BUNDLE=c", settings.OnFailure, "AWS_CA_BUNDLE"},
		{chain, "AWS_SESSION_TOKEN=old", "AWS_SESSION_TOKEN=new AWS_REGION=r", settings.OnSignIn, "AWS_SESSION_TOKEN"},
	} {
		request := environmentRequest{syncVariables(strings.Fields(test.shell)), test.on}
		if got := strings.Join(request.differences(syncVariables(strings.Fields(test.mount)), test.remote), " "); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
