// Package agents tests ohmem with the real Claude Code, Codex and Gemini CLI, at the versions in
// package.json. The tests play the model, in namespaces whose only network is loopback.
package agents
