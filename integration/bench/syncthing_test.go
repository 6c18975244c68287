//go:build linux

package bench

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// syncthingConfig keeps Syncthing's defaults for syncing, and turns off all that would leave loopback.
const syncthingConfig = `%[1]s
<folder id="notes" path="%[2]s" type="sendreceive" rescanIntervalS="3600" fsWatcherEnabled="true" fsWatcherDelayS="10">
	<device id="%[4]s"/>
</folder>
<device id="%[4]s"><address>%[5]s</address></device>
<gui enabled="false"/>
<options>
	<listenAddress>%[3]s</listenAddress>
	<globalAnnounceEnabled>false</globalAnnounceEnabled>
	<localAnnounceEnabled>false</localAnnounceEnabled>
	<relaysEnabled>false</relaysEnabled>
	<natEnabled>false</natEnabled>
	<stunKeepaliveStartS>0</stunKeepaliveStartS>
	<autoUpgradeIntervalH>0</autoUpgradeIntervalH>
	<urAccepted>-1</urAccepted>
	<crashReportingEnabled>false</crashReportingEnabled>
	<setLowPriority>false</setLowPriority>
</options>
</configuration>
`

type device struct {
	*rig.Machine
	id, address string
}

// syncthingPair returns two running devices that both hold the notes.
func syncthingPair(b *testing.B, notes rig.Notes) (first, second *rig.Machine) {
	rig.Need(b, "syncthing")
	x, y := newDevice(b), newDevice(b)
	fill(b, x.Path(""), notes)
	x.start(b, y)
	y.start(b, x)
	for name, text := range notes {
		await(b, y.Path(name), text, 100*time.Millisecond)
	}
	return x.Machine, y.Machine
}

func newDevice(b *testing.B) device {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(b, err)
	defer listener.Close()
	m := plain(b)
	m.Env = []string{"STHOMEDIR=" + m.Root}
	id := m.Sh("syncthing generate --no-port-probing >&2; syncthing device-id")
	return device{m, strings.TrimSpace(id), "tcp://" + listener.Addr().String()}
}

func (d device) start(b *testing.B, other device) {
	path := filepath.Join(d.Root, "config.xml")
	generated, err := os.ReadFile(path)
	rig.Check(b, err)
	// With an older version here, Syncthing would migrate the options and might turn some on.
	opening := regexp.MustCompile(`<configuration version="\d+">`).Find(generated)
	config := fmt.Appendf(nil, syncthingConfig, opening, d.Path(""), d.address, other.id, other.address)
	rig.Check(b, os.WriteFile(path, config, 0o600))
	serve := d.Command("syncthing", "serve", "--no-browser", "--no-restart", "--no-upgrade", "--no-port-probing", "--log-file=default")
	rig.Check(b, serve.Start())
	b.Cleanup(func() { _ = serve.Wait() })
}
