package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

const regionHeader = "X-Amz-Bucket-Region"

// An answer is what a server said to a request that failed. Its status is 0 if it said nothing.
type answer struct {
	status                int
	code, message, region string
}

func answerOf(err error) (a answer) {
	if errors.As(err, &a) {
		return a
	}
	var response *smithyhttp.ResponseError
	if errors.As(err, &response) && response.Response != nil && response.Response.Response != nil {
		a.status, a.region = response.HTTPStatusCode(), response.Response.Header.Get(regionHeader)
	}
	var api smithy.APIError
	if errors.As(err, &api) {
		a.code, a.message = api.ErrorCode(), api.ErrorMessage()
	}
	return a
}

func (a answer) Error() string { return fmt.Sprintf("%d %.60s %.200q", a.status, a.code, a.message) }

// missing is true only of the object: a bare 404 may come from any web server.
func (a answer) missing() bool { return a.code == "NoSuchKey" }

// denied means that the credentials are genuine, and may not do this.
func (a answer) denied() bool { return a.code == "AccessDenied" && !a.overQuota() }

// overQuota is a 403 about the account, which no other credentials would get past.
func (a answer) overQuota() bool {
	switch a.code {
	case "AccountProblem", "AllAccessDisabled", "UserProjectAccountProblem", "NotEntitled", "QuotaExceeded":
		return true
	}
	return strings.Contains(a.message, "cap exceeded") // B2, whose code for it is AccessDenied
}

// intercepted is a 403 without S3's error document, as from a proxy or a hotel's network. The SDK
// makes up a code for it from the status.
func (a answer) intercepted() bool {
	return a.status == http.StatusForbidden && (a.code == "" || a.code == "Forbidden" || a.code == "UnknownError")
}

func (a answer) unsupported() bool {
	return a.status == http.StatusNotImplemented || a.code == "NotImplemented"
}

func (a answer) throttled() bool {
	return a.status == http.StatusTooManyRequests || a.code == "SlowDown" || a.code == "SlowDownWrite"
}

// collided means that another request was at work on the object. R2 also gives 409 for a bucket
// lock, and that does not pass.
func (a answer) collided() bool { return a.status == http.StatusConflict && !a.locked() }

func (a answer) locked() bool { return a.code == "ObjectLockedByBucketPolicy" }

func (a answer) wrongRegion() bool {
	switch a.code {
	case "PermanentRedirect", "TemporaryRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "InvalidRegionName":
		return true
	}
	return false
}

// lostRace covers every way in which a conditional write certainly did not happen.
func (a answer) lostRace() bool {
	return a.status == http.StatusPreconditionFailed || a.collided() || a.missing() || a.throttled()
}

// expired means that temporary credentials have run out.
func (a answer) expired() bool {
	switch a.code {
	case "ExpiredToken", "InvalidToken", "TokenRefreshRequired", "InvalidTokenId":
		return true
	}
	return false
}

func (a answer) badCredentials() bool {
	if a.code == "InvalidArgument" { // R2, of a key with the wrong length
		return strings.Contains(a.message, "access key")
	}
	return a.expired() || a.status == http.StatusUnauthorized || a.status == http.StatusForbidden
}

// classify turns the SDK's error about the object or prefix name into a store's.
func (h *Home) classify(ctx context.Context, name string, err error) error {
	var credentials credentialsError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &credentials):
		return credentials.error
	}
	if a := answerOf(err); a.status >= http.StatusMultipleChoices {
		return h.refusal(name, a)
	}
	var send *smithyhttp.RequestSendError
	if errors.As(err, &send) {
		err = send.Err
	}
	err = fmt.Errorf("%w: %s: %w", store.ErrUnreachable, h.server(), err)
	return hint.With(err, "check the network and the endpoint; the notes are safe on this machine meanwhile")
}

func (h *Home) refusal(name string, a answer) error {
	as := func(kind error, next string, args ...any) error {
		return hint.With(fmt.Errorf("%w: %s answered %s for s3://%s/%s", kind, h.server(), a.Error(), h.Bucket, name), next, args...)
	}
	switch {
	case a.missing():
		return fmt.Errorf("%s is %w", name, store.ErrNotFound)
	case a.code == "NoSuchBucket", a.code == "InvalidBucketName":
		err := fmt.Errorf("%w: %s has no bucket %s", store.ErrUnreachable, h.server(), h.Bucket)
		return hint.With(err, "create the bucket, or check its name and --endpoint")
	case a.code == "RequestTimeTooSkewed":
		return as(store.ErrUnreachable, "set this machine's clock")
	case a.wrongRegion() && h.Endpoint != "":
		return as(store.ErrUnreachable, "sign in again with --region %s, and with that region's --endpoint if it has its own", cmp.Or(a.region, "set to the bucket's region"))
	case a.wrongRegion():
		return as(store.ErrUnreachable, "sign in again with --region %s", cmp.Or(a.region, "set to the bucket's region"))
	case a.locked():
		return as(store.ErrPolicy, "remove the bucket's lock rule: the manifest has to be replaced at every push")
	case a.code == "InvalidObjectState": // a 403 that no sign-in fixes
		return as(store.ErrPolicy, "restore the object from its archive class, and remove the lifecycle rule that moved it")
	case a.overQuota():
		return as(store.ErrPolicy, "check the account's billing, quota and caps with the provider, then run `ohmem sync`")
	case a.intercepted():
		return as(store.ErrUnreachable, "this answer did not come from an S3 server; check the endpoint, and that no proxy or sign-in page is in the way")
	case a.denied():
		return as(store.ErrAuth, "sign in with credentials that may list, read and write %s/", h.name(store.UserDir(h.User)))
	case a.badCredentials():
		return as(store.ErrAuth, "run `ohmem login` with current credentials")
	case a.unsupported():
		return as(store.ErrPolicy, "use a store with conditional writes, such as R2, S3 or MinIO")
	case a.status == http.StatusRequestEntityTooLarge, a.code == "EntityTooLarge":
		return as(store.ErrPolicy, "let the server, and any proxy in front of it, accept uploads of a few MiB")
	case a.throttled():
		return as(store.ErrThrottled, "the server is limiting the rate of requests; try again later")
	case a.status >= http.StatusInternalServerError, a.collided(), a.code == "RequestTimeout":
		return as(store.ErrUnreachable, "the server is busy, full or failing; try again later")
	default:
		return as(store.ErrUnreachable, "check that the endpoint is the server's S3 API, and the bucket's quota and settings")
	}
}

func (h *Home) server() string { return cmp.Or(h.Endpoint, "AWS S3") }
