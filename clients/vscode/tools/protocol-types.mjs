// Writes the protocol's types from the daemon's own description, so that the type checker finds any drift.
import { readFile, writeFile } from 'node:fs/promises';
import { compile } from 'json-schema-to-typescript';

const openrpc = JSON.parse(await readFile('../../protocol/openrpc.json', 'utf8'));

const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const keyed = (entries) => object(Object.fromEntries(entries));

function method({ name, params, result }) {
  const properties = Object.fromEntries(params.map((param) => [param.name, param.schema]));
  const required = params.filter((param) => param.required).map((param) => param.name);
  return [name, object({ params: object(properties, required), result: result?.schema ?? {} })];
}

function event([type, schema]) {
  return [type, { ...schema, properties: { ...schema.properties, type: { const: type } } }];
}

const protocol = object({
  methods: keyed(openrpc.methods.map(method)),
  events: keyed(Object.entries(openrpc['x-events']).map(event)),
});
const types = await compile({ ...protocol, components: openrpc.components }, 'Protocol', {
  additionalProperties: false,
  format: false,
});
await writeFile('src/shared/protocol.ts', types);
