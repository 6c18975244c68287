package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

const credentialsPatience = 20 * time.Second // with SSO, STS or a credential_process

// askSource gets credentials from wherever the AWS configuration says. It reads that afresh, because
// sign-in tools renew credentials by rewriting it.
func (c Config) askSource(ctx context.Context) (aws.Credentials, error) {
	ctx, cancel := context.WithTimeout(ctx, credentialsPatience)
	defer cancel()
	shared, err := c.load(ctx)
	if err != nil {
		return aws.Credentials{}, err
	}
	found, err := shared.Credentials.Retrieve(ctx)
	switch {
	case err == nil:
		return found, nil
	case ctx.Err() != nil:
		return found, couldNotAsk(fmt.Errorf("the credential source gave no answer in %v", credentialsPatience), checkSource)
	}
	return found, sourceFailure(err, firstProfile(shared))
}

// firstProfile returns the profile that a chain of roles starts from, which is the one to sign in to.
func firstProfile(shared aws.Config) (profile config.SharedConfig) {
	for _, source := range shared.ConfigSources {
		if found, ok := source.(config.SharedConfig); ok {
			profile = found
		}
	}
	for profile.Source != nil {
		profile = *profile.Source
	}
	return profile
}

const checkSource = "check the network, and the profile's SSO, role or credential_process"

func couldNotAsk(why error, next string) error {
	return hint.With(fmt.Errorf("%w: cannot get AWS credentials: %w", store.ErrUnreachable, why), "%s", next)
}

func needsUser(why error, next string) error {
	return hint.With(fmt.Errorf("%w: cannot get AWS credentials: %w", store.ErrAuth, why), "%s", next)
}

// sourceFailure tells a source that said no from one that could not be asked, which needs no new sign-in.
func sourceFailure(err error, profile config.SharedConfig) error {
	var process *processcreds.ProviderError
	if errors.As(err, &process) {
		return processFailure(process, profile.Profile)
	}
	service, a := lastService(err), answerOf(err)
	var send *smithyhttp.RequestSendError
	switch {
	case service == imds.ServiceID && a.status < http.StatusTooManyRequests: // where the chain ends, on EC2 or not
		return needsUser(errors.New("none were found"), "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or pass --profile, and run `ohmem login`")
	case errors.As(err, &send):
		return couldNotAsk(fmt.Errorf("%s: %w", service, send.Err), checkSource)
	case a.status != 0:
		err = fmt.Errorf("%s answered %s", service, a.Error())
		if !a.refusesCredentials() {
			return couldNotAsk(err, checkSource)
		}
	}
	// A role that is denied to someone who is signed in is not granted by signing in again.
	denied := a.status == http.StatusForbidden
	switch {
	case (profile.SSOSession != nil || profile.SSOStartURL != "") && !denied:
		return needsUser(fmt.Errorf("the SSO sign-in has expired or is missing: %w", err),
			"run `aws sso login --profile "+shellWord(profile.Profile)+"`, then `ohmem sync`")
	case profile.LoginSession != "" && !denied:
		return needsUser(err, "run `aws login --profile "+shellWord(profile.Profile)+"`, then `ohmem sync`")
	}
	return needsUser(err, "check that the profile's role may be used, and renew the keys or the web identity token that it starts from; then run `ohmem sync`")
}

// lastService names the innermost call that failed: a role's call to STS fails if its call to SSO does.
func lastService(err error) string {
	service := "the credential source"
	for call := (*smithy.OperationError)(nil); errors.As(err, &call); err = call.Err {
		service = call.ServiceID
	}
	return service
}

// refusesCredentials reports whether a token service itself said no, and not "later".
func (a answer) refusesCredentials() bool {
	if _, throttled := retry.DefaultThrottleErrorCodes[a.code]; throttled || a.throttled() {
		return false
	}
	switch a.code {
	case "", "UnknownError": // a proxy's page
		return false
	case "IDPCommunicationError", "SlowDownException", "RequestExpired":
		return false
	}
	return a.status >= http.StatusBadRequest && a.status < http.StatusInternalServerError
}

// processFailure takes a program that failed for one that is offline, since no exit status tells that
// from a refusal. The SDK's own message is left out: it quotes the program's output, secrets and all.
func processFailure(failure *processcreds.ProviderError, profile string) error {
	const notExecutable, notFound = 126, 127 // as sh reports them
	program := fmt.Sprintf("the credential_process of the profile %q", profile)
	var exit *exec.ExitError
	switch {
	case !errors.As(failure, &exit):
		return needsUser(fmt.Errorf("%s did not print credentials in the format that AWS defines", program), "run its command yourself, and correct it in ~/.aws/config")
	case exit.ExitCode() == notExecutable, exit.ExitCode() == notFound:
		return needsUser(fmt.Errorf("%s cannot be run (%w)", program, exit), "give the program's full path in ~/.aws/config")
	}
	return couldNotAsk(fmt.Errorf("%s failed (%w)", program, exit), "if the network is up, run its command yourself to see why; it may need a new sign-in")
}

var plainWord = regexp.MustCompile(`^[\w.@+/:-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
