package s3

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// The SDK reads any web page as an empty listing, and its paginator stops quietly at a page that
// leads nowhere. Either would pass for objects that are gone.
var errBrokenListing = errors.New("its answer is not a complete S3 listing")

// eachPage visits all of a listing, or returns an error for classify.
func (h *Home) eachPage(ctx context.Context, prefix string, delimiter *string, visit func(*s3.ListObjectsV2Output)) error {
	input := &s3.ListObjectsV2Input{Bucket: &h.Bucket, Prefix: &prefix, Delimiter: delimiter}
	for followed := map[string]bool{"": true}; ; {
		page, err := renewingOnce(ctx, h.keys, func() (*s3.ListObjectsV2Output, error) { return h.client.ListObjectsV2(ctx, input) })
		switch {
		case answerOf(err).missing() && input.ContinuationToken == nil: // how some servers say that the prefix is empty
			return nil
		case err != nil:
			return err
		case page.Name == nil && page.IsTruncated == nil:
			return errBrokenListing
		}
		if visit(page); !aws.ToBool(page.IsTruncated) {
			return nil
		}
		next := aws.ToString(page.NextContinuationToken)
		if followed[next] {
			return errBrokenListing
		}
		followed[next], input.ContinuationToken = true, &next
	}
}

// exists asks a listing whether there is an object of that name.
func (h *Home) exists(ctx context.Context, name string) (found bool, err error) {
	err = h.eachPage(ctx, name, nil, func(page *s3.ListObjectsV2Output) {
		found = found || slices.ContainsFunc(page.Contents, func(row types.Object) bool { return aws.ToString(row.Key) == name })
	})
	return found, err
}
