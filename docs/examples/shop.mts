// A shop's server and a customer's phone, as in docs/your-product.md. It needs Node 22.18 or later.
//
// npm install openapi-fetch openapi-typescript typescript@5
// npx openapi-typescript $URL/openapi.json --default-non-nullable=false --output moratus.d.ts
// node shop.mts $URL $KEY

import createClient from "openapi-fetch";
import type { paths } from "./moratus.d.ts";

const CUSTOMER = "customer-42";
const ORDERS = new Map([[`${CUSTOMER} A-17`, "Order A-17 was shipped on Monday."]]);
const [baseUrl, key] = process.argv.slice(2);

function clientOf(secret: string) {
  return createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${secret}` } });
}

function ok<Reply>({ data, error }: { data?: Reply; error?: unknown }): Reply {
  if (!data) throw new Error(`Refused: ${JSON.stringify(error)}`);
  return data;
}

/** What the server does when a webhook says `run.waiting`. */
async function answerFunctions(id: string, user: string) {
  const header = { "Moratus-User": user };
  const run = ok(await server.GET("/v1/runs/{id}", { params: { path: { id }, header } }));
  for (const row of run.items) {
    if (row.type !== "tool" || row.waits_for !== "result") continue;
    const order = ORDERS.get(`${user} ${row.arguments?.number}`);
    const params = { path: { id, call_id: row.call_id }, header };
    const body = order ? { content: order } : { error: "There is no such order." };
    ok(await server.POST("/v1/runs/{id}/calls/{call_id}/result", { params, body }));
  }
}

const server = clientOf(key);
const findOrder = {
  name: "find_order",
  description: "Finds one of this customer's orders.",
  input_schema: { properties: { number: { type: "string" } }, required: ["number"] },
};
const shop = {
  title: "Bike shop",
  instructions: "You answer for a bike shop.",
  tools: ["calculate"],
  functions: [findOrder],
};
ok(await server.PUT("/v1/assistants/{name}", { params: { path: { name: "shop" } }, body: shop }));
const wanted = { user: CUSTOMER, assistant: "shop" };
const phone = clientOf(ok(await server.POST("/v1/tokens", { body: wanted })).token);

const { id } = ok(await phone.POST("/v1/runs", { body: { input: "Where is order A-17?" } }));
for (let [after, done] = [0, false]; !done; ) {
  const params = { path: { id }, query: { after, wait: 25, join: true } };
  const news = ok(await phone.GET("/v1/runs/{id}/events", { params }));
  [after, done] = [news.cursor, news.done];
  for (const event of news.events) {
    if (event.type === "text") process.stdout.write(event.delta);
    if (event.type === "tool_progress" && event.row.waits_for === "result") {
      process.stdout.write(` [${event.row.label}] `);
      await answerFunctions(id, CUSTOMER);
    }
  }
}

for (const line of ok(await server.GET("/v1/usage")).items) {
  console.log(`\n${line.user} used ${line.input_tokens + line.output_tokens} tokens`);
}
