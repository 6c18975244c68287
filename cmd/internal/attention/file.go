package attention

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const formatVersion = 1

// A file is what is stored of a T.
type file[T any] struct {
	Version int `json:"version"`
	Content T   `json:"content"`
}

func read[T any](state, name string) (none T) {
	var f file[T]
	data, _ := os.ReadFile(filepath.Join(state, name))
	if json.Unmarshal(data, &f) != nil || f.Version != formatVersion {
		return none
	}
	return f.Content
}

func write[T any](state, name string, content T) error {
	data, err := json.Marshal(file[T]{formatVersion, content})
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(state, name), append(data, '\n'), 0o600, renameio.WithTempDir(state))
}
