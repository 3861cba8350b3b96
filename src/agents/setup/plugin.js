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
      .then((reply) => JSON.parse(reply).context)
      .catch(() => undefined);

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
      if (briefed.has(sessionID) || parts.length === 0) return;
      briefed.add(sessionID);
      // OpenCode does not say whether the session is new, and a new one has nothing to forget.
      const text = await ask("session.start", { sessionID, id: message.id, source: "resume" });
      if (!text) return;
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1).id}0`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },

    "tool.execute.after": async (call, result) => {
      if (!TOOLS.includes(call.tool) || typeof result?.output !== "string") return;
      const fields = { ...call, output: result.output, exit: result.metadata?.exit };
      const text = await ask("tool.execute.after", fields);
      if (text) result.output += `\n\n${text}`;
    },
  };
};
