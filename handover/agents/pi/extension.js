import { spawnSync } from "node:child_process";

const isScripted = (ctx) => ctx.mode === "print" || ctx.mode === "json";

function ask(event, ctx, fields) {
  try {
    const [program, ...args] = HOOKS[event];
    const session = { session_id: ctx.sessionManager.getSessionId(), transcript_path: ctx.sessionManager.getSessionFile() };
    const input = JSON.stringify({ hook_event_name: event, cwd: ctx.cwd, ...session, ...fields });
    const env = { ...process.env, HANDOVER_UNATTENDED: isScripted(ctx) ? "pi" : "" };
    return JSON.parse(spawnSync(program, args, { input, env, timeout: 30000, windowsHide: true }).stdout);
  } catch {
    return {}; // The hook is not installed, or had nothing to say.
  }
}

export default function (pi) {
  // The session's file does not say that a script runs it. This entry does, and never reaches the model.
  pi.on("session_start", (_, ctx) => {
    const last = ctx.sessionManager.getEntries().findLast((entry) => entry.type === "custom" && entry.customType === "handover");
    if ((last?.data?.attended ?? true) === isScripted(ctx)) pi.appendEntry("handover", { attended: !isScripted(ctx) });
  });
  // Only the response's headers say when a limit resets.
  pi.on("after_provider_response", ({ status, headers }) => {
    const named = Object.entries(headers).filter(([name]) => /^(retry-after|anthropic-ratelimit-|x-codex-(primary|secondary)-)/.test(name));
    if (status === 429 && named.length) pi.appendEntry("handover-headers", Object.fromEntries(named));
  });
  // A move to an earlier entry is otherwise written only with the next prompt.
  pi.on("session_tree", (_, ctx) => {
    pi.appendEntry("handover", { attended: !isScripted(ctx) });
    ask("Stop", ctx, {});
  });
  const on = (name, event, fields = () => ({})) =>
    pi.on(name, (data, ctx) => {
      const answer = ask(event, ctx, fields(data, ctx));
      const content = answer.hookSpecificOutput?.additionalContext;
      const notice = answer.reason ?? answer.systemMessage;
      if (content) pi.sendMessage({ customType: "handover", content, display: false });
      if (notice && ctx.hasUI) ctx.ui.notify(notice, "info");
      if (name === "input" && answer.decision === "block") return { action: "handled" };
    });
  // pi says "startup" for a resumed session too.
  const hasTurns = (ctx) => ctx.sessionManager.getEntries().some((entry) => entry.type === "message");
  on("session_start", "SessionStart", (_, ctx) => ({ source: hasTurns(ctx) ? "resume" : "startup" }));
  on("session_compact", "SessionStart", () => ({ source: "compact" }));
  on("input", "UserPromptSubmit", (data) => ({ prompt: data.text }));
  on("tool_result", "PostToolUse");
  on("session_before_compact", "PreCompact");
  on("agent_settled", "Stop");
  on("session_shutdown", "SessionEnd");
}
