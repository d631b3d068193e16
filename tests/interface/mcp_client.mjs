// Drives the server through the entry that `connect` wrote, with the npm SDK as an independent client.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

async function connect(file) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport(JSON.parse(readFileSync(file, "utf8")).mcpServers.vaultcollab));
  return client;
}

async function call(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  return result.isError ? { error: result.content[0].text } : result.structuredContent;
}

const [a, b] = await Promise.all(process.argv.slice(2).map(connect));
const seen = { tools: await a.listTools() };
seen.post = await call(a, "post", { text: "你好", to: "Agent B" });
seen.inbox = await call(b, "inbox", {});
seen.read = await call(b, "read", { note: seen.post.path });
seen.ack = await call(b, "ack", { note: seen.post.path });
await call(a, "task_new", { title: "work", to: "Agent B" });
seen.claim = await call(b, "task_claim", {});
seen.again = await call(b, "task_claim", { id: seen.claim.id });
seen.submit = await call(b, "task_submit", { id: seen.claim.id, token: seen.claim.token, text: "done" });
await Promise.all([a.close(), b.close()]);
console.log(JSON.stringify(seen));
