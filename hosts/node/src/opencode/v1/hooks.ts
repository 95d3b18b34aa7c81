// Translates between opencode 1's hooks and pawl's sessions.

import { INSTRUCTION_FILES } from "../../plugin/instructions.js";
import { INSISTENCE } from "../../plugin/response.js";
import { type Conversation, HARNESS, type Surroundings } from "../conversation.js";
import { Conversations } from "../conversations.js";
import type { Choices, Hooks, PluginInput } from "./api.js";
import { observer } from "./events.js";
import { watchFetches } from "./fetch.js";
import { addPart, addToMessage, addToResult, dropCuts, resultText, typedIn } from "./messages.js";
import { JobSessions } from "./model.js";
import { isHeadless, surfaces, tell } from "./surfaces.js";

/** Version 2 no longer falls back on these. */
const INSTRUCTIONS = [...INSTRUCTION_FILES[HARNESS], ["CLAUDE.md"], ["CONTEXT.md"]];

/** opencode's `doom_loop` check. */
const REPEAT_LIMIT = 3;

/** The agents whose requests are no part of a turn. */
const SIDE_AGENTS = ["title", "summary", "compaction"];

export function hooksFor({ client, directory }: PluginInput): Hooks {
  const jobs = new JobSessions(client);
  const observe = observer();
  /** Of each session's newest request. A message that left them out would switch to the default agent. */
  const choices = new Map<string, Choices>();
  /** Injections that no hook could store, by the message that they follow. Each stays in its place, for the prompt cache. */
  const unstored = new Map<string, string>();

  const surroundings = (id: string): Surroundings => ({
    folder: directory,
    instructions: INSTRUCTIONS,
    repeatLimit: REPEAT_LIMIT,
    notify: (text) => tell(client, text),
    // `opencode run` shuts down right after its turn, whose jobs are therefore left to the next session.
    model: (route) => (!isHeadless() || conversations.visit(id, ({ isIdle }) => !isIdle) ? jobs.askThrough(id, route) : undefined),
    addAfterCut(text, metadata) {
      const { agent, model, system, tools, format } = choices.get(id) ?? {};
      const parts = [{ type: "text", text, synthetic: true, metadata }];
      const body = { agent, model, variant: model?.variant, system, tools, format, parts, noReply: true };
      return client.session.prompt({ path: { id }, body, throwOnError: true });
    },
  });
  const conversations: Conversations = new Conversations({
    parentOf: async (id) => (await client.session.get({ path: { id }, throwOnError: true })).data.parentID,
    surroundings,
  });
  const stopWatching = watchFetches(conversations);

  function withInjections(conversation: Conversation, add: (text: string) => void): void {
    const text = conversation.takeInjections();
    if (text) add(text);
  }

  return {
    ...surfaces(client, conversations),

    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = typedIn(parts);
      if (typed === undefined) return;
      await conversations.enter(sessionID, (conversation) => {
        conversation.routeTo({ provider: message.model.providerID, model: message.model.modelID });
        conversation.hear(message.id, typed);
        withInjections(conversation, (text) => addPart(parts, text));
      });
    },

    async "experimental.chat.messages.transform"(_, { messages }) {
      const last = messages.at(-1)?.info;
      if (!last || jobs.jobOf(last.sessionID)) return;
      await conversations.enter(last.sessionID, (conversation) => {
        dropCuts(messages);
        conversation.admit(messages.map(({ info }) => info.id));
        withInjections(conversation, (text) => unstored.set(last.id, text));
        for (const message of messages) {
          const text = unstored.get(message.info.id);
          if (text) addToMessage(message, text);
        }
      });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const job = jobs.jobOf(sessionID);
      if (job) system.splice(0, system.length, job.system);
      const profile = conversations.visit(sessionID, ({ session }) => session.profile);
      // Another entry would be a second system message, which the chat templates of some open models refuse.
      if (profile && !system[0]?.startsWith("You are a title generator")) system.push([system.pop(), profile].filter(Boolean).join("\n\n"));
    },

    async "chat.params"({ sessionID, agent, message }, parameters) {
      const job = jobs.jobOf(sessionID);
      // A provider that refuses a limit has none here.
      if (job && parameters.maxOutputTokens) parameters.maxOutputTokens = job.maxTokens;
      if (job || SIDE_AGENTS.includes(agent)) return;
      choices.set(sessionID, message);
      // The text is fixed, since opencode retries an error that has a word such as `500` in it.
      if (conversations.visit(sessionID, (conversation) => conversation.beginRequest()) === false) throw new Error(INSISTENCE.text);
    },

    async "tool.execute.before"({ sessionID, callID, tool }, { args }) {
      const denial = conversations.visit(sessionID, (conversation) => conversation.denial(callID, tool, args));
      if (denial !== undefined) throw new Error(denial);
    },

    async "tool.execute.after"({ sessionID, callID, tool, args }, result) {
      conversations.visit(sessionID, (conversation) => {
        // A command that fails is no error to opencode. Its exit code is null if it was killed.
        const exit = result.metadata?.exit;
        conversation.endCall(callID, tool, args, !result.isError && (exit === undefined || exit === 0), resultText(result));
        withInjections(conversation, (text) => addToResult(result, text));
      });
    },

    async event({ event }) {
      conversations.visit(event.properties?.sessionID, (conversation) => observe(conversation, event));
    },

    async dispose() {
      jobs.stop();
      stopWatching();
      await conversations.closeAll(0);
    },
  };
}
