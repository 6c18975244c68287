package s3

import (
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/crypt"
	st "ohmem/sync/internal/store/storetest"
)

// startMinIO returns the administrator's way into a real server's empty bucket.
func startMinIO(t testing.TB) Config {
	st.Need(t, "minio")
	address := "127.0.0.1:" + freePorts(t, 1)[0]
	server := exec.Command("minio", "server", "--quiet", "--address", address, t.TempDir())
	server.Env = []string{"HOME=" + t.TempDir(), "MINIO_ROOT_USER=admin", "MINIO_ROOT_PASSWORD=admin-secret", "MINIO_UPDATE=off", "MINIO_BROWSER=off"}
	return startServer(t, server, address)
}

func freePorts(t testing.TB, n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		st.Want(t, err, nil)
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// startServer runs a real server until the test ends, and makes a bucket in it.
func startServer(t testing.TB, server *exec.Cmd, address string) Config {
	st.Want(t, server.Start(), nil)
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })

	c := Config{Place: Place{Bucket: "notes"}, User: "ada", Endpoint: "http://" + address, AccessKeyID: "admin", SecretAccessKey: "admin-secret"}
	client := connect(t, c).client
	eventually(t, func() error {
		_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &c.Bucket})
		if answerOf(err).code == "BucketAlreadyOwnedByYou" { // by a try whose answer came too late
			return nil
		}
		return err
	})
	return c
}

func eventually(t testing.TB, try func() error) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err := try(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// addUser gives name the first policy under a heading of docs/stores.md, and returns that user's way in.
func addUser(t *testing.T, admin Config, name, heading string) Config {
	st.Need(t, "mc")
	text, err := os.ReadFile("../../../../docs/stores.md")
	st.Want(t, err, nil)
	_, section, _ := strings.Cut(string(text), "\n## "+heading+"\n")
	_, policy, _ := strings.Cut(section, "```json\n")
	policy, _, _ = strings.Cut(policy, "```")
	dir := t.TempDir()
	st.Want(t, os.WriteFile(filepath.Join(dir, "policy.json"), []byte(policy), 0o600), nil)
	for _, args := range [][]string{
		{"admin", "policy", "create", "home", name, "policy.json"},
		{"admin", "user", "add", "home", name, name + "-secret"},
		{"admin", "policy", "attach", "home", name, "--user", name},
	} {
		mc := exec.Command("mc", args...)
		mc.Dir, mc.Env = dir, append(os.Environ(), "HOME="+dir, "MC_UPDATE=off", "MC_HOST_home="+strings.Replace(admin.Endpoint, "//", "//admin:admin-secret@", 1))
		if out, err := mc.CombinedOutput(); err != nil {
			t.Fatalf("mc %s: %v: %s", args, err, out)
		}
	}
	admin.User, admin.AccessKeyID, admin.SecretAccessKey = name, name, name+"-secret"
	return admin
}

func wantReach(t *testing.T, c Config, want bool) {
	t.Helper()
	if got, err := connect(t, c).ReachesOthers(t.Context()); got != want || err != nil {
		t.Errorf("%s reaches others: %v, %v", c.AccessKeyID, got, err)
	}
}

func TestMinIO(t *testing.T) {
	t.Parallel()
	admin := startMinIO(t)
	checkServer(t, admin)
	t.Run("ThePoliciesInTheDocsConfineEachUser", func(t *testing.T) {
		wantReach(t, admin, true)
		for name, heading := range map[string]string{"bob": "MinIO", "eve": "Amazon S3"} {
			checkConfined(t, addUser(t, admin, name, heading))
		}
	})
}

// checkServer is what every real server must pass.
func checkServer(t *testing.T, admin Config) {
	t.Run("Conformance", func(t *testing.T) {
		st.Want(t, connect(t, admin).ProbeWrites(t.Context()), nil)
		st.Run(t, func(t *testing.T) st.Machine {
			project := rand.Text()
			return func() store.Store {
				h := connect(t, admin)
				h.transport.patience = time.Minute // the server shares its processors with every other test
				return h.Open(project)
			}
		})
	})
	t.Run("EveryCharacterOfANameIsSigned", func(t *testing.T) {
		c := admin
		c.Prefix, c.User = "my team/é 100% #1 (a=b&c)~", "ada+notes@example.com"
		s := connect(t, c).Open("p")
		st.Put(t, s, "log/x", "x")
		st.WantObject(t, s, "log/x", "x")
		if objects, err := s.List(t.Context(), "log/"); err != nil || len(objects) != 1 {
			t.Errorf("listed %v, %v", objects, err)
		}
	})
	t.Run("AMissingBucketIsNotAnEmptyStore", func(t *testing.T) {
		c := admin
		c.Bucket = "missing"
		st.WantHint(t, st.ManifestErr(t, connect(t, c).Open("p"), ""), store.ErrUnreachable, "create the bucket")
	})
	t.Run("AWrongSecretIsRefused", func(t *testing.T) {
		c := admin
		c.SecretAccessKey = "wrong"
		st.WantHint(t, st.ManifestErr(t, connect(t, c).Open("p"), ""), store.ErrAuth, "login")
	})
}

func checkConfined(t *testing.T, c Config) {
	own := connect(t, c)
	st.Want(t, own.ProbeWrites(t.Context()), nil)
	st.Want(t, st.ManifestErr(t, own.Open("p"), ""), store.ErrNotFound)
	st.Swap(t, own.Open("p"), "", "mine")
	if projects, err := own.Projects(t.Context()); err != nil || len(projects) != 1 || projects[0] != "p" {
		t.Errorf("%s has the projects %q, %v", c.User, projects, err)
	}
	wantReach(t, c, false)
	for _, c.User = range []string{"ada", c.User + "by"} {
		other := connect(t, c)
		_, listErr := other.Projects(t.Context())
		for _, err := range []error{listErr, other.ProbeWrites(t.Context()), st.ManifestErr(t, other.Open("p"), "")} {
			st.WantHint(t, err, store.ErrAuth, "users/"+c.User+"/")
		}
	}
}

func BenchmarkFirstPushOf1000Notes(b *testing.B) {
	home, file, body := connect(b, startMinIO(b)), filepath.Join(b.TempDir(), "key"), make([]byte, 2048)
	st.Want(b, crypt.GenerateKey(file), nil)
	key, err := crypt.LoadKey(file)
	st.Want(b, err, nil)
	push := func(s store.Store) float64 {
		start := time.Now()
		st.InParallel(b, 1000, func(key store.Key) error { return s.Put(b.Context(), key, body) })
		st.Swap(b, s, "", "one")
		return time.Since(start).Seconds()
	}
	var plain, encrypted float64
	for b.Loop() {
		plain += push(home.Open(rand.Text()))
		encrypted += push(crypt.Wrap(home.Open(rand.Text()), key, "p"))
	}
	b.ReportMetric(plain/float64(b.N), "plain-s/op")
	b.ReportMetric(encrypted/plain, "encrypted/plain")
}
