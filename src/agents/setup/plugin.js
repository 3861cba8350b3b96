// Passes OpenCode's events to `dev-board hook`, and adds its answers to what the model reads.
import { execFile } from "node:child_process";

const PROGRAM = $PROGRAM;
const TOOLS = $TOOLS;
const TIMEOUT = $TIMEOUT;

export const DevBoard = async ({ directory }) => {
  // Whatever goes wrong, there is no answer and the agent goes on.
  const ask = (hook_event_name, fields) =>
    new Promise((resolve) => {
      const options = { cwd: directory, timeout: TIMEOUT, killSignal: "SIGKILL" };
      const child = execFile(PROGRAM, ["hook"], options, (_error, reply) => resolve(reply));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ hook_event_name, cwd: directory, ...fields }));
    })
      .then((reply) => JSON.parse(reply))
      .catch(() => ({}));

  // The sessions that have been told about dev-board since their context began.
  const briefed = new Set();

  return {
    event: async ({ event }) => {
      if (event.type !== "session.compacted") return;
      const { sessionID } = event.properties;
      briefed.delete(sessionID);
      await ask("session.compacted", { sessionID, id: event.id });
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parts.length === 0) return;
      const replies = [];
      if (!briefed.has(sessionID)) {
        briefed.add(sessionID);
        // OpenCode does not say whether the session is new, and a new one has nothing to forget.
        replies.push(await ask("session.start", { sessionID, id: message.id, source: "resume" }));
      }
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      replies.push(await ask("chat.message", { sessionID, id: message.id, prompt }));
      const text = replies.flatMap((reply) => reply.context ?? []).join("\n\n");
      if (!text) return;
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1).id}0`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },

    "tool.execute.before": async (call, { args }) => {
      if (!TOOLS["tool.execute.before"].includes(call.tool)) return;
      const { decision, reason } = await ask("tool.execute.before", { ...call, args });
      if (decision === "deny") throw new Error(reason);
    },

    "tool.execute.after": async (call, result) => {
      if (!TOOLS["tool.execute.after"].includes(call.tool) || typeof result?.output !== "string") return;
      const fields = { ...call, output: result.output, exit: result.metadata?.exit };
      const { context } = await ask("tool.execute.after", fields);
      if (context) result.output += `\n\n${context}`;
    },
  };
};
