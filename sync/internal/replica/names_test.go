package replica

import "testing"

func TestAnEditFollowsAMoveOnlyIntoItsOwnNote(t *testing.T) {
	const text, edit = "one\ntwo\n", "edit\n"
	for name, c := range map[string]struct {
		moves [][2]string
		want  string // where the edit to a.md ends up
	}{
		"TwoMoves":            {[][2]string{{"a.md", "x.md"}, {"x.md", "z.md"}}, "z.md"},
		"NewNameUsedAgain":    {[][2]string{{"a.md", "x.md"}, {"x.md", "z.md"}, {"b.md", "x.md"}}, "a.md"},
		"OldNameUsedOnTheWay": {[][2]string{{"a.md", "z.md"}, {"b.md", "a.md"}, {"a.md", "y.md"}}, "a.md"},
	} {
		for _, pushes := range []string{"Once", "AfterEach"} {
			t.Run(name+"/"+pushes, func(t *testing.T) {
				mover, editor := newBench(t, plainDisk), newBench(t, plainDisk)
				mover.save("a.md", text)
				mover.save("b.md", "other\n")
				mover.publish(editor)
				editor.save("a.md", text+edit)
				editor.settle()
				for _, m := range c.moves {
					_, err := mover.Move(Edit{Path: m[0]}, m[1])
					if mover.ok(err); pushes == "AfterEach" {
						mover.publish(editor)
					}
				}
				editor.SetAutoMerge(true)
				mover.publish(editor)
				editor.wantFile(c.want, text+edit)
			})
		}
	}
}
