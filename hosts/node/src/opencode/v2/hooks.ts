// Translates between opencode 2's hooks and pawl's sessions.

import { INSTRUCTION_FILES } from "../../plugin/instructions.js";
import { HARNESS, type Surroundings } from "../conversation.js";
import { Conversations } from "../conversations.js";
import { routeOf } from "../route.js";
import type { Context, Message } from "./api.js";
import { followEvents } from "./events.js";
import { History } from "./history.js";
import { Outbox } from "./outbox.js";
import { Refusals } from "./refusals.js";
import { Responses } from "./responses.js";
import { addToResult, resultOf } from "./results.js";
import { addSurfaces } from "./surfaces.js";

/** `opencode run --standalone` kills its server three seconds after asking it to stop. */
const JOB_GRACE_MS = 2000;

/** Returns the function that opencode calls as it unloads the plugin. */
export async function register(context: Context): Promise<() => Promise<void>> {
  const { session, tool } = context;
  const outbox = new Outbox(context);
  const history = new History(context);
  const responses = new Responses();
  const refusals = new Refusals();

  const surroundings = (id: string): Surroundings => ({
    folder: context.location.directory,
    instructions: INSTRUCTION_FILES[HARNESS],
    notify(text) {
      refusals.noteNotice(id, text);
      outbox.hold(id, text);
    },
    model: (own) => (job, signal) => {
      const { provider, model } = routeOf(job, own);
      return context.generate.text({ prompt: `${job.system}\n\n${job.prompt}`, model: { providerID: provider, id: model } }, { signal });
    },
    addAfterCut(text, mark) {
      history.noteCut(id);
      return outbox.send(id, text, mark);
    },
  });
  const conversations = new Conversations({ parentOf: async (sessionID) => (await session.get({ sessionID })).parentID, surroundings });

  await session.hook("prompt", ({ sessionID, messageID, prompt }) =>
    conversations.enter(sessionID, (conversation) => {
      const { isIdle } = conversation;
      conversation.hear(messageID, prompt.text);
      return isIdle && outbox.send(sessionID, conversation.takeInjections());
    }),
  );

  const clean = (request: { sessionID: string; messages: Message[] }) =>
    conversations.enter(request.sessionID, async () => {
      request.messages = await history.cleaned(request.sessionID, request.messages);
    });

  await session.hook("compaction", clean);

  await session.hook("context", async (request) => {
    const { sessionID, model, system, messages } = request;
    await clean(request);
    const isToBeSent = conversations.visit(sessionID, (conversation) => {
      responses.beforeRequest(conversation, messages);
      conversation.routeTo({ provider: model.providerID, model: model.id });
      conversation.admit(messages.map(({ id }) => id));
      const { profile } = conversation.session;
      if (profile) system.push({ type: "text", text: profile });
      // It is too late to store these for this request. They are stored with the next result.
      if (conversation.injections) request.messages.push({ role: "user", content: [{ type: "text", text: conversation.injections }] });
      return conversation.beginRequest();
    });
    refusals.decide(sessionID, isToBeSent === false);
  });

  await session.hook("experimental.idle", ({ sessionID }) =>
    conversations.enter(sessionID, async (conversation) => responses.beforeIdle(conversation, await session.context({ sessionID }))),
  );

  await session.hook("http.request", (exchange) => {
    if (exchange.kind === "primary") exchange.request = refusals.request(exchange.sessionID) ?? exchange.request;
  });

  await session.hook("http.response", (exchange) => {
    if (exchange.kind !== "primary") return;
    conversations.visit(exchange.sessionID, (conversation) => {
      exchange.response = refusals.response(exchange.sessionID) ?? conversation.watch(exchange.request.url, exchange.response);
    });
  });

  await tool.hook("execute.before", async ({ sessionID, id, tool, input }) => {
    const denial = conversations.visit(sessionID, (conversation) => conversation.denial(id, tool, input));
    if (denial === undefined) return;
    await conversations.enter(sessionID, () => outbox.send(sessionID));
    throw new Error(denial);
  });

  await tool.hook("execute.after", (call) =>
    conversations.enter(call.sessionID, (conversation) => {
      const { ok, output } = resultOf(call);
      conversation.endCall(call.id, call.tool, call.input, ok, output);
      addToResult(call, conversation.takeInjections());
      return outbox.send(call.sessionID);
    }),
  );

  await addSurfaces(context, conversations, outbox);
  const unloading = new AbortController();
  followEvents(context, conversations, outbox, unloading.signal);
  return () => {
    unloading.abort();
    return conversations.closeAll(JOB_GRACE_MS);
  };
}
