package s3

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

const profiles = `
[profile keys]
aws_access_key_id = BASE
aws_secret_access_key = s
[profile role]
role_arn = arn:aws:iam::123456789012:role/notes
source_profile = keys
[profile mfa]
role_arn = arn:aws:iam::123456789012:role/notes
source_profile = keys
mfa_serial = arn:aws:iam::123456789012:mfa/ada
[profile web]
role_arn = arn:aws:iam::123456789012:role/notes
web_identity_token_file = HOME/jwt
[profile process]
credential_process = sh HOME/process
[profile sso]
sso_session = work
sso_account_id = 123456789012
sso_role_name = notes
[profile sso-role]
role_arn = arn:aws:iam::123456789012:role/notes
source_profile = sso
[profile old-sso]
sso_start_url = https://work.invalid/start
sso_region = us-east-1
sso_account_id = 123456789012
sso_role_name = notes
[sso-session work]
sso_start_url = https://work.invalid/start
sso_region = us-east-1
`

// An awsHome is a home directory with those profiles, whose token services are all one stand-in.
type awsHome struct {
	t   *testing.T
	dir string
}

func newAWSHome(t *testing.T, tokens http.HandlerFunc) awsHome {
	h := awsHome{t, t.TempDir()}
	server := httptest.NewServer(tokens)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"HOME": h.dir, "AWS_CONFIG_FILE": filepath.Join(h.dir, "config"), "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(h.dir, "credentials"),
		// The SDK does not apply AWS_ENDPOINT_URL to its token services.
		"AWS_ENDPOINT_URL_STS": server.URL, "AWS_ENDPOINT_URL_SSO": server.URL, "AWS_ENDPOINT_URL_SSO_OIDC": server.URL,
		"AWS_REGION": "us-east-1", "AWS_MAX_ATTEMPTS": "1",
	} {
		t.Setenv(name, value)
	}
	h.write("config", strings.ReplaceAll(profiles, "HOME", h.dir))
	h.write("jwt", "a.b.c")
	h.write("process", `echo '{"Version":1,"AccessKeyId":"ISSUED","SecretAccessKey":"s"}'`)
	h.signIn(time.Hour, "")
	return h
}

func (h awsHome) write(name, text string) {
	file := filepath.Join(h.dir, name)
	st.Want(h.t, os.MkdirAll(filepath.Dir(file), 0o700), nil)
	st.Want(h.t, os.WriteFile(file, []byte(text), 0o600), nil)
}

// signIn leaves what `aws sso login` does.
func (h awsHome) signIn(lasts time.Duration, refreshToken string) {
	for _, key := range []string{"work", "https://work.invalid/start"} {
		file, err := ssocreds.StandardCachedTokenFilepath(key)
		st.Want(h.t, err, nil)
		h.write(strings.TrimPrefix(file, h.dir), fmt.Sprintf(`{"accessToken":"t","expiresAt":%q,"refreshToken":%q,"clientId":"c","clientSecret":"s"}`,
			time.Now().Add(lasts).UTC().Format(time.RFC3339), refreshToken))
	}
}

// issue answers as STS, SSO and SSO's OIDC service do when all is well.
func issue(w http.ResponseWriter, r *http.Request) {
	expiry := time.Now().Add(time.Hour)
	switch r.URL.Path {
	case "/token":
		fmt.Fprint(w, `{"accessToken":"t","expiresIn":3600,"refreshToken":"r"}`)
	case "/federation/credentials":
		fmt.Fprintf(w, `{"roleCredentials":{"accessKeyId":"ISSUED","secretAccessKey":"s","sessionToken":"t","expiration":%d}}`, expiry.UnixMilli())
	default:
		fmt.Fprintf(w, `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>ISSUED</AccessKeyId><SecretAccessKey>s</SecretAccessKey>`+
			`<SessionToken>t</SessionToken><Expiration>%[2]s</Expiration></Credentials></%[1]sResult></%[1]sResponse>`,
			r.FormValue("Action"), expiry.UTC().Format(time.RFC3339))
	}
}

// deny answers with an error in the form of the service that was asked.
func deny(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>no</Message></Error></ErrorResponse>", code)
			return
		}
		w.Header().Set("X-Amzn-Errortype", code)
		w.WriteHeader(status)
		fmt.Fprint(w, `{"message":"no"}`)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func proxyPage(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "<html><body>Blocked by your network</body></html>", http.StatusForbidden)
}

// takingOnly is a bucket to which every other key has expired.
func takingOnly(key string) quirk {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.Contains(r.Header.Get("Authorization"), "="+key+"/") {
			refuse(w, r, http.StatusBadRequest, "ExpiredToken")
			return
		}
		next.ServeHTTP(w, r)
	}
}

func (f *fake) as(profile string) Config {
	c := f.Config
	c.AccessKeyID, c.SecretAccessKey, c.Profile = "", "", profile
	return c
}

func TestEachSourceGivesCredentials(t *testing.T) {
	h, f := newAWSHome(t, issue), serve(t, takingOnly("ISSUED"))
	for _, profile := range []string{"role", "web", "process", "sso", "sso-role", "old-sso"} {
		st.Want(t, st.ManifestErr(t, connect(t, f.as(profile)).Open("p"), ""), store.ErrNotFound)
	}
	h.signIn(-time.Hour, "still good")
	st.Want(t, st.ManifestErr(t, connect(t, f.as("sso")).Open("p"), ""), store.ErrNotFound)
}

func TestASourceThatRefusesIsToldFromOneThatCannotBeAsked(t *testing.T) {
	expired := func(refreshToken string) func(awsHome) { return func(h awsHome) { h.signIn(-time.Hour, refreshToken) } }
	process := func(script string) func(awsHome) { return func(h awsHome) { h.write("process", script) } }
	without := func(name string) func(awsHome) {
		return func(h awsHome) { st.Want(h.t, os.RemoveAll(filepath.Join(h.dir, name)), nil) }
	}
	const ssoLogin = "`aws sso login --profile sso`"
	for _, c := range []struct {
		profile, what string
		tokens        http.HandlerFunc
		prepare       func(awsHome)
		want          error
		hint          string
	}{
		{"role", "offline", hangUp, nil, store.ErrUnreachable, "network"},
		{"role", "behind a proxy", proxyPage, nil, store.ErrUnreachable, "network"},
		{"role", "throttled", deny(400, "Throttling"), nil, store.ErrUnreachable, "network"},
		{"role", "failing", deny(503, "ServiceUnavailable"), nil, store.ErrUnreachable, "network"},
		{"role", "denied", deny(403, "AccessDenied"), nil, store.ErrAuth, "role"},
		{"web", "offline", hangUp, nil, store.ErrUnreachable, "network"},
		{"web", "issuer down", deny(400, "IDPCommunicationError"), nil, store.ErrUnreachable, "network"},
		{"web", "expired", deny(400, "ExpiredTokenException"), nil, store.ErrAuth, "web identity token"},
		{"web", "no token", issue, without("jwt"), store.ErrAuth, "web identity token"},
		{"process", "offline", issue, process("exit 1"), store.ErrUnreachable, "run its command"},
		{"process", "not installed", issue, process("exit 127"), store.ErrAuth, "full path"},
		{"process", "garbled", issue, process("echo SecretAccessKey=hunter2"), store.ErrAuth, "run its command"},
		{"sso", "offline", hangUp, nil, store.ErrUnreachable, "network"},
		{"sso", "behind a proxy", proxyPage, nil, store.ErrUnreachable, "network"},
		{"sso", "throttled", deny(429, "TooManyRequestsException"), nil, store.ErrUnreachable, "network"},
		{"sso", "offline at a refresh", hangUp, expired("r"), store.ErrUnreachable, "network"},
		{"sso", "refresh refused", deny(400, "InvalidGrantException"), expired("r"), store.ErrAuth, ssoLogin},
		{"sso", "expired", issue, expired(""), store.ErrAuth, ssoLogin},
		{"sso", "revoked", deny(401, "UnauthorizedException"), nil, store.ErrAuth, ssoLogin},
		{"sso", "never signed in", issue, without(".aws"), store.ErrAuth, ssoLogin},
		{"sso", "not assigned", deny(403, "ForbiddenException"), nil, store.ErrAuth, "role"},
		{"sso-role", "offline", hangUp, nil, store.ErrUnreachable, "network"},
		{"sso-role", "revoked", deny(401, "UnauthorizedException"), nil, store.ErrAuth, ssoLogin},
		{"sso-role", "never signed in", issue, without(".aws"), store.ErrAuth, ssoLogin},
		{"old-sso", "expired", issue, expired(""), store.ErrAuth, "`aws sso login --profile old-sso`"},
	} {
		t.Run(c.profile+" "+c.what, func(t *testing.T) {
			h, f := newAWSHome(t, c.tokens), serve(t, faithful)
			if c.prepare != nil {
				c.prepare(h)
			}
			home := connect(t, f.as(c.profile))
			_, err := home.Projects(t.Context())
			st.WantHint(t, err, c.want, c.hint)
			st.WantHint(t, st.ManifestErr(t, home.Open("p"), ""), c.want, c.hint)
			f.wantRequests(t, 0)
			if strings.Contains(err.Error(), "hunter2") {
				t.Error("the message holds a secret")
			}
		})
	}
}

func TestARoleThatAsksForACodeIsRefusedForThatReason(t *testing.T) {
	newAWSHome(t, issue)
	_, err := New(t.Context(), serve(t, faithful).as("mfa"))
	st.WantHint(t, err, store.ErrAuth, "MFA")
}

func TestAnExpiredTokenIsRenewedFromTheRewrittenFile(t *testing.T) {
	for name, request := range map[string]func(store.Store) error{
		"swap":   func(s store.Store) error { return st.SwapErr(t, s, "", "x") },
		"delete": func(s store.Store) error { return s.Delete(t.Context(), "log/x") },
		"list":   func(s store.Store) error { _, err := s.List(t.Context(), "log/"); return err },
	} {
		t.Run(name, func(t *testing.T) {
			h, f := newAWSHome(t, issue), serve(t, takingOnly("NEW"))
			s := connect(t, f.as("keys")).Open("p")
			st.WantHint(t, request(s), store.ErrAuth, "login")
			f.wantRequests(t, 2)
			h.write("credentials", "[keys]\naws_access_key_id = NEW\naws_secret_access_key = s\n")
			st.Want(t, request(s), nil)
			f.wantRequests(t, 2)
		})
	}
}
