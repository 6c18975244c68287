package manifest

import "encoding/json"

// Earlier readers ignore the members of a byline, so no value of one may make an entry invalid: the
// machines of one project would then disagree about its log.

// A claim is a name in a byline. Anything but a string reads as none.
type claim string

func claimOf(s string) claim { return claim(label(s)) }

func (c *claim) UnmarshalJSON(data []byte) error {
	var s string
	_ = json.Unmarshal(data, &s)
	*c = claimOf(s)
	return nil
}

// A mark is set by true, and by nothing else.
type mark bool

func (m *mark) UnmarshalJSON(data []byte) error {
	*m = string(data) == "true"
	return nil
}
