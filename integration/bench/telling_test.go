//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/integration/internal/rig"
)

// hook sends the event of a session's start, or with a prompt that of a turn.
func hook(b *testing.B, m *rig.Machine, session, prompt string) (answer string, took figure) {
	event := map[string]string{"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt}
	if prompt == "" {
		event["hook_event_name"] = "SessionStart"
	}
	text, err := json.Marshal(event)
	rig.Check(b, err)
	var printed strings.Builder
	cmd := m.Command("ohmem", "hook", "claude-code")
	cmd.Stdin, cmd.Stdout = strings.NewReader(string(text)), &printed
	took = timed(func() { rig.Check(b, cmd.Run()) })
	return printed.String(), took
}

func characters(n int) figure { return figure{float64(n), "characters"} }

// BenchmarkWhatTheHookAdds counts what a session is told, beside the index at every prompt.
func BenchmarkWhatTheHookAdds(b *testing.B) {
	m, _ := mountedRealNotes(b)
	index, _ := hook(b, m, "idle", "")
	idle := linesIn(b, "idle-prompts.txt") // thirty of small talk, then thirty on what no note covers
	added := func(prompts []string) (n int) {
		for _, prompt := range prompts {
			answer, _ := hook(b, m, "idle", prompt)
			n += len([]rune(answer))
		}
		return n
	}
	const peer = "the index each time"
	report(b,
		row{work: "hook, 20 idle prompts", ours: characters(added(idle[:20])), peer: peer, theirs: characters(20 * len(index)), limit: characters(1000)},
		row{work: "hook, 30 prompts on what no note covers", ours: characters(added(idle[30:])), peer: peer, theirs: characters(30 * len(index))})

	questions, helped := questionsIn(b, "unseen-questions.tsv"), 0
	for _, q := range questions {
		hook(b, m, q.text, "")
		answer, _ := hook(b, m, q.text, q.text)
		if slices.ContainsFunc(q.right, func(path string) bool { return strings.Contains(answer, "- "+path+":") }) {
			helped++
		}
	}
	report(b, row{
		work: fmt.Sprintf("hook, %d unseen questions: share for which it suggests a right note (more is better)", len(questions)),
		ours: figure{value: float64(helped) / float64(len(questions))},
	})
}

// BenchmarkSearchAndHook times the whole commands, each just after a save.
func BenchmarkSearchAndHook(b *testing.B) {
	rig.Need(b, "rg")
	for _, c := range []struct {
		notes              int
		search, hook, heap figure
	}{
		{5000, elapsed(20 * time.Millisecond), elapsed(50 * time.Millisecond), megabytes(50)},
		{50000, elapsed(100 * time.Millisecond), figure{}, megabytes(200)},
	} {
		m, notes := plain(b), corpus(b, sized(c.notes))
		fill(b, m.Path(""), notes)
		run(b, m.Command("ohmem", "status"))
		size := count(len(notes)) + " notes"
		var unmounted, grep sample
		for range 3 {
			unmounted.add(run(b, m.Command("ohmem", "search", "stale bytecode")))
			grep.add(run(b, m.Command("rg", "-il", "stale|bytecode|build", m.Path(""))))
		}
		m.Mount()
		first := run(b, m.Command("ohmem", "search", "stale bytecode"))
		took := timeQuestions(b, m)
		time.Sleep(10 * time.Second)
		const peer = "`rg`, unmounted"
		report(b,
			row{work: "`search`, " + size + ", mounted", ours: took.search.median(), peer: peer, theirs: grep.median(), limit: c.search},
			row{work: "`search`, " + size + ", mounted", ours: took.search.median(), peer: "`ohmem version`", theirs: took.version.median()},
			row{work: "the tool's search, " + size + ", mounted", ours: took.tool.median(), limit: c.search},
			row{work: "`search`, " + size + ", mounted: slowest of " + count(len(took.search)), ours: took.search.worst()},
			row{work: "`search`, " + size + ", the first after mounting", ours: first},
			row{work: "`search`, " + size + ", unmounted", ours: unmounted.median(), peer: peer, theirs: grep.median()},
			row{work: "hook at a session's start, " + size + ", mounted", ours: took.start.median(), limit: c.hook},
			row{work: "hook at a prompt, " + size + ", mounted", ours: took.prompt.median(), limit: c.hook},
			row{work: "daemon memory, " + size + ", 10 s after those", ours: memory(b, m.Daemon()), limit: c.heap})
		m.Unmount()
	}
}

// timings have a figure for each question. Version is what starting the program costs.
type timings struct{ version, search, tool, start, prompt sample }

func timeQuestions(b *testing.B, m *rig.Machine) (all timings) {
	client := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil)
	tool, err := client.Connect(b.Context(), &mcp.CommandTransport{Command: m.Command("ohmem", "mcp")}, nil)
	rig.Check(b, err)
	defer tool.Close()
	for i, q := range questionsIn(b, "questions.tsv") {
		all.version.add(run(b, m.Command("ohmem", "version")))
		m.Write("diary.md", fmt.Sprintln("search", i))
		all.search.add(run(b, m.Command("ohmem", "search", "--", q.text)))
		m.Write("diary.md", fmt.Sprintln("tool", i))
		all.tool.add(timed(func() { searchWithTool(b, tool, q.text) }))
		m.Write("diary.md", fmt.Sprintln("start", i))
		_, took := hook(b, m, q.text, "")
		all.start.add(took)
		m.Write("diary.md", fmt.Sprintln("prompt", i))
		_, took = hook(b, m, q.text, q.text)
		all.prompt.add(took)
	}
	return all
}

func searchWithTool(b *testing.B, tool *mcp.ClientSession, query string) {
	result, err := tool.CallTool(b.Context(), &mcp.CallToolParams{Name: "memory", Arguments: map[string]string{"action": "search", "query": query}})
	rig.Check(b, err)
	if result.IsError {
		b.Fatal(result.Content[0].(*mcp.TextContent).Text)
	}
}
