package doctor

import (
	"fmt"

	"ohmem/cmd/internal/settings"
)

// links only warns, since the project's own notes work without them.
func (e *exam) links(p *settings.Project) {
	links, err := p.Links()
	e.warning(Links, err)
	for _, l := range links {
		if _, err := e.Home.Follow(l); err != nil {
			e.warning(Links, fmt.Errorf("the linked vault %s cannot be used: %w", l.Name, err))
		} else {
			e.ok(Links, "%s links to %s", l.Name, l.Dir)
		}
	}
}
