package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Every machine signs in with these, and has the keys in its environment.
const (
	User      = "ada"
	Bucket    = "notes"
	AccessKey = "rig-access"
	SecretKey = "rig-secret"
)

// A Store is a place to sign in to.
type Store struct {
	URL      string
	Endpoint string // of an S3 store
	Dir      string // of a folder store, or a git store's bare repository
	KeyFile  string // if encrypted
}

// Kinds makes each kind of store that needs no server program, by name.
var Kinds = map[string]func(testing.TB) Store{"Folder": Folder, "S3": FakeS3, "Git": Git}

// Folder returns a folder store, which the first login creates.
func Folder(t testing.TB) Store {
	dir := filepath.Join(t.TempDir(), "store")
	return Store{URL: "file://" + dir, Dir: dir}
}

// Git returns an empty bare repository.
func Git(t testing.TB) Store {
	t.Helper()
	dir := t.TempDir()
	git(t, dir, "init", "--bare", "--template=")
	return Store{URL: "git+file://" + dir, Dir: dir}
}

// Encrypted returns the same place, with a new key.
func (s Store) Encrypted(t testing.TB) Store {
	t.Helper()
	dir := t.TempDir()
	s.KeyFile = filepath.Join(dir, "key")
	keygen := exec.Command(Binary(t), "keygen", s.KeyFile)
	keygen.Env = append(baseEnvironment(dir), "GORACE=atexit_sleep_ms=0")
	succeed(t, keygen)
	return s
}

// LoginArgs returns the arguments that sign in. A flag appended to them overrides theirs.
func (s Store) LoginArgs() []string {
	args := []string{"login", s.URL, "--user", User}
	if s.Endpoint != "" {
		args = append(args, "--endpoint", s.Endpoint)
	}
	if s.KeyFile != "" {
		args = append(args, "--key-file", s.KeyFile)
	}
	return args
}

// Objects returns all that the store's provider can see. For git that is the list of branches and
// one dump of every object, commits and trees included.
func (s Store) Objects(t testing.TB) (objects Notes) {
	t.Helper()
	switch {
	case s.Endpoint != "":
		return s.bucketObjects(t)
	case strings.HasPrefix(s.URL, "git+"):
		return Notes{"refs": git(t, s.Dir, "for-each-ref"), "objects": git(t, s.Dir, "cat-file", "--batch-all-objects", "--batch")}
	}
	Eventually(t, func() (err error) { // a temporary file may go during the walk
		objects, err = ReadTree(s.Dir)
		return err
	})
	return objects
}

// Put writes an object of a folder or a bucket directly, by its key in [Store.Objects].
func (s Store) Put(t testing.TB, key, body string) {
	t.Helper()
	if s.Endpoint != "" {
		s.bucketPut(t, key, body)
		return
	}
	writeFile(t, filepath.Join(s.Dir, key), body)
}

// Delete removes an object of a folder or a bucket directly.
func (s Store) Delete(t testing.TB, key string) {
	t.Helper()
	if s.Endpoint != "" {
		s.bucketDelete(t, key)
		return
	}
	Check(t, os.Remove(filepath.Join(s.Dir, key)))
}
