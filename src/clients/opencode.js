// Written by `office-recorder setup`, which also updates and removes it.
// It gives each session the brief, and tells the recorder when to read opencode's database.
import { spawnSync } from "node:child_process"

const [program, ...args] = COMMAND

export const OfficeRecorder = async ({ directory }) => {
  const briefs = new Map()
  const subagents = new Set()

  // It waits for the hook, which takes milliseconds: `opencode run` exits without awaiting its last event.
  const hook = (name, session, fields) => {
    if (!session || subagents.has(session)) return ""
    const input = JSON.stringify({ hook_event_name: name, session_id: session, cwd: directory, ...fields })
    return spawnSync(program, args, { input, encoding: "utf8", timeout: 5000, windowsHide: true }).stdout ?? ""
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      // The brief comes first, so that it ends before this request.
      if (!briefs.has(sessionID)) briefs.set(sessionID, hook("SessionStart", sessionID))
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      hook("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n"), prompt_id: message.id })
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (briefs.get(sessionID)) system.push(briefs.get(sessionID))
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info?.parentID) subagents.add(properties.info.id)
      if (type === "permission.asked") hook("PermissionRequest", properties.sessionID)
      // The brief stays in the system prompt, where another session's story must not outlast a compaction.
      if (type === "session.compacted") {
        briefs.set(properties.sessionID, hook("SessionStart", properties.sessionID, { source: "compact" }))
      }
      if (type === "session.idle") hook("SessionEnd", properties.sessionID)
      // At a rate limit opencode waits and tries again, and its database says nothing of that.
      if (type === "session.status" && properties.status?.type === "retry") {
        hook("StopFailure", properties.sessionID, { error: properties.status.message })
      }
    },
  }
}
