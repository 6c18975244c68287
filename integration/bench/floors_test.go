//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"ohmem/integration/internal/rig"
)

// The programs in testdata each do only the work that ohmem cannot avoid, and so show how far a target is
// from what any Go program could reach.

const floor = "the floor"

func buildFloor(b *testing.B, name string) string {
	program := filepath.Join(b.TempDir(), name)
	run(b, exec.Command("go", "build", "-buildvcs=false", "-o", program, "./testdata/"+name))
	return program
}

func signedURL(b *testing.B, s rig.Store, key string) string {
	signed, err := s3.NewPresignClient(s.Client()).PresignGetObject(b.Context(), &s3.GetObjectInput{Bucket: new(rig.Bucket), Key: &key})
	rig.Check(b, err)
	return signed.URL
}

// floorPull returns the command that fetches into m what rclone has put in a folder of the bucket.
func floorPull(b *testing.B, m *rig.Machine, s rig.Store, folder string, notes rig.Notes) *exec.Cmd {
	var list strings.Builder
	for name := range notes {
		fmt.Fprintln(&list, signedURL(b, s, folder+"/"+name), m.Path(name))
	}
	cmd := m.Command(buildFloor(b, "puller"))
	cmd.Stdin = strings.NewReader(list.String())
	return cmd
}

func mountFloor(b *testing.B, notes rig.Notes) *rig.Machine {
	files := b.TempDir()
	fill(b, files, notes)
	m := mountPeer(b, `"$1" "$2" "$M" &`, buildFloor(b, "floorfs"), files)
	rig.Until(b, "the floor is mounted", func() bool {
		_, err := os.Stat(m.Path(notes.Names()[0]))
		return err == nil
	})
	return m
}
