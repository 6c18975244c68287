package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// maxSegments is more than fit a manifest.
const maxSegments = 16384

// A long list is refused while it is still bytes: a million tiny items would fill memory.
type (
	entryList   []Entry
	segmentList []Segment
)

func (l *entryList) UnmarshalJSON(data []byte) (err error) {
	*l, err = decodeList[Entry](data, "entries", segmentEntries)
	return err
}

func (l *segmentList) UnmarshalJSON(data []byte) (err error) {
	*l, err = decodeList[Segment](data, "segments", maxSegments)
	return err
}

func decodeList[T Entry | Segment](data []byte, name string, limit int) (list []T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('[') {
		return nil, fmt.Errorf("%s is not a list", name)
	}
	for decoder.More() {
		var item T
		if err := decoder.Decode(&item); err != nil {
			return nil, err
		}
		if list = append(list, item); len(list) > limit {
			return nil, fmt.Errorf("over %d %s", limit, name)
		}
	}
	return list, nil
}
