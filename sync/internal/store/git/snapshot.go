package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"strconv"
	"strings"

	"ohmem/sync/internal/store"
)

// A snapshot reads a project's files as of one commit, through a single `git cat-file`.
type snapshot struct {
	repo   *repo
	commit commit // "" if there is no branch
	root   string // the project's path in the tree, ending in a slash

	// The tree ids of the folders in each top folder. Without them git would search the thousands
	// in objects/ for every read.
	folders map[string]map[string]string

	cat     *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
}

func (s *snapshot) read(ctx context.Context, key store.Key, limit int64) ([]byte, error) {
	name, err := s.locate(ctx, key)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return nil, fmt.Errorf("%s is %w", key, store.ErrNotFound)
	}
	data, err := s.catFile(name, key, limit)
	if errors.Is(err, store.ErrNotFound) {
		return nil, cmp.Or(s.checkAbsent(ctx, key), err)
	}
	if err != nil {
		s.close() // what is left of the answer would be taken for the next
	}
	return data, err
}

// checkAbsent asks the tree, since cat-file also calls an object missing when it cannot read it.
func (s *snapshot) checkAbsent(ctx context.Context, key store.Key) error {
	var unreadable error
	err := s.eachEntry(ctx, key, "-r", func(store.Key, []string) {
		unreadable = &failure{command: "cat-file", said: "cannot read " + string(key)}
	})
	return cmp.Or(err, unreadable)
}

// locate returns git's name for the object at key, or "" if there can be none.
func (s *snapshot) locate(ctx context.Context, key store.Key) (string, error) {
	if s.commit == "" {
		return "", nil
	}
	parts := strings.SplitN(string(key), "/", 3)
	if len(parts) < 3 {
		return string(s.commit) + ":" + s.root + string(key), nil
	}
	folders, err := s.foldersIn(ctx, parts[0])
	if err != nil || folders[parts[1]] == "" {
		return "", err
	}
	return folders[parts[1]] + ":" + parts[2], nil
}

func (s *snapshot) foldersIn(ctx context.Context, top string) (map[string]string, error) {
	if folders, ok := s.folders[top]; ok {
		return folders, nil
	}
	folders := map[string]string{}
	err := s.eachEntry(ctx, store.Key(top+"/"), "-d", func(key store.Key, fields []string) {
		folders[path.Base(string(key))] = fields[2]
	})
	if err == nil {
		s.folders[top] = folders
	}
	return folders, err
}

// eachEntry visits the rows of `git ls-tree`, whose fields are mode, type, id and size.
func (s *snapshot) eachEntry(ctx context.Context, folder store.Key, flag string, visit func(store.Key, []string)) error {
	if s.commit == "" {
		return nil
	}
	out, err := s.repo.run(ctx, "ls-tree", "-z", "--long", flag, string(s.commit), s.root+string(folder))
	for row := range strings.SplitSeq(out, "\x00") {
		about, name, _ := strings.Cut(row, "\t")
		if fields := strings.Fields(about); len(fields) == 4 {
			visit(store.Key(strings.TrimPrefix(name, s.root)), fields)
		}
	}
	return err
}

// sizes returns the size of every object below folder.
func (s *snapshot) sizes(ctx context.Context, folder store.Key) (map[store.Key]int64, error) {
	sizes := map[store.Key]int64{}
	err := s.eachEntry(ctx, folder, "-r", func(key store.Key, fields []string) {
		if size, err := strconv.ParseInt(fields[3], 10, 64); err == nil && key.CheckObject() == nil {
			sizes[key] = size
		}
	})
	return sizes, err
}

func (s *snapshot) catFile(name string, key store.Key, limit int64) ([]byte, error) {
	header, err := s.request(name)
	if err != nil {
		return nil, &failure{command: "cat-file", cause: err}
	}
	if strings.HasSuffix(header, " missing\n") {
		return nil, fmt.Errorf("%s is %w", key, store.ErrNotFound)
	}
	var size int64
	if _, err := fmt.Sscanf(header, "blob %d\n", &size); err != nil {
		return nil, fmt.Errorf("%s is %w: it is not a file", key, store.ErrDamaged)
	}
	if err := key.CheckSize(size, limit); err != nil {
		return nil, err
	}
	data := make([]byte, size+1) // and a newline
	if _, err := io.ReadFull(s.answers, data); err != nil {
		return nil, &failure{command: "cat-file", cause: err}
	}
	return data[:size], nil
}

func (s *snapshot) request(name string) (header string, err error) {
	if s.cat == nil {
		if err := s.start(); err != nil {
			return "", err
		}
	}
	if _, err := io.WriteString(s.ask, name+"\n"); err != nil {
		return "", err
	}
	return s.answers.ReadString('\n')
}

func (s *snapshot) start() error {
	cat := s.repo.command(context.Background(), "cat-file", "--batch=%(objecttype) %(objectsize)")
	ask, err1 := cat.StdinPipe()
	answers, err2 := cat.StdoutPipe()
	if err := errors.Join(err1, err2, cat.Start()); err != nil {
		return err
	}
	s.cat, s.ask, s.answers = cat, ask, bufio.NewReaderSize(answers, 64<<10)
	return nil
}

func (s *snapshot) close() {
	if s != nil && s.cat != nil {
		_ = s.cat.Process.Kill() // it only reads
		_ = s.cat.Wait()
		s.cat = nil
	}
}
