import * as montane from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, hasSharedMemory, runtimeError } from '../support/index.js'

const { FunctionSnapshot, FutureSnapshot, Monty, MontyComplete, NameLookupSnapshot } = montane

const output = (snapshot: montane.Snapshot) => as(MontyComplete, snapshot).output

test('a call pauses with its arguments and its place, and resumes once', async () => {
  const session = await checkout({ scriptName: 'job.py' })
  const paused = as(FunctionSnapshot, await session.feedStart('x = 2\nx * ask(1, key=[2])'))
  expect(paused).toMatchObject({ functionName: 'ask', args: [1], kwargs: { key: [2] }, scriptName: 'job.py' })
  expect(paused.position).toEqual({ filename: '<python-input-0>', start: 10, end: 25 })
  expect(await paused.variables()).toEqual({ x: '2' })
  await expect(session.feedRun('1')).rejects.toThrow('paused')
  await expect(paused.resume({} as never)).rejects.toThrow(TypeError)
  await expect(paused.resume({ returnValue: new WeakMap() })).rejects.toThrow(montane.MontyConversionError)
  await expect(paused.resumeNotHandled()).rejects.toThrow('only for OS calls')
  expect(output(await paused.resume({ returnValue: 21 }))).toBe(42)
  await expect(paused.resume({ returnValue: 21 })).rejects.toThrow('already been resumed')
  await expect(paused.dump()).rejects.toThrow('already been resumed')
})

test('a call can be answered with an exception, and an OS call declined', async () => {
  const session = await checkout()
  const start = async (code: string) => as(FunctionSnapshot, await session.feedStart(code))
  const named = await runtimeError((await start('ask()')).resume({ excType: 'ValueError', message: 'no' }))
  expect(named.message).toBe('ValueError: no')
  const exception = new Error('no')
  expect((await runtimeError((await start('ask()')).resume({ exception }))).cause).toBe(exception)
  const opening = await start("open('/a/../b')")
  expect(opening).toMatchObject({ isOsFunction: true, functionName: 'open', args: ['/b', 'r'] })
  expect((await runtimeError(opening.resumeNotHandled())).typeName).toBe('PermissionError')
})

test('a name is given a value, a function, or nothing', async () => {
  const session = await checkout()
  const rate = as(NameLookupSnapshot, await session.feedStart('[rate, list(map(tool, [1])), other]'))
  expect(rate.variableName).toBe('rate')
  const tool = as(NameLookupSnapshot, await rate.resume({ value: undefined }))
  const call = as(FunctionSnapshot, await tool.resume({ value: () => 1 }))
  const other = as(NameLookupSnapshot, await call.resume({ returnValue: 1 }))
  expect((await runtimeError(other.resume())).typeName).toBe('NameError')
})

test('futures are settled in any order, also by another session', async () => {
  const code = "import asyncio\nawait asyncio.gather(get('a'), get('b', fresh=True))"
  const first = as(FunctionSnapshot, await (await checkout()).feedStart(code))
  const second = as(FunctionSnapshot, await first.resume({ future: true }))
  const dump = await as(FutureSnapshot, await second.resume({ future: true })).dump()

  const both = as(FutureSnapshot, await (await checkout()).loadSnapshot(dump))
  expect((await both.pendingCalls()).get(second.callId)).toEqual({
    functionName: 'get',
    args: ['b'],
    kwargs: { fresh: true },
  })
  await expect(both.resumeAuto()).rejects.toThrow('no automatic answer')
  await expect(both.resume({ 999: { returnValue: 1 } })).rejects.toThrow('not pending')
  const one = as(FutureSnapshot, await both.resume({ [second.callId]: { returnValue: 2 } }))
  expect(one.pendingCallIds).toEqual([first.callId])
  expect(output(await one.resume(new Map([[first.callId, { returnValue: 1 }]])))).toEqual([1, 2])
})

test('resumeAuto answers as feedRun would', async () => {
  const externalModules = { shop: new montane.ExternalModule({ find: async (n: number) => n + 1 }) }
  const code = 'import asyncio, shop\nawait asyncio.gather(shop.find(start), asyncio.sleep(0.01, 5))'
  let step = await (await checkout({ externalModules })).feedStart(code, { externalLookup: { start: 1 } })
  const seen = []
  for (; step.kind !== 'complete'; step = await step.resumeAuto()) {
    seen.push(step.kind === 'function' ? step.functionName : step.kind)
  }
  expect(step.output).toEqual([2, 5])
  expect(seen).toEqual(expect.arrayContaining(['import', 'nameLookup', 'shop.find', 'system.async_sleep', 'future']))
})

test('a paused feed ends at an interrupt or a signal once it is resumed', async () => {
  const session = await checkout()
  const paused = as(FunctionSnapshot, await session.feedStart('ask()'))
  session.interrupt()
  expect((await runtimeError(paused.resumeAuto())).typeName).toBe('KeyboardInterrupt')
  const controller = new AbortController()
  const again = as(FunctionSnapshot, await session.feedStart('got = ask()', { signal: controller.signal }))
  controller.abort('stop')
  await expect(again.resume({ returnValue: 1 })).rejects.toBe('stop')
  expect(await session.feedRun("'got' in globals()")).toBe(false)
})

test.runIf(hasSharedMemory)('a pause inside a hook cannot be dumped, but resumes', async () => {
  const code = 'class Key:\n    def __repr__(self): return ask()\nrepr([Key()])'
  const paused = as(FunctionSnapshot, await (await checkout()).feedStart(code))
  await expect(paused.dump()).rejects.toThrow('__repr__')
  expect(output(await paused.resume({ returnValue: 'key' }))).toBe('[key]')
})

test('a dump loads only into a fresh session, by the method that fits it', async () => {
  const source = await checkout()
  await source.feedRun('rows = [str(n) for n in range(100_000)]')
  const idle = await source.dump()
  const paused = await as(FunctionSnapshot, await source.feedStart('ask()')).dump()
  const session = await checkout()
  await expect(session.loadSession(paused)).rejects.toThrow('use loadSnapshot')
  await expect(session.loadSnapshot(idle)).rejects.toThrow('use loadSession')
  await expect(session.loadSession(idle.slice(0, -1))).rejects.toThrow(montane.MontyRuntimeError)
  await session.loadSession(idle)
  expect(await session.feedRun('rows[-1]')).toBe('99999')
  await expect(session.loadSession(idle)).rejects.toThrow('fresh session')
})

test('a pool with a key loads only what it signed', async () => {
  await using pool = await Monty.create({ dumpKey: Uint8Array.of(1, 2, 3), maxProcesses: 2 })
  await using source = await pool.checkout()
  await using session = await pool.checkout()
  await source.feedRun('x = 1')
  const signed = await source.dump()
  await expect((await checkout()).loadSession(signed)).rejects.toThrow('it is signed')
  await expect(session.loadSession(await (await checkout()).dump())).rejects.toThrow('not signed')
  await session.loadSession(signed)
  expect(await session.feedRun('x')).toBe(1)
})

test('a module with a fixed id is found again after a load, and other host objects are not', async () => {
  const id = '7f1b0c52-9d3e-4a61-8a55-0c6f1f0b2e11'
  const options = () => ({ externalModules: { shop: new montane.ExternalModule({ price: () => 3 }, { id }) } })
  const source = await checkout(options())
  const thing = new montane.ClassInstance({ size: 1, grow: () => 2 }, { eagerAttrs: 'all', allowedMethods: 'all' })
  await source.feedRun('import shop', { inputs: { thing } })
  const session = await checkout(options())
  await session.loadSession(await source.dump())
  expect(await session.feedRun('shop.price()')).toBe(3)
  expect(as(montane.MontyClassProxy, await session.feedRun('thing')).attributes).toEqual({ size: 1 })
  expect((await runtimeError(session.feedRun('thing.grow()'))).message).toContain('no longer has this object')
})
