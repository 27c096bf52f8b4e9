import assert from "node:assert/strict";
import test from "node:test";
import OpenAI, { toFile } from "openai";
import { zodFunction, zodResponseFormat, zodResponsesFunction, zodTextFormat } from "openai/helpers/zod";
import { z } from "zod";

const client = new OpenAI({ baseURL: process.env.OPENAI_BASE_URL ?? assert.fail("no address") });
const model = "default";
const QUESTION = "Türkiye'deki elektrikli araç pazarını araştırıp kısa bir Word özeti hazırlar mısın?";
const PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAP///wAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==";
const findOrder = { name: "find_order", parameters: z.object({ number: z.string() }) };
const streamed = (request) => client.responses.stream({ model, ...request }).finalResponse();
const said = (response) => response.output.findLast((item) => item.type === "message").content[0];

test("the demo is streamed, resumed, retrieved, continued and deleted", async () => {
  const stream = client.responses.stream({ model, input: QUESTION, instructions: "Kısa yaz." });
  const events = await Array.fromAsync(stream);
  const final = await stream.finalResponse();
  assert.equal(final.output.filter((item) => item.type === "web_search_call").length, 7);
  const [cited, made] = said(final).annotations;
  assert.equal(said(final).text.slice(cited.start_index, cited.end_index), "[^1]");
  assert.match(await (await client.files.content(made.file_id)).text(), /^PK/);
  assert.equal((await client.responses.retrieve(final.id)).output_text, final.output_text);

  const numbers = (some) => some.map((event) => event.sequence_number);
  const rest = await client.responses.retrieve(final.id, { stream: true, starting_after: 9 });
  assert.deepEqual(numbers(await Array.fromAsync(rest)), numbers(events.slice(10)));
  const resumed = client.responses.stream({ response_id: final.id, starting_after: 9 });
  assert.equal((await resumed.finalResponse()).output_text, final.output_text);

  const later = await client.responses.create({ model, input: "Recall", previous_response_id: final.id });
  assert.match(said(later).annotations[0].url, /haber\/2$/);
  await client.responses.delete(later.id);
  await assert.rejects(client.responses.retrieve(later.id), OpenAI.NotFoundError);
});

test("a list, its input items, and an unstored response", async () => {
  const input = ["user", "assistant", "user"].map((role, n) => ({ role, content: `Repeat ${n}` }));
  const stored = await streamed({ input });
  const listed = await Array.fromAsync(client.responses.inputItems.list(stored.id, { limit: 2 }));
  assert.deepEqual(listed.map((item) => item.content[0].text), ["Repeat 2", "Repeat 1", "Repeat 0"]);
  const unstored = await streamed({ input, store: false });
  assert.equal(unstored.output_text, "Heard Repeat 0, Repeat 2.");
  await assert.rejects(client.responses.retrieve(unstored.id), OpenAI.NotFoundError);
});

test("background responses are followed and cancelled", async () => {
  const started = await client.responses.create({ model, input: "Table", background: true });
  assert.equal((await client.responses.stream({ response_id: started.id }).finalResponse()).status, "completed");
  const stream = client.responses.stream({ model, input: "Hang", background: true });
  const { response } = await stream.emitted("response.created");
  assert.equal((await client.responses.cancel(response.id)).status, "cancelled");
  assert.equal((await stream.finalResponse()).status, "cancelled");
});

test("a function round trip, and structured output", async () => {
  const tools = [zodResponsesFunction(findOrder)];
  const first = await streamed({ input: "Where is it?", tools });
  const { call_id, parsed_arguments } = first.output.at(-1);
  assert.deepEqual(parsed_arguments, { number: "A-17" });
  const input = [{ type: "function_call_output", call_id, output: "Shipped." }];
  assert.equal((await streamed({ input, tools, previous_response_id: first.id })).output_text, "Shipped.");

  const [sales, sold] = [z.object({ brand: z.string(), sold: z.number() }), { brand: "Togg", sold: 30093 }];
  const shaped = await streamed({ input: "Shape", text: { format: zodTextFormat(sales, "sales") } });
  assert.deepEqual(shaped.output_parsed, sold);
  const messages = [{ role: "user", content: "Shape" }];
  const completion = await client.chat.completions.parse({ model, messages, response_format: zodResponseFormat(sales, "sales") });
  assert.deepEqual(completion.choices[0].message.parsed, sold);
});

test("files and images as input", async () => {
  const file = await client.files.create({ file: await toFile(Buffer.from("Marker-001"), "şube.txt"), purpose: "assistants" });
  assert.deepEqual((await client.files.list({ purpose: "assistants" })).data, [file]);
  assert.equal(file.filename, "şube.txt");
  const content = [
    { type: "input_text", text: "See" },
    { type: "input_file", file_id: file.id },
    { type: "input_image", image_url: PIXEL },
  ];
  assert.match((await streamed({ input: [{ role: "user", content }] })).output_text, /^1 pictures, \["001"\]\.\[\^\d\]$/);
  assert.ok((await client.files.delete(file.id)).deleted);
});

test("an approval, and media", async () => {
  const asked = await streamed({ input: "Mail" });
  const input = [{ type: "mcp_approval_response", approval_request_id: asked.output.at(-1).id, approve: true }];
  assert.equal((await streamed({ input, previous_response_id: asked.id })).output_text, "Sent.");
  const { output } = await streamed({ input: "Launch" });
  assert.match(output.find((item) => item.type === "image_generation_call").result, /^iVBOR/);
});

test("chat completions run the demo and a function", async () => {
  const asking = (content) => ({ model, messages: [{ role: "user", content }] });
  const text = await client.chat.completions.stream(asking(QUESTION)).finalContent();
  assert.equal((await fetch(text.match(/docx]\((.*?)\)/)[1])).status, 200);
  const tools = [zodFunction({ ...findOrder, function: ({ number }) => `${number} was shipped.` })];
  for (const stream of [true, false]) {
    const runner = client.chat.completions.runTools({ ...asking("Where is it?"), tools, stream });
    assert.equal(await runner.finalContent(), "A-17 was shipped.");
  }
});

test("models, errors and the SDK's own retry", async () => {
  assert.deepEqual((await client.models.list()).data.map((each) => each.id), [model]);
  await assert.rejects(client.responses.create({ model, input: "Hi", conversation: "c" }), { status: 400, param: "conversation" });
  const retried = await client.responses.create({ model, input: "Look twice" }, { headers: { "x-lose-first": "yes" } });
  assert.equal(retried.status, "completed");
  const chats = await client.get(new URL("/v1/conversations?q=twice", client.baseURL).href);
  assert.equal(chats.items.length, 1);
});
