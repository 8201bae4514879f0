/** What `tests/boundary` cannot say from inside: results, later feeds, and the cost of a value to the host. */

import { CollectString, FunctionSnapshot, MontyConversionError } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, rejection, run, runtimeError } from '../support/index.js'

test('a result gives its items, unless the program holds the iterator', async () => {
  const session = await checkout()
  expect(await session.feedRun("held = iter([1])\n{'a': 1}.keys(), map(str, [1])")).toEqual([['a'], ['1']])
  expect(await session.feedRun('held')).toMatch('list_iterator')
  expect(await session.feedRun('next(held)')).toBe(1)
})

test("a later feed's value wins", async () => {
  const session = await checkout()
  for (const user of ['a', 'b']) expect(await session.feedRun('user', { externalLookup: { user } })).toBe(user)
})

test('a call that is never awaited finishes before its feed does', async () => {
  const log: string[] = []
  const transfer = () => new Promise((resolve) => setTimeout(resolve, 20)).then(() => log.push('credit'))
  const printCallback = new CollectString()
  expect(await run('transfer()\n1', { externalLookup: { transfer }, printCallback })).toBe(1)
  expect(log).toEqual(['credit'])
  expect(printCallback.output).toMatch("RuntimeWarning: coroutine 'transfer' was never awaited")
})

test('a function value is shown by its name, and after a load calls no namesake', async () => {
  const [session, loaded] = [await checkout(), await checkout()]
  const price = () => 4
  const call = as(FunctionSnapshot, await session.feedStart('f()', { inputs: { f: price } }))
  expect([call.functionName, call.objectId]).toEqual(['price', null])
  await call.resumeAuto()
  await loaded.loadSession(await session.dump())
  const lost = await runtimeError(loaded.feedRun('f()', { externalLookup: { price: () => 5 } }))
  expect(lost.message).toMatch("no longer has the function 'price'")
  expect(await loaded.feedRun('f()', { externalLookup: { price } })).toBe(4)
})

test.for([
  ['ints of one hash', '{n << 64 for n in range(200_000)}', 'keys of its dicts or sets collide'],
  ['shared messages', "text = 'a' * 100_000\n[ValueError(text, 1) for _ in range(1000)]", 'parts are huge'],
  ['dicts that are read again', "v = bytes(10**6)\nfor _ in range(100): v = {'a': v, 1: 0}\nv", 'dictsAsMaps'],
  ['objects with room for indices', "[{'1000': 0} for _ in range(20_000)]", 'maxMemory'],
])('%s are refused', async ([, code, reason]) => {
  const error = await rejection(run(code!, {}, { limits: { maxMemory: 24 << 20 } }))
  expect(as(MontyConversionError, error).message).toMatch(reason!)
})

test('a huge int and a large table cross', async () => {
  expect(await run('-(1 << 1_000_000) - 0xabc')).toBe(-(1n << 1_000_000n) - 0xabcn)
  expect(as(Map, await run('dict.fromkeys(range(50_000))')).size).toBe(50_000)
})
