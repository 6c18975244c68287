package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/moby/sys/mountinfo"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"ohmem/fs"
	"ohmem/sync"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ohmem": main})
}

// TestScripts runs testdata/*.txt, in which these commands join those of testscript:
//
//	needs PROGRAM...     skip without the programs, or "fuse"; fail instead if CI is true
//	machine NAME         work in NAME's clone of one project, with NAME's home
//	signin               sign the machine in to a folder store that all share
//	save NOTE LINE...    write a note as an editor would; Go escapes such as \x1b work
//	append NOTE LINE     add a line with the tool, as the agent that ran the last hook; a third word names a link
//	holds NOTE LINE...   check a note's exact text
//	exits CODE CMD...    run a program and check its exit status
//	eventually CMD...    run a shell command until it succeeds
//	rev VAR NOTE N       set VAR to the short id of a note's Nth newest revision, from 0
//	daemon VAR           set VAR to the process id of the machine's last daemon
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"needs": scriptNeeds, "machine": scriptMachine, "signin": scriptSignIn, "save": scriptSave, "holds": scriptHolds,
			"append": scriptAppend, "exits": scriptExits, "eventually": scriptEventually, "rev": scriptRev, "daemon": scriptDaemon,
		},
	})
}

func setUpScript(env *testscript.Env) error {
	env.Values[tester{}] = env.T()
	env.Setenv("HOME", env.WorkDir)
	env.Setenv("TZ", "UTC")
	env.Setenv("TERM", "xterm")
	env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	env.Setenv("OHMEM_PROJECT_ID", "shop")
	env.Setenv("M", ".oharness/memory")
	return nil
}

func scriptNeeds(ts *testscript.TestScript, _ bool, programs []string) {
	for _, name := range programs {
		_, err := exec.LookPath(name)
		if name == "fuse" {
			err = fs.Available()
			ts.Defer(func() { endDaemons(ts.Getenv("WORK")) })
		}
		if err != nil && os.Getenv("CI") == "true" {
			ts.Fatalf("%v", err)
		}
		if err != nil {
			ts.Value(tester{}).(testscript.T).Skip(err)
		}
	}
}

type tester struct{}

// endDaemons cleans up after a script that failed with a mount standing. A daemon ends with its mount.
func endDaemons(work string) {
	mounts, _ := mountinfo.GetMounts(mountinfo.PrefixFilter(work))
	for _, m := range mounts {
		_ = exec.Command("fusermount3", "-uz", m.Mountpoint).Run()
	}
}

func scriptMachine(ts *testscript.TestScript, _ bool, args []string) {
	root := filepath.Join(ts.Getenv("WORK"), args[0])
	ts.Check(os.MkdirAll(filepath.Join(root, "shop"), 0o755))
	ts.Setenv("OHARNESS_HOME", filepath.Join(root, "home"))
	ts.Check(ts.Chdir(filepath.Join(root, "shop")))
}

func scriptSignIn(ts *testscript.TestScript, _ bool, flags []string) {
	ts.Check(ts.Exec("ohmem", append([]string{"login", "file://" + ts.Getenv("WORK") + "/store", "--user", "ada"}, flags...)...))
}

func noteAndText(ts *testscript.TestScript, args []string) (path, text string) {
	for i, arg := range args {
		var err error
		args[i], err = strconv.Unquote(`"` + arg + `"`)
		ts.Check(err)
	}
	return ts.MkAbs(filepath.Join(ts.Getenv("M"), args[0])), strings.Join(args[1:], "\n") + "\n"
}

// scriptSave writes from a process of its own, so that the test's never waits on a mount.
func scriptSave(ts *testscript.TestScript, _ bool, args []string) {
	path, text := noteAndText(ts, args)
	ts.Check(ts.Exec("sh", "-c", `mkdir -p "${1%/*}" && printf %s "$2" >"$1"`, "sh", path, text))
}

func scriptAppend(ts *testscript.TestScript, _ bool, args []string) {
	server := exec.Command("ohmem", "mcp")
	server.Dir = ts.MkAbs(".")
	for _, name := range []string{"PATH", "HOME", "OHARNESS_HOME", "OHMEM_PROJECT_ID", "GORACE"} {
		server.Env = append(server.Env, name+"="+ts.Getenv(name))
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "script"}, nil)
	session, err := client.Connect(context.Background(), &mcp.CommandTransport{Command: server}, nil)
	ts.Check(err)
	defer session.Close()
	arguments := map[string]string{"action": "append", "path": args[0], "content": args[1], "vault": strings.Join(args[2:], "")}
	if result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: "memory", Arguments: arguments}); err != nil || result.IsError {
		ts.Fatalf("the tool answered %v, %v", result, err)
	}
}

func scriptHolds(ts *testscript.TestScript, _ bool, args []string) {
	path, want := noteAndText(ts, args)
	ts.Check(ts.Exec("cat", path))
	if got := ts.ReadFile("stdout"); got != want {
		ts.Fatalf("%s holds %q, want %q", path, got, want)
	}
}

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}

func scriptEventually(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(30 * time.Second); ts.Exec("sh", "-c", strings.Join(args, " ")) != nil; {
		if time.Now().After(deadline) {
			ts.Fatalf("it never succeeded")
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func scriptRev(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("ohmem", "log", "--json", args[1]))
	var log []sync.Revision
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &log))
	n, err := strconv.Atoi(args[2])
	ts.Check(err)
	if n >= len(log) {
		ts.Fatalf("%s has %d revisions", args[1], len(log))
	}
	ts.Setenv(args[0], string(log[n].ID[:8]))
}

func scriptDaemon(ts *testscript.TestScript, _ bool, args []string) {
	logs, _ := filepath.Glob(ts.Getenv("OHARNESS_HOME") + "/memory-sync/*/log")
	starts := regexp.MustCompile(`msg=started .* pid=(\d+)`).FindAllStringSubmatch(ts.ReadFile(logs[0]), -1)
	ts.Setenv(args[0], starts[len(starts)-1][1])
}
