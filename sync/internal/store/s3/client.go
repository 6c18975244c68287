package s3

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/middleware"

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
func newClient(ctx context.Context, c Config, keys *keyring) (*s3.Client, *transport, error) {
	shared, err := c.load(ctx)
	if err != nil {
		return nil, nil, err
	}
	transport := newTransport(shared.HTTPClient)
	options := s3.Options{
		Region:      c.region(shared.Region),
		Credentials: keys,
		HTTPClient:  transport,

		// The retry wrapper decides what is tried again.
		Retryer: aws.NopRetryer{},

		// Compatible stores fail on the checksums that the SDK adds by default.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,

		APIOptions: []func(*middleware.Stack) error{omitAcceptEncoding},
	}
	if c.Endpoint != "" {
		options.BaseEndpoint, options.UsePathStyle = &c.Endpoint, true
	}
	return s3.New(options), transport, nil
}

// omitAcceptEncoding leaves out a header that the SDK signs, and that Google's front end and some proxies
// rewrite. Good credentials would be refused as a wrong signature.
func omitAcceptEncoding(stack *middleware.Stack) error {
	_, err := stack.Finalize.Remove("DisableAcceptEncodingGzip")
	return err
}

func (c Config) region(configured string) string {
	if isR2(c.Endpoint) {
		return cmp.Or(c.Region, "auto")
	}
	return cmp.Or(c.Region, configured, "us-east-1")
}

func (c Config) load(ctx context.Context) (aws.Config, error) {
	shared, err := c.read(ctx)
	if err == nil {
		return shared, nil
	}
	next := "check AWS_PROFILE, AWS_CA_BUNDLE, ~/.aws/config and the profile named at `ohmem login`"
	if errors.As(err, new(config.AssumeRoleTokenProviderNotSetError)) {
		err = errors.New("the profile's role asks for an MFA code, which sync cannot type")
		next = "sign in with a profile whose credential_process keeps the MFA session, or with one that has no mfa_serial"
	}
	return shared, hint.With(fmt.Errorf("%w: the AWS configuration is unusable: %w", store.ErrAuth, err), "%s", next)
}

// read opens no AWS file for a static key, which so works whatever profile a later shell names.
func (c Config) read(ctx context.Context) (aws.Config, error) {
	if c.AccessKeyID != "" {
		client, err := clientTrusting(os.Getenv("AWS_CA_BUNDLE"))
		return aws.Config{Credentials: credentials.NewStaticCredentialsProvider(c.AccessKeyID, c.SecretAccessKey, ""), HTTPClient: client}, err
	}
	return config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(c.Profile),
		config.WithProcessCredentialOptions(func(o *processcreds.Options) { o.Timeout = credentialsPatience }),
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
