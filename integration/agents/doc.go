// Package agents tests ohmem with the real Claude Code, Codex, Gemini CLI and OpenCode, at the versions
// in package.json. The tests play the model, in namespaces whose only network is loopback.
package agents
