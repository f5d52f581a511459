import { spawnSync } from "node:child_process";

// Synchronous, because `opencode run` exits without waiting for a plugin.
function ask(event, cwd, session, fields, signs) {
  try {
    const [program, ...args] = HOOKS[event];
    const input = JSON.stringify({ hook_event_name: event, cwd, session_id: session, ...fields });
    const env = { ...process.env, HANDOVER_UNATTENDED: process.argv[2] === "run" ? "opencode" : "", ...signs };
    const answer = JSON.parse(spawnSync(program, args, { input, env, timeout: 30000, windowsHide: true }).stdout);
    return answer.hookSpecificOutput.additionalContext;
  } catch {
    return ""; // The hook is not installed, or had nothing to say.
  }
}

const ENDS = /^session\.(idle|execution\.(succeeded|failed|interrupted)|revert\.(staged|cleared))$/;
const COMPACTED = /^session\.(compacted|compaction\.ended)$/;

function follow(cwd) {
  const own = new Set(), compacted = new Set(), parents = new Map(), undone = new Map();
  return {
    prompt(session, prompt) {
      if (!cwd) return "";
      if (parents.has(session)) return ask("SubagentStart", cwd, parents.get(session), { agent_id: session });
      if (!own.has(session)) ask("SessionStart", cwd, session);
      own.add(session);
      return ask("UserPromptSubmit", cwd, session, { prompt, compacted: compacted.delete(session) });
    },
    event(type, data) {
      const info = data?.info ?? data;
      if (type === "session.created" && info.parentID) parents.set(data.sessionID, info.parentID);
      if (COMPACTED.test(type)) compacted.add(data.sessionID);
      // Version 1 has no event for an undo or a redo, but the session says where it now ends.
      if (type === "session.updated" && !info.parentID && undone.get(info.id) !== info.revert?.messageID) {
        undone.set(info.id, info.revert?.messageID);
        ask("Stop", cwd, info.id);
      }
      // At a limit version 1 may sleep for hours before its next try, and stores nothing of that.
      const retry = data?.status?.type === "retry" ? `${data.status.next}` : "";
      if ((ENDS.test(type) || retry) && own.has(data.sessionID)) ask("Stop", cwd, data.sessionID, {}, { HANDOVER_RETRY_AT: retry });
    },
  };
}

// Version 1 calls `server`, and version 2 calls `setup`.
export default {
  id: "handover",
  async server({ directory }) {
    const sessions = follow(directory);
    return {
      event: async ({ event }) => sessions.event(event.type, event.properties),
      "chat.message": async ({ sessionID }, { parts }) => {
        const last = parts.at(-1);
        const text = last && sessions.prompt(sessionID, parts[0].text);
        if (text) parts.push({ id: `${last.id}h`, sessionID, messageID: last.messageID, type: "text", text, synthetic: true });
      },
    };
  },
  async setup(ctx) {
    if (!ctx.session) return;
    const sessions = follow(ctx.location?.directory);
    await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
      // A subagent's first prompt can come before the event that names its parent.
      const info = await ctx.session.get({ sessionID }).catch(() => undefined);
      if (info?.parentID) sessions.event("session.created", { sessionID, parentID: info.parentID });
      const text = sessions.prompt(sessionID, prompt.text);
      if (text) await ctx.session.synthetic({ sessionID, text, resume: false });
    });
    (async () => {
      for await (const { type, data } of ctx.event.subscribe()) sessions.event(type, data);
    })().catch(() => {});
  },
};
