package main

import (
	"os"

	"ohmem/cmd/internal/paths"
)

// fileVariables name files that are opened long after the start.
var fileVariables = []string{"OHMEM_KEY_FILE", "AWS_CA_BUNDLE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"}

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
