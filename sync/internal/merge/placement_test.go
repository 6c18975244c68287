package merge

import "testing"

func TestAReplacementKeepsItsPlace(t *testing.T) {
	settles(t, []example{
		{"a paragraph after a rewritten one", "Hi.\n\nCopy it.\n\nBye.\n", "Hi.\n\nCopy it.\n\nAnd erase.\n\nBye.\n", "Hi.\n\nTake a snapshot.\n\nBye.\n",
			"Hi.\n\nTake a snapshot.\n\nAnd erase.\n\nBye.\n"},
		{"a paragraph before a rewritten one", "Hi.\n\nErase it.\n", "Hi.\n\nTake a copy.\n\nErase it.\n", "Hi.\n\nClear the disk.\n", "Hi.\n\nTake a copy.\n\nClear the disk.\n"},
		{"a paragraph after a rewritten command", "```\ncp a b\n```\n", "```\ncp a b\n```\n\nThen erase.\n", "```\nsnapshot\n```\n", "```\nsnapshot\n```\n\nThen erase.\n"},
		{"a paragraph that became a command", "Copy it.\n", "Copy it.\n\nAnd erase.\n", "Run:\n\n```\ncp\n```\n", "Run:\n\n```\ncp\n```\n\nAnd erase.\n"},
		{"an item after a rewritten one", "- a\n- copy\n", "- a\n- copy\n- erase\n", "- a\n- snapshot\n", "- a\n- snapshot\n- erase\n"},
		{"an item between two rewritten ones", "- a\n- b\n", "- a\n- m\n- b\n", "- y\n- c\n", "- y\n- m\n- c\n"},
		{"a rewrite and a new section", "- a\n- b\n", "- a\n- b\n- c\n", "- a\n- x\n\n## New\n", "- a\n- x\n- c\n\n## New\n"},
		{"a rewrite of a line that was moved", "- a\n- b\n- c\n", "- b\n- c\n- a\n", "- x\n- b\n- c\n", "- b\n- c\n- x\n"},
		{"a paragraph after one that was split", "Stop it and copy it.\n", "Stop it and wait.\n\nThen copy it.\n", "Stop it and copy it.\n\nErase it.\n",
			"Stop it and wait.\n\nThen copy it.\n\nErase it.\n"},
		{"an item before one that was split", "- erase it and start it again\n", "- erase\n- and start it again\n", "- take a copy\n- erase it and start it again\n",
			"- take a copy\n- erase\n- and start it again\n"},
		{"a section after a rewritten one", "## A\n- a\n", "## A\n- a\n\n## B\n- b\n", "## Z\n- z\n", "## Z\n- z\n\n## B\n- b\n"},
	}, Loose, Strict)
}

func TestAnAdditionKeepsItsNeighbours(t *testing.T) {
	settles(t, []example{
		{"after a line that moved down", "- a\n- b\n- c\n", "- b\n- c\n- a\n", "- a\n- x\n- b\n- c\n", "- b\n- c\n- a\n- x\n"},
	}, Loose)
	settles(t, []example{
		{"at the end of a reordered list", "- a\n- b\n- c\n", "- c\n- a\n- b\n", "- a\n- b\n- c\n- x\n", "- c\n- a\n- b\n- x\n"},
		{"under its heading when its neighbour leaves", "# Todo\n- a\n- b\n# Done\n- c\n", "# Todo\n- a\n# Done\n- c\n- b\n",
			"# Todo\n- a\n- b\n- x\n# Done\n- c\n", "# Todo\n- a\n- x\n# Done\n- c\n- b\n"},
		{"a lead-in stays with what it introduces", "Hi.\n\n" + code, "Hi.\n\nAvoid this:\n\n" + code, "Hi.\n\nWelcome.\n\n" + code, "Hi.\n\nWelcome.\n\nAvoid this:\n\n" + code},
		{"a new first item stays with its list", "# A\n- b\n", "# A\n- a\n- b\n", "# A\nRead these.\n\n- b\n", "# A\nRead these.\n\n- a\n- b\n"},
		{"in a list that was parted from its lead-in", "Do:\n\n- a\n", "Do:\n\nWith care.\n\n- a\n", "Do:\n\n- a\n- b\n", "Do:\n\nWith care.\n\n- a\n- b\n"},
		{"each command stays with its item", "- x\n", "- x\n- Copy:\n\n```\ncp\n```\n", "- x\n- Erase:\n\n```\nrm\n```\n", "- x\n- Copy:\n\n```\ncp\n```\n\n- Erase:\n\n```\nrm\n```\n"},
		{"a remark stays with its item", "- x\n", "- x\n- a\n\nMind a.\n", "- x\n- b\n", "- x\n- b\n- a\n\nMind a.\n"},
		{"a reason stays with its rule", "- x\n", "- x\nWhy: speed\n", "- x\n- a\n", "- x\nWhy: speed\n- a\n"},
		{"a paragraph does not join a new item", "- a\n", "New.\n", "- z\n- a\n", "- z\n\nNew.\n"},
		{"under a heading whose spelling was fixed", "## Instal\n- a\n", "## Install\n- a\n", "## Instal\n- a\n- b\n", "## Install\n- a\n- b\n"},
		{"under a new title", "- a\n", "# List\n\n- a\n", "- a\n- b\n", "# List\n\n- a\n- b\n"},
		{"in a section of a retitled note", "# Old\n## A\n- a\n", "# New\n## A\n- a\n", "# Old\n## A\n- a\n- b\n", "# New\n## A\n- a\n- b\n"},
		{"under a heading that changed its case", "## to do\n- a\n", "## To Do\n- a\n", "## to do\n- a\n- b\n", "## To Do\n- a\n- b\n"},
		{"an edit under a renamed heading", "## Old\n- a\n- pay the rent\n", "## New\n- a\n- pay the rent\n", "## Old\n- a\n- pay the tax\n", "## New\n- a\n- pay the tax\n"},
	}, Loose, Strict)
	declines(t, []refusal{
		{"under a heading that was put above it", "# Next\n- a\n", "# Next\n# Shipped\n- a\n", "# Next\n- a\n- b\n", Declined{lostPlace, 1}},
		{"among lines that were commented out", "- a\n- b\n", "<!--\n- a\n- b\n-->\n", "- a\n- x\n- b\n", Declined{lostPlace, 1}},
		{"among lines that were folded away", "- a\n- b\n", "<details><summary>Old</summary>\n\n- a\n- b\n\n</details>\n", "- a\n- x\n- b\n", Declined{lostPlace, 0}},
		{"inside a passage that was rewritten", "One.\n\nTwo.\n", "Both.\n", "One.\n\nThen this.\n\nTwo.\n", Declined{lostPlace, 1}},
		{"between steps that were swapped", "1. a\n2. b\n", "1. b\n2. a\n", "1. a\n2. x\n3. b\n", Declined{movedApart, 0}},
		{"one step in two places", "1. a\n", "1. x\n2. a\n", "1. a\n2. x\n", Declined{movedApart, 1}},
		{"after an item that became a paragraph", "- a\n- copy\n", "- a\n\nSnapshot it.\n", "- a\n- copy\n- erase\n", Declined{unclearOrder, 2}},
		{"after steps that became bullets", "1. Stop.\n", "- Stop.\n", "1. Stop.\n2. Go.\n", Declined{lostPlace, 1}},
		{"one remark on two entries", "- 9:00 a\n", "- 9:00 a\n- 9:10 b\n- Undone.\n", "- 9:00 a\n- 9:20 c\n- Undone.\n", Declined{addedApart, 0}},
		{"one command under two lead-ins", "x\n", "x\n\nRun:\n\n" + code, "x\n\nAvoid:\n\n" + code, Declined{addedApart, 0}},
		{"two lead-ins for one command", code, "Run:\n\n" + code, "Avoid:\n\n" + code, Declined{unclearOrder, 0}},
	})
}

func TestCodeBlocksMergeByLine(t *testing.T) {
	fenced := func(lines string) string { return "```\n" + lines + "```\n" }
	settles(t, []example{
		{"lines far apart", fenced("a\nb\nc\n"), fenced("A\nb\nc\n"), fenced("a\nb\nC\n"), fenced("A\nb\nC\n")},
		{"neighbouring lines", fenced("a\nb\n"), fenced("x\nb\n"), fenced("a\ny\n"), fenced("x\ny\n")},
		{"a line after a rewritten one", fenced("cp\n"), fenced("snap\n"), fenced("cp\nerase\n"), fenced("snap\nerase\n")},
		{"a line before a rewritten one", fenced("rm\n"), fenced("erase\n"), fenced("snap\nrm\n"), fenced("snap\nerase\n")},
		{"the same line and one more", fenced("a\n"), fenced("a\nb\n"), fenced("a\nb\nc\n"), fenced("a\nb\nc\n")},
		{"one key under two parents", fenced("a:\n  x: 1\nb:\n  x: 2\n"), fenced("a:\n  x: 1\n  y: 1\nb:\n  x: 2\n"), fenced("a:\n  x: 1\nb:\n  x: 2\n  y: 2\n"),
			fenced("a:\n  x: 1\n  y: 1\nb:\n  x: 2\n  y: 2\n")},
	}, Loose, Strict)
	declines(t, []refusal{
		{"different words of one line", fenced("ls the old one\n"), fenced("rm the old one\n"), fenced("ls the old two\n"), Declined{sameFence, 1}},
		{"two lines in one place", fenced("a\n"), fenced("a\nb\n"), fenced("a\nc\n"), Declined{sameFence, 1}},
		{"a line after one that moved", fenced("cp\nb\nc\n"), fenced("b\nc\ncp\n"), fenced("cp\nrm\nb\nc\n"), Declined{sameFence, 1}},
		{"one key under two comments", fenced("# A\na=1\n# B\n"), fenced("# A\np=1\na=1\n# B\n"), fenced("# A\na=1\n# B\np=2\n"), Declined{sameFence, 1}},
		{"one key added twice", fenced("a=1\n"), fenced("b=1\na=1\n"), fenced("a=1\nb=2\n"), Declined{sameFence, 1}},
		{"one command added twice", fenced("a\n"), fenced("deploy\na\n"), fenced("a\ndeploy\n"), Declined{sameFence, 1}},
	})
}

func TestTheLaterStampStays(t *testing.T) {
	var examples []example
	for _, form := range [][2]string{
		{"---\nupdated: ", "\n---\n"}, {"---\nlast_modified: \"", "\"\n---\n"}, {"---\nupdatedAt: ", "T10:00:00Z\n---\n"}, {"---\nlastmod: ", "\n---\n"},
		{"# A\n\n**Last Updated**: ", "\n"}, {"# A\n\n_Last checked: ", "_\n"}, {"+++\nupdated = ", "\n+++\n"}, {"_Updated ", " 09:00_\n"}, {"<!-- last_modified: ", " -->\n"},
	} {
		on := func(day string) string { return form[0] + day + form[1] }
		examples = append(examples, example{on("DAY"), on("2026-01-01"), on("2026-03-02"), on("2026-02-27"), on("2026-03-02")})
	}
	settles(t, examples, Loose, Strict)
	settles(t, []example{
		{"two new things keep their own", "x\n", "x\n\na\nUpdated: 2026-01-01\n", "x\n\nb\nUpdated: 2026-01-02\n", "x\n\na\nUpdated: 2026-01-01\n\nb\nUpdated: 2026-01-02\n"},
	}, Loose)
	declines(t, []refusal{
		{"a date that is no stamp", "---\ndue: 2026-01-01\n---\n", "---\ndue: 2026-01-02\n---\n", "---\ndue: 2026-01-03\n---\n", Declined{sameKey, 2}},
		{"a stamp that is no date", "---\nupdated: a\n---\n", "---\nupdated: b\n---\n", "---\nupdated: c\n---\n", Declined{sameKey, 2}},
		{"stamps with different remarks", "Updated: 2026-01-01 a\n", "Updated: 2026-01-02 b\n", "Updated: 2026-01-03 c\n", Declined{sameWords, 1}},
	})
}

func TestALogKeepsItsDirection(t *testing.T) {
	const first = "## 2026-03-01\n- a\n"
	settles(t, []example{
		{"newest first", first, "## 2026-03-02\n- b\n\n" + first, "## 2026-03-09\n- c\n\n" + first, "## 2026-03-09\n- c\n\n## 2026-03-02\n- b\n\n" + first},
		{"newest first, interleaved", "- 09:00 a\n", "- 12:00 d\n- 9:30 b\n- 09:00 a\n", "- 11:00 c\n- 09:00 a\n", "- 12:00 d\n- 11:00 c\n- 9:30 b\n- 09:00 a\n"},
		{"oldest first, interleaved", "9:00 a\n", "9:00 a\n9:30 b\n1:00 pm d\n", "9:00 a\n11:00 c\n", "9:00 a\n9:30 b\n11:00 c\n1:00 pm d\n"},
		{"months by name", "- Jan 5, 2026: a\n", "- Mar 30, 2026: b\n- Jan 5, 2026: a\n", "- Apr 2, 2026: c\n- Jan 5, 2026: a\n",
			"- Apr 2, 2026: c\n- Mar 30, 2026: b\n- Jan 5, 2026: a\n"},
		{"a date after the words", "- a (2026-01-01)\n", "- a (2026-01-01)\n- z (2026-01-02)\n", "- a (2026-01-01)\n- b (2026-01-03)\n",
			"- a (2026-01-01)\n- z (2026-01-02)\n- b (2026-01-03)\n"},
		{"rows", "|d|\n|-|\n|2026-01-01|\n", "|d|\n|-|\n|2026-01-02|\n|2026-01-01|\n", "|d|\n|-|\n|2026-01-03|\n|2026-01-01|\n",
			"|d|\n|-|\n|2026-01-03|\n|2026-01-02|\n|2026-01-01|\n"},
		{"the day first", "- 27.02.2026 a\n", "- 28.02.2026 b\n- 27.02.2026 a\n", "- 01.03.2026 c\n- 27.02.2026 a\n", "- 01.03.2026 c\n- 28.02.2026 b\n- 27.02.2026 a\n"},
		{"after old entries were cleared", "- 9:00 a\n", "- 9:50 c\n", "- 9:00 a\n- 9:10 b\n", "- 9:10 b\n- 9:50 c\n"},
		{"a new day, newest first", first, "## 2026-03-02\n- 9:00 b\n" + first, "## 2026-03-02\n- 9:30 c\n" + first, "## 2026-03-02\n- 9:30 c\n- 9:00 b\n" + first},
		{"versions", "## 1.8\n", "## 1.9\n## 1.8\n", "## 1.10\n## 1.8\n", "## 1.10\n## 1.9\n## 1.8\n"},
		{"one day, with times under it", first, first + "\n## 2026-03-02\n14:00 c\n", first + "\n## 2026-03-02\n9:00 b\n", first + "\n## 2026-03-02\n9:00 b\n14:00 c\n"},
	}, Loose, Strict)
}

func TestAMergedListIsNumberedProperly(t *testing.T) {
	const abc = "1. a\n2. b\n3. c\n"
	settles(t, []example{
		{"two insertions", abc, "1. x\n2. a\n3. b\n4. c\n", abc + "4. y\n", "1. x\n2. a\n3. b\n4. c\n5. y\n"},
		{"an insertion and an edit", abc, "1. x\n2. a\n3. b\n4. c\n", "1. a\n2. b\n3. c now\n", "1. x\n2. a\n3. b\n4. c now\n"},
		{"two removals", abc, "1. b\n2. c\n", "1. a\n2. c\n", "1. c\n"},
		{"a nested list", "1. a\n   1. p\n", "1. a\n   1. o\n   2. p\n2. b\n", "1. a\n   1. p\n   2. q\n", "1. a\n   1. o\n   2. p\n   3. q\n2. b\n"},
		{"steps with code between", "1. a\n" + code + "2. b\n", "1. x\n2. a\n" + code + "3. b\n", "1. a\n" + code + "2. b\n3. y\n", "1. x\n2. a\n" + code + "3. b\n4. y\n"},
		{"a second list starts afresh", "1. a\n\nOr:\n\n1. p\n", "1. a\n2. b\n\nOr:\n\n1. p\n", "1. a\n\nOr:\n\n1. p\n2. q\n", "1. a\n2. b\n\nOr:\n\n1. p\n2. q\n"},
		{"a list of ones", "1. a\n1. b\n", "1. x\n1. a\n1. b\n", "1. a\n1. b\n1. y\n", "1. x\n1. a\n1. b\n1. y\n"},
		{"a gap that a side left", abc, "1. a\n3. c\n", abc + "4. y\n", "1. a\n3. c\n4. y\n"},
		{"leading zeros", "01. a\n02. b\n", "01. x\n02. a\n03. b\n", "01. a\n02. b\n03. y\n", "01. x\n02. a\n03. b\n04. y\n"},
	}, Loose, Strict)
	declines(t, []refusal{
		{"numbers that do not count", "10. a\n20. b\n", "10. a\n20. b\n30. c\n", "10. a\n20. b\n30. d\n", Declined{lostNumbers, 0}},
		{"numbered headings", "## 1. A\n", "## 1. A\n## 2. B\n", "## 1. A\n## 2. C\n", Declined{lostNumbers, 0}},
		{"lettered items", "a) x\n", "a) x\nb) y\n", "a) x\nb) z\n", Declined{lostNumbers, 0}},
		{"a mention of a step that went", abc, "1. a\n2. c\n", abc + "\nOr repeat step 2.\n", Declined{lostNumbers, 0}},
		{"a mention of a step that moved down", abc, "1. x\n2. a\n3. b\n4. c\n", abc + "\nStep 2 may fail.\n", Declined{lostNumbers, 0}},
	})
}
