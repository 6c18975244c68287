package main

import (
	"cmp"
	"context"
	"runtime/debug"
)

// version is set by a release build, with -ldflags "-X main.version=...".
var version string

var versionCommand = command{
	name: "version", summary: "print the version",
	help: "Print the version.",
	define: noFlags(func(_ context.Context, c *cli, _ []string) error {
		c.stdout.line("ohmem %s", programVersion())
		return nil
	}),
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return cmp.Or(version, "(devel)")
}
