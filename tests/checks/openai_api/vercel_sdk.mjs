import assert from "node:assert/strict";
import test from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const openai = createOpenAI({ baseURL: process.env.OPENAI_BASE_URL ?? assert.fail("no address") });
const find_order = tool({
  inputSchema: z.object({ number: z.string() }),
  execute: async ({ number }) => `${number} was shipped.`,
});
const onError = ({ error }) => assert.fail(error);

for (const route of ["responses", "chat"]) {
  const request = { model: openai[route]("default"), tools: { find_order }, stopWhen: stepCountIs(3) };

  test(`a function round trip over ${route}, in two turns`, async () => {
    const messages = [{ role: "user", content: "Where is it?" }];
    const first = await generateText({ ...request, messages });
    assert.equal(first.text, "A-17 was shipped.");
    messages.push(...first.responseMessages, { role: "user", content: "Where is it now?" });
    assert.equal(await streamText({ ...request, messages, onError }).text, "A-17 was shipped.");
  });

  test(`the server's own tools over ${route}`, async () => {
    for (const [prompt, answer] of [["Araştır.", /105\.315/], ["Launch", /are ready/]]) {
      assert.match((await generateText({ ...request, prompt })).text, answer);
      assert.match(await streamText({ ...request, prompt, onError }).text, answer);
    }
  });
}
