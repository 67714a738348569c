// Registers a domain, then plans by name, in a batch and on a stream: node client.mjs [ADDRESS].
// HTN_TOKEN may hold a token.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import grpc from '@grpc/grpc-js';
import protoLoader from '@grpc/proto-loader';

/** @typedef {{width: number, data: Buffer}} WordArray */
/** @typedef {{name: string, number: number, valueOffset: number}} Variable */
/** @typedef {{name: string, number: number, parameters: object[]}} Callee */
/** @typedef {{variables: Variable[], callees: Callee[], defaultValues: number[]}} Layout */
/** @typedef {{domain: {version: string}, layout: Layout}} Registered */
/** @typedef {{outcomes: Buffer, steps: ?{sizes: WordArray, words: WordArray}}} Results */

const ENEMIES = ['orc', 'troll'];
const [ORC, TROLL] = [1, 2]; // Objects are numbered from 1.

/** @type {any} */
const { htn } = grpc.loadPackageDefinition(protoLoader.loadSync('htn/v1/service.proto', {
  includeDirs: [fileURLToPath(new URL('../../../proto', import.meta.url))],
  longs: Number, enums: String, defaults: true,
}));
const service = new htn.v1.PlanService(process.argv[2] || '127.0.0.1:7420',
  grpc.credentials.createInsecure(), {
    'grpc.max_receive_message_length': 64 << 20,
    'grpc.enable_http_proxy': 0, // A proxy that the environment names could read the token.
  });
const metadata = new grpc.Metadata();
if (process.env.HTN_TOKEN) metadata.set('authorization', `Bearer ${process.env.HTN_TOKEN.trim()}`);

/** @type {(name: string, request: object) => Promise<any>} */
const call = (name, request) =>
  promisify(service[name]).call(service, request, metadata, { deadline: Date.now() + 10000 });

/** Plain data as a google.protobuf.Struct. @type {(data: object) => object} */
const toStruct = (data) => ({
  fields: Object.fromEntries(Object.entries(data).map(([key, value]) => [key, toValue(value)])),
});

/** Any scalar may travel as a string. @type {(value: unknown) => object} */
function toValue(value) {
  if (Array.isArray(value)) return { listValue: { values: value.map(toValue) } };
  if (value instanceof Object) return { structValue: toStruct(value) };
  return { stringValue: String(value) };
}

/** Four bytes hold any word of this domain. A float would need eight, and a BigInt64Array.
 * @type {(words: number[]) => WordArray} */
const pack = (words) => ({ width: 4, data: Buffer.from(Int32Array.from(words).buffer) });

/** @type {(array: ?WordArray) => number[]} */
function unpack(array) {
  if (!array || !array.width) return [];
  const { width, data } = array;
  return Array.from({ length: data.length / width }, (_, i) =>
    width === 8 ? Number(data.readBigInt64LE(i * 8)) : data.readIntLE(i * width, width));
}

/** @type {<T extends {name: string}>(list: T[], name: string) => T} */
const named = (list, name) => list.filter((each) => each.name === name)[0];

/** One agent's values. @type {(layout: Layout, ammo: number) => number[]} */
function values(layout, ammo) {
  const words = [...layout.defaultValues];
  words[named(layout.variables, 'ammo').valueOffset] = ammo;
  return words;
}

/** Each agent's steps, or else its outcome. In this domain every argument is an enemy.
 * @type {(layout: Layout, results: Results) => string[]} */
function plans(layout, { outcomes, steps }) {
  const [sizes, words] = steps ? [unpack(steps.sizes), unpack(steps.words)] : [[], []];
  let at = 0;
  return Array.from(outcomes, (outcome, agent) => {
    const texts = [];
    for (const end = at + (sizes[agent] || 0); at < end;) {
      const { name, parameters } = layout.callees[words[at++]];
      const args = parameters.map(() => ENEMIES[words[at++] - 1]).join(', ');
      texts.push(args ? `${name}(${args})` : name);
    }
    return texts.join(', ') || htn.v1.Outcome.type.value[outcome].name;
  });
}

async function planOne() {
  /** @type {{outcome: string, steps: {text: string}[]}} */
  const reply = await call('Plan', {
    domain: 'guard', plan: 'behave',
    objects: toStruct({ Enemy: ENEMIES }), state: toStruct({ ammo: 0, hp: { troll: 30 } }),
  });
  console.log('plan:', reply.steps.map((step) => step.text).join(', ') || reply.outcome);
}

/** @param {Registered} guard */
async function planBatch({ domain, layout }) {
  const reply = await call('PlanBatch', {
    domain: 'guard', version: domain.version, plan: 'behave', agentCount: 2,
    objectCounts: [ENEMIES.length],
    worldFacts: pack([named(layout.variables, 'hp').number, ORC, 20]),
    values: pack([...values(layout, 3), ...values(layout, 0)]),
  });
  plans(layout, reply).forEach((plan, agent) => console.log(`batch, agent ${agent}: ${plan}`));
}

/** @param {Registered} guard */
async function planStream({ domain, layout }) {
  const stream = service.PlanStream(metadata);
  const replies = stream[Symbol.asyncIterator]();

  /** Sends what changed, prints the news, and returns the new plans' numbers.
   * @param {object} changes */
  async function tick(changes) {
    stream.write({ changes: [{ domain: 'guard', version: domain.version, ...changes }] });
    const { value: reply } = await replies.next();
    if (reply.error) throw new Error(reply.error);
    const texts = reply.results ? plans(layout, reply.results) : [];
    unpack(reply.agents).forEach((agent, i) => console.log(`stream, agent ${agent}: ${texts[i]}`));
    return unpack(reply.plans);
  }

  const [agent, seed, repeat, waiting] = [7, 0, 1, 0];
  const hp = named(layout.variables, 'hp').number;
  const [plan] = await tick({
    objects: { counts: [ENEMIES.length], ids: ENEMIES },
    world: pack([hp, TROLL, 30]), added: pack([agent, seed]),
    tasks: pack([agent, repeat, 1, named(layout.callees, 'behave').number]),
    values: pack([agent, ...values(layout, 0)]),
  });
  // The guard has reloaded, and meanwhile the troll has fallen.
  await tick({
    world: pack([hp, TROLL, 0]), values: pack([agent, ...values(layout, 6)]),
    progress: pack([agent, plan, 1, waiting, 0]),
  });
  stream.end();
}

async function main() {
  const text = readFileSync(new URL('../guard.htn.yaml', import.meta.url), 'utf8');
  const guard = await call('RegisterDomain', { files: [{ path: 'guard.htn.yaml', text }] });
  await planOne();
  await planBatch(guard);
  await planStream(guard);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
