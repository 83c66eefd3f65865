import fastify from 'fastify';
import protobuf from 'protobufjs';
import { expect, it } from 'vitest';
import { errorReplier } from '../../../app/http/errors.ts';
import { PlumblineError } from '../../../schemas/errors/index.ts';

const Status = protobuf
  .parse('syntax = "proto3"; message Status { int32 code = 1; string message = 2; }')
  .root.lookupType('Status');

it.each([
  ['/v1/traces', 'application/x-protobuf', 'inbox-write', 503],
  ['/v1/logs', 'application/json', 'store-write', 503],
  ['/v1/logs', 'application/x-protobuf', 'wrong-token', 401],
  ['/v1/records', 'application/json', 'inbox-write', 507],
])('%s in %s answers %s with %i, in that encoding', async (url, type, code, status) => {
  const server = fastify().setErrorHandler(errorReplier({ error() {} }));
  const onRequest = () => Promise.reject(new PlumblineError(code, 'It failed.'));
  server.post(url, { onRequest }, () => 'unreached');
  const reply = await server.inject({ method: 'POST', url, headers: { 'content-type': type } });
  const body = type.includes('json') ? reply.json() : Status.toObject(Status.decode(reply.rawPayload));
  expect([reply.statusCode, reply.headers['content-type'].split(';')[0]]).toEqual([status, type]);
  expect(body.message).toContain('It failed.');
  expect(Object.keys(body)).toEqual(url === '/v1/records' ? ['code', 'message', 'remedy'] : ['message']);
});
