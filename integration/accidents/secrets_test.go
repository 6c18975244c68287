//go:build linux

package accidents

import (
	"crypto/sha512"
	"encoding/base32"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/integration/internal/rig"
)

// randomText returns characters that look random, so that no scanner finds a token in the source.
func randomText(seed string, n int) string {
	sum := sha512.Sum512([]byte(seed))
	return base32.StdEncoding.EncodeToString(sum[:])[:n]
}

func gitHubToken(seed string) string { return "ghp_" + randomText(seed, 36) }
func awsKey(seed string) string      { return "AKIA" + randomText(seed, 16) }

func privateKey(lines ...string) string {
	return "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Join(lines, "\n") + "\n-----END PRIVATE KEY-----\n"
}

var (
	oneFinding  = "# Keys\n" + awsKey("harmless") + "\n\n"
	twoFindings = oneFinding + token + "\n"
)

const bothFindings = "an AWS access key on line 2, a GitHub token on line 4"

// memoryTool returns a function that calls the tool with pairs of names and values, and gives its answer or refusal.
func memoryTool(t *testing.T, m *rig.Machine) func(pairs ...string) string {
	client := mcp.NewClient(&mcp.Implementation{Name: "test-agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: m.Command("ohmem", "mcp")}, nil)
	rig.Check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return func(pairs ...string) string {
		arguments := map[string]string{}
		for i := 0; i < len(pairs); i += 2 {
			arguments[pairs[i]] = pairs[i+1]
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "memory", Arguments: arguments})
		rig.Check(t, err)
		return result.Content[0].(*mcp.TextContent).Text
	}
}

func TestEveryFindingInANoteIsShown(t *testing.T) {
	t.Parallel()
	a := alone(t, rig.Folder(t), notes{"keys.md": "fine\n"})
	var many strings.Builder
	for i := range 3000 {
		fmt.Fprintln(&many, awsKey(fmt.Sprint(i)))
	}
	a.WriteAll(notes{"keys.md": twoFindings + markers + "\x00", "many.md": many.String() + token})
	tool := memoryTool(t, a)
	header := func(path string) string {
		header, _, _ := strings.Cut(tool("action", "read", "path", path), "\n\n")
		return header
	}
	for _, said := range []string{
		a.Must("status"), a.Must("status", "--json"), a.Exits(exitDecision, "sync").Stderr, a.Run("doctor").Stdout,
		header("keys.md") + header("many.md"),
	} {
		wantMentions(t, said, bothFindings+", git conflict markers on line 5, NUL bytes on line 10",
			"and 2981 more: an AWS access key 2980 times on lines 21 to 3000, a GitHub token on line 3001")
		if strings.Contains(said, token) || len(said) > 10_000 {
			t.Errorf("this has the token, or is too long:\n%s", said)
		}
	}
}

func TestAllowingCoversOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		shownBy string
		mounted bool
	}{{"status", false}, {"status", true}, {"sync", false}, {"doctor", false}, {"unmount", true}} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			t.Parallel()
			store := rig.Folder(t)
			a := alone(t, store, notes{"keys.md": "fine\n"})
			if test.mounted {
				a.Mount()
			}
			a.Write("keys.md", oneFinding)
			wantMentions(t, a.Run(test.shownBy).String(), "an AWS access key on line 2")
			// What an agent is told, and what completion asks, is not shown to the user.
			wantMentions(t, memoryTool(t, a)("action", "append", "path", "keys.md", "content", token), bothFindings)
			a.Must("index")
			wantMentions(t, a.Must("complete", "--", "sync", "--allow", "k"), "keys.md")

			refusal := a.Exits(exitDecision, "sync", "--allow", "keys.md").Stderr
			wantMentions(t, refusal, "a new problem since ohmem last reported on it: a GitHub token on line 4", bothFindings)
			if store.Objects(t).Mention(token) {
				t.Fatal("the token was sent")
			}
			wantMentions(t, a.Must("sync", "--allow", "keys.md"), "allowed keys.md: "+bothFindings)
			if !store.Objects(t).Mention(token) {
				t.Error("the note was allowed and not sent")
			}
		})
	}
}

func TestAllowingNeedsNoSecondTryWhenNothingIsNew(t *testing.T) {
	t.Parallel()
	a := alone(t, rig.Folder(t), notes{"keys.md": "fine\n"})
	allow := func(findings string) {
		t.Helper()
		wantMentions(t, a.Must("sync", "--allow", "keys.md"), "allowed keys.md: "+findings+"\n", "pushed keys.md")
	}
	a.Write("keys.md", twoFindings)
	a.Must("status")
	a.Write("keys.md", "The token has gone.\n"+oneFinding)
	allow("an AWS access key on line 3")

	a.Write("keys.md", twoFindings) // by a script, which never asks for the status
	allow("a GitHub token on line 4")

	a.Write("keys.md", markers)
	a.Must("status")
	publish(a, "keys.md", "fixed\n")
	a.Write("keys.md", gitHubToken("later"))
	allow("a GitHub token on line 1")
}

func TestWhatWasAllowedIsSaidEvenIfTheSyncFails(t *testing.T) {
	t.Parallel()
	a := alone(t, rig.Folder(t), notes{"keys.md": "fine\n"})
	a.Write("keys.md", twoFindings)
	a.Must("sync", "off")
	wantMentions(t, a.Exits(exitOff, "sync", "--allow", "keys.md").Stderr, "keys.md stays allowed ("+bothFindings, "sync on")
}

func TestANoteThatTheReleasedVersionHeldShowsEveryFinding(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	current := a.Bin
	a.Bin = rig.ReleasedBin(t)
	a.Login(rig.Folder(t))
	a.WriteAll(notes{"keys.md": twoFindings, "example.md": "ghp_" + strings.Repeat("x", 36)})
	a.Exits(exitDecision, "sync")
	wantHeld(t, a, map[string]string{"keys.md": "credential", "example.md": "credential"})

	a.Bin = current
	wantMentions(t, a.Exits(exitDecision, "sync").String(), "pushed example.md", "held: keys.md: "+bothFindings)

	a.Bin = rig.ReleasedBin(t) // it still opens the cache, which now says what was shown
	wantHeld(t, a, map[string]string{"keys.md": "credential"})
}

func TestAHeldTokenIsMaskedInWhateverGoesIntoAPrompt(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	keyLine := randomText("last", 64)
	a.WriteAll(notes{
		"first.md":       "deploy with " + token + "\n",
		"heading.md":     "# deploy with " + token + "\n",
		"description.md": "---\ndescription: deploy with " + token + "\n---\n",
		"wide.md":        "\xff\xfe" + strings.Join(strings.Split("deploy with "+token+"\n", ""), "\x00") + "\x00",
		"long.md":        "deploy " + strings.Repeat("so ", 44) + token + "\n",
		"key.md":         privateKey(randomText("1", 64), randomText("2", 64), randomText("3", 64), randomText("4", 64), keyLine) + "deploy with it\n",
	})
	tool := memoryTool(t, a)
	for _, said := range []string{a.Must("index"), tool("action", "list"), tool("action", "search", "query", "deploy")} {
		if strings.Contains(said, token[:8]) || strings.Count(said, "deploy with [masked: a GitHub token]") != 4 {
			t.Errorf("the token is not masked in:\n%s", said)
		}
	}
	wantMentions(t, tool("action", "search", "query", "deploy"), "key.md:8: deploy with it")
	for _, query := range []string{token, token[:8], token[20:30], keyLine[:10]} {
		wantMentions(t, tool("action", "search", "query", query), "No note matches")
	}
	if guessed, plain := a.Must("search", "--json", "deploy", token[20:30]), a.Must("search", "--json", "deploy", "0000000000"); guessed != plain {
		t.Errorf("a right guess at the token changes the answer from:\n%s\nto:\n%s", plain, guessed)
	}

	old := a.Log("first.md")[0].ID
	a.Write("first.md", "deploy with "+token+"\non Fridays\n")
	refusal := tool("action", "write", "path", "first.md", "content", "new", "revision", old)
	if !strings.Contains(refusal, "read it again") || strings.Contains(refusal, "deploy with") {
		t.Errorf("the refusal is:\n%s", refusal)
	}

	wantMentions(t, tool("action", "read", "path", "first.md"), "held back from sync", "\n\ndeploy with "+token+"\n")
	if said := tool("action", "replace", "path", "first.md", "old", token, "new", "$TOKEN"); strings.Contains(said, "held") {
		t.Errorf("taking the token out left the note held:\n%s", said)
	}
}

func TestPlaceholdersSyncWithoutAHold(t *testing.T) {
	t.Parallel()
	examples := notes{
		"github.md": "ghp_" + strings.Repeat("x", 36) + "\n",
		"aws.md":    "AKIA" + "IOSFODNN7EXAMPLE\n",
		"pem.md":    privateKey("YOUR KEY HERE"),
	}
	a, b := inSync(t, rig.Folder(t), examples)
	b.Want(examples)
	wantMentions(t, a.Must("index"), examples["github.md"])
}
