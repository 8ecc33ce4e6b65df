// An app without the client, as one in any language would be. It is broken until it reads "repair".
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

const webhook = new Webhook(process.env.ERP_SIGNING_SECRET);
let isBroken = true;

const server = createServer(async (request, response) => {
  const body = await text(request);
  if (request.url === '/webhook' && !isSigned(body, request.headers)) return response.writeHead(401).end();
  console.log(`${isBroken ? 'failed on' : 'took'} ${request.url} ${body}`);
  response.writeHead(isBroken ? 500 : 204).end();
});
server.listen(0, '127.0.0.1', () => console.log(`listening on http://127.0.0.1:${server.address().port}`));

for await (const line of createInterface(process.stdin)) isBroken &&= line !== 'repair';
server.close();

function isSigned(body, headers) {
  try {
    webhook.verify(body, headers);
    return true;
  } catch {
    return false;
  }
}
