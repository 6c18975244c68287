package s3

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// A Config says how to reach one user's part of a bucket.
type Config struct {
	Place
	User                         string
	Endpoint                     string // "" for AWS
	Region, Profile              string
	AccessKeyID, SecretAccessKey string // if set, the AWS credential chain is not consulted
}

// newClient reads the AWS configuration. Only credentials, region and CA bundle are taken from it:
// an endpoint left in the environment must not send notes somewhere new.
func newClient(ctx context.Context, c Config) (*s3.Client, *transport, error) {
	shared, err := c.load(ctx)
	if err != nil {
		err = fmt.Errorf("%w: the AWS configuration is unusable: %w", store.ErrAuth, err)
		return nil, nil, hint.With(err, "check AWS_PROFILE, AWS_CA_BUNDLE, ~/.aws/config and the profile named at `ohmem login`")
	}
	transport := newTransport(shared.HTTPClient)
	options := s3.Options{
		Region:      c.region(shared.Region),
		Credentials: classifiedCredentials{shared.Credentials},
		HTTPClient:  transport,

		// The retry wrapper decides what is tried again.
		Retryer: aws.NopRetryer{},

		// Compatible stores fail on the checksums that the SDK adds by default.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if c.Endpoint != "" {
		options.BaseEndpoint, options.UsePathStyle = &c.Endpoint, true
	}
	return s3.New(options), transport, nil
}

func (c Config) region(configured string) string {
	if isR2(c.Endpoint) {
		return cmp.Or(c.Region, "auto")
	}
	return cmp.Or(c.Region, configured, "us-east-1")
}

// load reads no AWS file for a static key, which so works whatever profile a later shell names.
func (c Config) load(ctx context.Context) (aws.Config, error) {
	if c.AccessKeyID != "" {
		client, err := clientTrusting(os.Getenv("AWS_CA_BUNDLE"))
		return aws.Config{Credentials: credentials.NewStaticCredentialsProvider(c.AccessKeyID, c.SecretAccessKey, ""), HTTPClient: client}, err
	}
	return config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(c.Profile),
		// The chain ends at EC2's metadata service. Off EC2, one try is enough to say so.
		config.WithEC2RoleCredentialOptions(func(o *ec2rolecreds.Options) {
			o.Client = imds.New(imds.Options{Retryer: aws.NopRetryer{}, EnableFallback: aws.TrueTernary})
		}),
	)
}

// clientTrusting returns a client that trusts the authorities in bundle, if one is named.
func clientTrusting(bundle string) (aws.HTTPClient, error) {
	client := awshttp.NewBuildableClient()
	if bundle == "" {
		return client, nil
	}
	text, err := os.ReadFile(bundle)
	roots := x509.NewCertPool()
	if err == nil && !roots.AppendCertsFromPEM(text) {
		err = fmt.Errorf("%s holds no certificate", bundle)
	}
	return client.WithTransportOptions(func(t *http.Transport) { t.TLSClientConfig.RootCAs = roots }), err
}

// classifiedCredentials tells credentials that are missing or expired from a token service that
// cannot be reached just now, which needs no new sign-in.
type classifiedCredentials struct{ aws.CredentialsProvider }

// credentialsError carries a finished error through the SDK's wrapping.
type credentialsError struct{ error }

func (c classifiedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	ctx, cancel := context.WithTimeout(ctx, credentialsPatience)
	defer cancel()
	found, err := c.CredentialsProvider.Retrieve(ctx)
	var call *smithy.OperationError
	switch {
	case err == nil:
		return found, nil
	case errors.As(err, &call) && call.ServiceID == imds.ServiceID:
		err = fmt.Errorf("%w: no AWS credentials were found", store.ErrAuth)
	case ctx.Err() != nil, errors.As(err, new(net.Error)) && call != nil:
		err = fmt.Errorf("%w: fetching AWS credentials: %w", store.ErrUnreachable, err)
		return found, credentialsError{hint.With(err, "check the network, and the profile's SSO, role or credential_process")}
	default:
		err = fmt.Errorf("%w: %w", store.ErrAuth, err)
	}
	return found, credentialsError{hint.With(err, "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or pass --profile, and run `ohmem login`")}
}
