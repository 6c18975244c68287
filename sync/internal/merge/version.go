package merge

// An id is a line's identity in all versions: its index for a line of the
// base, and a greater number for an added line.
type id int

// A version is a note whose lines can be found by identity.
type version struct {
	note
	at []int // by id: its line here, or none
}

// index prepares v for finding the given number of ids.
func (v *version) index(ids int) {
	v.at = nones(ids)
	for j := range v.note {
		v.at[v.note[j].id] = j
	}
}

func (v *version) idAt(j int) id {
	if j == none {
		return none
	}
	return v.note[j].id
}

func (v *version) has(i id) bool { return i != none && v.at[i] != none }

func (v *version) line(i id) *line { return &v.note[v.at[i]] }

func (v *version) parentOf(i id) id { return v.idAt(v.line(i).parent) }

// excludes reports whether v has line i, and has it somewhere other than under p.
func (v *version) excludes(p, i id) bool {
	return v.has(p) && v.has(i) && (v.at[i] < v.at[p] || v.at[i] > v.line(p).last)
}
