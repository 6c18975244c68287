package s3

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	st "ohmem/sync/internal/store/storetest"
)

const seaweedUsers = `{"identities": [{
	"name": "admin", "actions": ["Admin", "Read", "Write", "List"],
	"credentials": [{"accessKey": "admin", "secretKey": "admin-secret"}]
}]}`

func startSeaweedFS(t *testing.T) Config {
	st.Need(t, "weed")
	dir := t.TempDir()
	st.Want(t, os.WriteFile(filepath.Join(dir, "users.json"), []byte(seaweedUsers), 0o600), nil)
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=users.json", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock",
	}
	ports := freePorts(t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
		t.Cleanup(func() { _ = os.Remove("/tmp/seaweedfs-" + part + "-grpc-" + ports[2*i+1] + ".sock") }) // no flag moves it
	}
	server := exec.Command("weed", args...)
	server.Dir, server.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir, "AWS_EC2_METADATA_DISABLED=true"}
	return startServer(t, server, "127.0.0.1:"+ports[0])
}

func TestSeaweedFS(t *testing.T) {
	admin := startSeaweedFS(t)
	t.Parallel() // only now, for a new master keeps writes waiting for some 15 s, which the other tests can use
	eventually(t, func() error { return connect(t, admin).ProbeWrites(t.Context()) })
	checkServer(t, admin)
}
