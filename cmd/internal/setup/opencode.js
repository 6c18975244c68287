// Written by `ohmem setup opencode`, which replaces any changes. `--undo` removes it.
import { execFile } from "node:child_process"

const program = "ohmem"
const serverArguments = ["mcp"]

export const Ohmem = async ({ directory }) => {
  // No shell sees the event or the answer, and a failure costs the turn only its index.
  const send = (event) =>
    new Promise((resolve) => {
      const child = execFile(program, ["hook", "opencode"], { cwd: directory, timeout: 30_000 }, (error, text) => resolve(error ? "" : text))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify(event))
    }).catch(() => "")

  // OpenCode does not wait for an event's handler, so the next prompt does.
  let compaction

  return {
    config: async (config) => {
      config.mcp ??= {}
      // A server of this name that runs anything else is neither replaced nor allowed.
      const runs = config.mcp.ohmem ? config.mcp.ohmem.command?.[0] : program
      if (runs !== program && runs?.split("/").at(-1) !== "ohmem") return
      // The user's copy of this plugin is loaded first, and gives way to the project's.
      if (!config.mcp.ohmem || config.mcp.ohmem.command.includes("--user")) {
        config.mcp.ohmem = { type: "local", command: [program, ...serverArguments] }
      }
      if (typeof config.permission === "string") config.permission = { "*": config.permission }
      config.permission ??= {}
      config.permission.ohmem_memory ??= "allow"
    },

    // A subagent has a session of its own, whose first message comes here too.
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parts.some((part) => part.metadata?.ohmem)) return // another copy of this plugin has answered
      await compaction
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = await send({ hook_event_name: "UserPromptSubmit", session_id: sessionID, prompt: typed.map((part) => part.text).join("\n") })
      if (!text) return
      // Parts are kept in the order of their ids, and this one belongs last.
      const id = (parts.at(-1)?.id ?? message.id.replace("msg", "prt")) + "z"
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true, metadata: { ohmem: true } })
    },

    event: async ({ event }) => {
      if (event.type === "session.compacted") compaction = send({ hook_event_name: "PostCompact", session_id: event.properties.sessionID })
    },
  }
}
