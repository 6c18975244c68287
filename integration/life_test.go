//go:build linux

package integration

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moby/sys/mountinfo"
	"github.com/rogpeppe/go-internal/testscript"

	"ohmem/integration/internal/rig"
)

// A tally counts what a bucket is sent. Every note in the script has a mark of its vault in its text.
type tally struct {
	mu     sync.Mutex
	writes map[string]int // by "USER/PROJECT MARK"
}

var (
	vaultMark   = regexp.MustCompile(`\[of (\w+)\]`)
	projectPath = regexp.MustCompile(`/users/([^/]+)/projects/([^/]+)/memory/`)
)

func (c *tally) count(w http.ResponseWriter, r *http.Request, store http.Handler) {
	body, _ := io.ReadAll(r.Body) // the proxy has it in memory
	r.Body = io.NopCloser(bytes.NewReader(body))
	place := r.URL.Path
	if p := projectPath.FindStringSubmatch(place); p != nil {
		place = p[1] + "/" + p[2]
	}
	c.mu.Lock()
	for _, mark := range vaultMark.FindAllSubmatch(body, -1) {
		c.writes[place+" "+string(mark[1])]++
	}
	c.mu.Unlock()
	store.ServeHTTP(w, r)
}

// TestAWorkingLife runs testdata/life.txt, in which these commands join those of testscript:
//
//	on MACHINE DIR     work in a directory of a machine's, with that machine's home
//	sh LINE            run a line in the shell
//	received BUCKET    print each mark that the bucket was sent, after the project that it came for
func TestAWorkingLife(t *testing.T) {
	t.Parallel()
	rig.NeedFUSE(t)
	tallies, env := map[string]*tally{}, []string{"PATH=" + filepath.Dir(rig.Binary(t)) + ":" + os.Getenv("PATH")}
	for _, name := range []string{"OWN", "TEAM", "NEW"} {
		proxy := rig.NewProxy(t, rig.FakeS3(t))
		tallies[name] = &tally{writes: map[string]int{}}
		proxy.SetHook(tallies[name].count)
		env = append(env, name+"="+proxy.Endpoint)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/life.txt"},
		Setup: func(e *testscript.Env) error {
			e.Vars = slices.Concat(e.Vars, env, []string{
				"AWS_ACCESS_KEY_ID=" + rig.AccessKey, "AWS_SECRET_ACCESS_KEY=" + rig.SecretKey, "AWS_EC2_METADATA_DISABLED=true",
				"GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0", "M=.oharness/memory",
			})
			e.Defer(func() { endMountsUnder(e.WorkDir) })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"on": func(ts *testscript.TestScript, _ bool, args []string) {
				home := filepath.Join(ts.Getenv("WORK"), args[0])
				ts.Setenv("HOME", home)
				ts.Check(ts.Chdir(filepath.Join(home, args[1])))
			},
			"sh": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(ts.Exec("timeout", "120", "sh", "-ec", args[0]))
			},
			"received": func(ts *testscript.TestScript, _ bool, args []string) {
				c := tallies[args[0]]
				c.mu.Lock()
				defer c.mu.Unlock()
				fmt.Fprintln(ts.Stdout(), strings.Join(slices.Sorted(maps.Keys(c.writes)), "\n"))
			},
		},
	})
}

// endMountsUnder cleans up after a script that failed. A daemon ends with its mount.
func endMountsUnder(dir string) {
	mounts, _ := mountinfo.GetMounts(mountinfo.PrefixFilter(dir))
	for _, m := range mounts {
		_ = exec.Command("fusermount3", "-uz", m.Mountpoint).Run()
	}
}
