package crypt

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/folder"
	st "ohmem/sync/internal/store/storetest"
)

const note store.Key = "objects/launchplan/firstdraft.md"

const text = "the launch is on Tuesday\r\n\x00no final newline"

type fixture struct {
	home       folder.Home
	keyFile    string
	key        *Key
	raw, store store.Store
}

func newKey(t testing.TB) (string, *Key) {
	file := filepath.Join(t.TempDir(), "key")
	st.Want(t, GenerateKey(file), nil)
	key, err := LoadKey(file)
	st.Want(t, err, nil)
	return file, key
}

func identityIn(t *testing.T, file string) *age.X25519Identity {
	identity, err := readIdentity(file)
	st.Want(t, err, nil)
	return identity
}

func empty(t *testing.T) (f fixture) {
	f.home = folder.Home{Dir: t.TempDir(), User: "ada"}
	_, err := f.home.Prepare()
	st.Want(t, err, nil)
	f.keyFile, f.key = newKey(t)
	f.raw, f.store = f.home.Open("p"), Wrap(f.home.Open("p"), f.key, "p")
	return f
}

func filled(t *testing.T) fixture {
	f := empty(t)
	st.Put(t, f.store, note, text)
	st.Swap(t, f.store, "", `{"machine":"laptop"}`)
	return f
}

func (f fixture) sealer() sealer { return sealer{f.key, "p"} }

func sealed(t testing.TB, s sealer, key store.Key, body string) string {
	data, err := s.seal(key, []byte(body))
	st.Want(t, err, nil)
	return string(data)
}

// forged is what someone can make who knows only the public recipient.
func forged(t *testing.T, key *Key, plain string) string {
	var out bytes.Buffer
	w, err := age.Encrypt(&out, key.identity.Recipient())
	st.Want(t, err, nil)
	fmt.Fprint(w, plain)
	st.Want(t, w.Close(), nil)
	return out.String()
}

func TestConformance(t *testing.T) {
	for name, wrap := range map[string]func(fixture) store.Store{
		"Encrypted": func(f fixture) store.Store { return Wrap(f.home.Open("p"), f.key, "p") },
		"Plain":     func(f fixture) store.Store { return Plain(f.home.Open("p")) },
	} {
		t.Run(name, func(t *testing.T) {
			st.Run(t, func(t *testing.T) st.Machine {
				f := empty(t)
				return func() store.Store { return wrap(f) }
			})
		})
	}
}

func TestTheStoreHoldsNoNameOrText(t *testing.T) {
	f, everything := filled(t), ""
	st.Want(t, filepath.WalkDir(f.home.Dir, func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(name) // a directory has only its name
		everything += name + string(data)
		return err
	}), nil)
	if n := strings.Count(everything, ageIntro); n != 2 {
		t.Fatalf("found %d age files, want 2", n)
	}
	for _, secret := range []string{"launch", "firstdraft", "Tuesday", "laptop", identityIn(t, f.keyFile).Recipient().String()} {
		if strings.Contains(everything, secret) {
			t.Errorf("the store reveals %q", secret)
		}
	}
}

func TestAKeyThatDoesNotFitNeverReadsAsEmpty(t *testing.T) {
	encrypted, plain := filled(t), empty(t)
	st.Swap(t, plain.raw, "", "{}")
	st.WantHint(t, st.ManifestErr(t, Plain(encrypted.raw), ""), store.ErrKey, "--key-file")
	for _, s := range []store.Store{Wrap(encrypted.raw, plain.key, "p"), plain.store} {
		_, listErr := s.List(t.Context(), "objects/")
		for _, err := range []error{listErr, st.GetErr(t, s, note), st.ManifestErr(t, s, "")} {
			st.WantHint(t, err, store.ErrKey, "--key-file")
		}
	}
}

func TestNothingCanTakeAnObjectsPlace(t *testing.T) {
	f := filled(t)
	_, otherKey := newKey(t)
	genuine := sealed(t, f.sealer(), note, text)
	for name, impostor := range map[string]string{
		"another object":      sealed(t, f.sealer(), "objects/launchplan/other.md", text),
		"another project's":   sealed(t, sealer{f.key, "q"}, note, text),
		"another key's":       sealed(t, sealer{otherKey, "p"}, note, text),
		"forged":              forged(t, f.key, fmt.Sprintf("ohmem 1 %s %s\nlies", note, f.sealer().mac(f.key.binding, note, []byte(text)))),
		"forged with no line": forged(t, f.key, "lies"),
		"cut short":           genuine[:len(genuine)-1],
		"plain":               text,
		"empty":               "",
	} {
		t.Run(name, func(t *testing.T) {
			st.Put(t, f.raw, f.sealer().hide(note), impostor)
			st.Want(t, st.GetErr(t, f.store, note), store.ErrDamaged)
			if objects, err := f.store.List(t.Context(), "objects/"); err != nil || len(objects) != 0 {
				t.Errorf("listed %v, %v", objects, err)
			}
		})
	}
}

func TestANoteCannotPassForTheManifest(t *testing.T) {
	f := empty(t)
	st.Swap(t, f.raw, "", sealed(t, f.sealer(), note, "{}"))
	st.Want(t, st.ManifestErr(t, f.store, ""), store.ErrDamaged)
}

func TestANewerEnvelopeIsRefused(t *testing.T) {
	f := empty(t)
	st.Swap(t, f.raw, "", forged(t, f.key, "ohmem 2 whatever comes next\n"))
	st.WantHint(t, st.ManifestErr(t, f.store, ""), store.ErrPolicy, "upgrade")
}

func TestStockAgeDecryptsAsTheDocsShow(t *testing.T) {
	st.Need(t, "age")
	const command = `age -d -i "$KEY" "$OBJECT" | tail -n +2`
	if page, err := os.ReadFile("../../../../docs/encryption.md"); err != nil || !bytes.Contains(page, []byte(command)) {
		t.Errorf("the docs do not show %s (%v)", command, err)
	}
	f := filled(t)
	t.Setenv("KEY", f.keyFile)
	t.Setenv("OBJECT", filepath.Join(f.home.Dir, store.MemoryDir("ada", "p"), string(f.sealer().hide(note))))
	if got, err := exec.Command("sh", "-c", command).CombinedOutput(); err != nil || string(got) != text {
		t.Errorf("got %q, %v", got, err)
	}
}

func BenchmarkSealATypicalNote(b *testing.B) {
	_, key := newKey(b)
	for body := strings.Repeat("x", 2048); b.Loop(); {
		sealed(b, sealer{key, "p"}, note, body)
	}
}

func BenchmarkOpenATypicalNote(b *testing.B) {
	_, key := newKey(b)
	s := sealer{key, "p"}
	for envelope := []byte(sealed(b, s, note, strings.Repeat("x", 2048))); b.Loop(); {
		_, err := s.openAs(note, envelope)
		st.Want(b, err, nil)
	}
}
