// Times crossing between Node and the sandbox: `node bench/boundary.js`, after `npm run build`.
//
// The rows are those of the repository's `bench/boundary.py`, whose figures this prints beside its own if PYTHON names
// an interpreter that can import montane. MONTY names a folder in which `@pydantic/monty` is installed.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

import { FunctionSnapshot, Monty } from 'montane/node'

const BATCHES = 15

const RECORDS = Array.from({ length: 10_000 }, (_, i) => {
  return { id: i, name: `user ${i}`, score: i / 8, active: i % 2 === 0, tags: ['a'] }
})
const CALLS = 'n = 0\nfor _ in range(1000):\n    n = increment(n)\nn'
const TINY = 'x = 2\npause() + x'
const LARGE = "records = [{'id': i, 'name': f'user {i}', 'score': i / 8} for i in range(100_000)]\npause() + 2"
const increment = (/** @type {number} */ n) => n + 1

/**
 * The median microseconds of an action, after as many batches to warm up. Its result is checked off the clock.
 * @template T @param {() => T | Promise<T>} action @param {(result: T) => boolean} isRight
 */
async function timed(action, isRight, repeat = 1) {
  const samples = []
  for (let batch = 0; batch < 2 * BATCHES; batch++) {
    const start = performance.now()
    let result = await action()
    for (let round = 1; round < repeat; round++) result = await action()
    samples.push((1000 * (performance.now() - start)) / repeat)
    assert(isRight(result))
  }
  return samples.slice(BATCHES).sort((a, b) => a - b)[BATCHES >> 1] ?? NaN
}

const is = (/** @type {unknown} */ expected) => (/** @type {unknown} */ result) => result === expected
const hasRecords = (/** @type {unknown} */ result) => Array.isArray(result) && result.length === RECORDS.length
const hasBytes = (/** @type {Uint8Array} */ dump) => dump.length > 0

/** @typedef {Record<string, number>} Figures */

/** @returns {Promise<Figures>} */
async function ofMontane() {
  const pool = await Monty.create()
  const session = await pool.checkout({ limits: { maxSuspensions: 1e9 } })
  const dump = async (/** @type {string} */ code, repeat = 1) => {
    const fresh = await pool.checkout()
    const paused = await fresh.feedStart(code)
    assert(paused instanceof FunctionSnapshot)
    return timed(() => paused.dump(), hasBytes, repeat).finally(() => fresh.close())
  }
  await session.feedRun('x = 40')
  const figures = {
    feed_in_open_session: await timed(() => session.feedRun('x + 2'), is(42), 1000),
    sync_host_call: (await timed(() => session.feedRun(CALLS, { externalLookup: { increment } }), is(1000))) / 1000,
    records_10k_in: await timed(() => session.feedRun('len(value)', { inputs: { value: RECORDS } }), is(10_000)),
    records_10k_out: await timed(() => session.feedRun('value'), hasRecords),
  }
  await session.close()
  return { ...figures, tiny_dump: await dump(TINY, 1000), records_100k_dump: await dump(LARGE) }
}

/** @param {string} python @param {string} row */
function ofPython(python, row) {
  const script = fileURLToPath(new URL('../../../bench/boundary.py', import.meta.url))
  const printed = execFileSync(python, [script, '--modules', 'montane', '-k', row], { encoding: 'utf8' })
  const [, number = '', unit] = new RegExp(`^${row} +([\\d,.]+) (us|ms)`, 'm').exec(printed) ?? []
  return parseFloat(number.replaceAll(',', '')) * (unit === 'ms' ? 1000 : 1)
}

/**
 * Release 0.0.18 runs in Node's own process, and has no pool.
 * @typedef {{ run(options?: object): unknown, start(): { dump(): Uint8Array } }} Program
 * @typedef {{ Monty: new (code: string, options?: object) => Program, MontyRepl: new () => { feed(code: string): unknown } }} Api
 * @param {string} folder @returns {Promise<Figures>}
 */
async function ofMonty(folder) {
  const loaded = /** @type {unknown} */ (
    await import(createRequire(resolve(folder, 'any.js')).resolve('@pydantic/monty'))
  )
  const api = /** @type {Api} */ (loaded)
  const [repl, calls, length] = [
    new api.MontyRepl(),
    new api.Monty(CALLS),
    new api.Monty('len(value)', { inputs: ['value'] }),
  ]
  const [tiny, large] = [new api.Monty(TINY).start(), new api.Monty(LARGE).start()]
  repl.feed('x = 40')
  repl.feed(
    `value = [{'id': i, 'name': f'user {i}', 'score': i / 8, 'active': i % 2 == 0, 'tags': ['a']} for i in range(10_000)]`,
  )
  return {
    feed_in_open_session: await timed(() => repl.feed('x + 2'), is(42), 100),
    sync_host_call: (await timed(() => calls.run({ externalFunctions: { increment } }), is(1000))) / 1000,
    records_10k_in: await timed(() => length.run({ inputs: { value: RECORDS } }), is(10_000)),
    records_10k_out: await timed(() => repl.feed('value'), hasRecords),
    tiny_dump: await timed(() => tiny.dump(), hasBytes, 1000),
    records_100k_dump: await timed(() => large.dump(), hasBytes),
  }
}

const { PYTHON, MONTY } = process.env
const [ours, theirs] = [await ofMontane(), MONTY ? await ofMonty(MONTY) : {}]
const rounded = (/** @type {number} */ figure) => Number(figure.toPrecision(3))
const rows = Object.entries(ours).map(([row, node]) => {
  const python = PYTHON ? ofPython(PYTHON, row) : NaN
  const monty = theirs[row] ?? NaN
  return {
    row,
    'Node, µs': rounded(node),
    'Python, µs': rounded(python),
    ratio: rounded(node / python),
    'Monty, µs': rounded(monty),
  }
})
console.table(rows)
