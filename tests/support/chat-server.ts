import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * A loopback server in the shape of OpenAI's chat API, closed when the test ends. `answer` gives a
 * completion's text, or `{status, headers, body}`, or nothing, to leave the request hanging.
 */
export async function chatServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ url: request.url, headers: request.headers, body });
    const reply = answer(body, requests.length);
    if (typeof reply === 'string')
      response.end(JSON.stringify({ choices: [{ message: { content: reply } }] }));
    else if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { requests, settings: { endpoint: `http://127.0.0.1:${server.address().port}/v1`, model: 'local' } };
}
