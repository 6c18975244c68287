package main

import (
	"os"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// fileVariables name files that are opened long after the start.
var fileVariables = []string{"OHMEM_KEY_FILE", "AWS_CA_BUNDLE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"}

// occasion says how closely a mount's environment is worth comparing with this one.
func occasion(s sync.Status) settings.Occasion {
	if s.Cause != "" && s.State != sync.Disabled {
		return settings.OnFailure
	}
	return settings.OnUse
}

// anchorEnvironment makes their names absolute, because a process that stays leaves its directory.
func anchorEnvironment() error {
	for _, name := range fileVariables {
		if os.Getenv(name) == "" {
			continue
		}
		file, err := paths.Absolute(os.Getenv(name))
		if err != nil {
			return err
		}
		if err := os.Setenv(name, file); err != nil {
			return err
		}
	}
	return nil
}
