package cache

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
	"golang.org/x/sys/unix"
)

// verifiedFile spares a command from reading the whole cache: it names the tables that were found
// sound in this hour, as they then stood.
const verifiedFile = "VERIFIED"

// verifyTables checks tables before badger reads them. Badger skips a damaged block in silence or,
// if asked to check, panics beyond the reach of a recover and keeps all that it has read in memory.
func verifyTables(dir string) error {
	ids, err := listTables(dir)
	if err != nil {
		return err
	}
	before, _ := os.ReadFile(filepath.Join(dir, verifiedFile))
	var after []byte
	var buffer bytes.Buffer
	for _, id := range ids {
		file := table.NewFilename(id, dir)
		var st unix.Stat_t
		if err := unix.Stat(file, &st); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		line := fmt.Appendf(nil, "table %d size %d ctime %d hour %d\n", id, st.Size, st.Ctim.Nano(), time.Now().Unix()/3600)
		after = append(after, line...)
		if bytes.Contains(before, line) {
			continue
		}
		if err := verifyTable(file, &buffer); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	if !bytes.Equal(before, after) {
		_ = os.WriteFile(filepath.Join(dir, verifiedFile), after, 0o600) // or they are read again
	}
	return nil
}

func listTables(dir string) ([]uint64, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	present := map[string]int{} // by extension
	for _, entry := range entries {
		present[filepath.Ext(entry.Name())]++
	}
	file, err := os.Open(filepath.Join(dir, badger.ManifestFilename))
	if errors.Is(err, fs.ErrNotExist) && present[".sst"] == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	list, _, err := badger.ReplayManifestFile(file, 0, settings(dir))
	// Only a crash leaves a table unlisted, and a crash leaves a memory table's log as well.
	if err == nil && present[".sst"] > len(list.Tables) && present[".mem"] == 0 {
		err = errors.New("the list of tables is cut short")
	}
	return slices.Sorted(maps.Keys(list.Tables)), err
}

func verifyTable(file string, buffer *bytes.Buffer) (err error) {
	defer recoverError(&err)
	buffer.Reset()
	if err := readFile(file, buffer); err != nil {
		return err
	}
	t, err := table.OpenInMemoryTable(buffer.Bytes(), 0, &table.Options{})
	if err != nil {
		return err
	}
	return t.VerifyChecksum()
}
