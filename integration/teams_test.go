//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestThreePeopleFollowThePageOnTeams(t *testing.T) {
	t.Parallel()
	rig.Need(t, "mc")
	rig.NeedFUSE(t)
	server, project := rig.StartMinIO(t), rig.NewProject(t)
	blocks := codeBlocks(t, "docs/teams.md", 8, strings.NewReplacer("https://minio.example.com", server.Endpoint))
	policy, members, writer, reader, start, fetch, authors, remove := blocks[0], blocks[1], blocks[2], blocks[3], blocks[4], blocks[5], blocks[6], blocks[7]
	admin := project.Machine("admin")
	admin.Env = []string{"MC_UPDATE=off", "MC_HOST_home=" + strings.Replace(server.Endpoint, "//", "//"+rig.AccessKey+":"+rig.SecretKey+"@", 1)}
	rig.Check(t, os.WriteFile(filepath.Join(admin.Dir, "writer.json"), []byte(policy), 0o600))
	admin.Sh(members)
	person := func(name, signIn string) *rig.Machine {
		m := project.Machine(name + "-laptop")
		m.Env = []string{"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY="}
		m.Sh("git config --global user.name " + name + "\n" + strings.ReplaceAll(signIn, "ada", name))
		return m
	}
	ada, bob, cleo := person("ada", writer), person("bob", writer), person("cleo", reader)

	ada.Write("plan.md", "- build\n")
	rig.Sync(ada, bob)
	bob.Write("plan.md", "- build\n- test\n")
	rig.Sync(bob, ada, cleo)
	if blame := cleo.Must("blame", "plan.md"); !regexp.MustCompile(`(?s)\bada\b.*- build.*\bbob\b.*- test`).MatchString(blame) {
		t.Errorf("the reader's blame is:\n%s", blame)
	}

	ada.Sh(start)
	wantMentions(t, bob.Sh(fetch)+cleo.Sh(fetch), "[handbook] deploys.md:1: ")
	wantMentions(t, cleo.Sh(authors), "ada", "Never deploy on a Friday")

	// The server refuses the reader's writes, even if the sign-in does not.
	cleo.Write("idea.md", "the reader's idea\n")
	cleo.Run("sync")
	cleo.Env = []string{"AWS_ACCESS_KEY_ID=cleo", "AWS_SECRET_ACCESS_KEY=SECRET-OF-cleo"}
	cleo.Exits(5, "login", "s3://notes", "--user", "team", "--name", "team", "--endpoint", server.Endpoint)

	admin.Sh(remove)
	rig.Until(t, "the server has forgotten bob", func() bool { return bob.Run("sync").Code == 5 })
	bob.Write("plan.md", "the former member's plan\n")
	bob.Exits(5, "sync")
	ada.Write("later.md", "after bob left\n")
	rig.Sync(ada)
	cleo.Await(notes{"plan.md": "- build\n- test\n", "later.md": "after bob left\n", "idea.md": "the reader's idea\n"})
	bob.Want(notes{"plan.md": "the former member's plan\n"})
	if stored := server.Objects(t); stored.Mention("reader's idea") || stored.Mention("former member") {
		t.Error("the store took a write from the reader or the former member")
	}
	for _, m := range []*rig.Machine{ada, bob, cleo} {
		m.Must("unmount", "--all")
	}
}
