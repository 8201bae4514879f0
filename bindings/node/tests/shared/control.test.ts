import { CollectStreams, CollectString, Monty, MontyCrashedError } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, hasSharedMemory, latch, rejection, run, runtimeError } from '../support/index.js'

const STUBBORN = (work: string) => `kept = 1
while True:
    try:
        print('started')
        ${work}
    except BaseException:
        pass`

const WORK = [
  'while True: pass',
  'import time; time.sleep(10)',
  'await never()',
  'x = never(); await x',
  'while True: print(1)',
]
const externalLookup = { never: () => new Promise(() => {}) }

test.for(WORK)('a signal cancels `%s`, and the session lives on', async (work) => {
  const session = await checkout()
  const controller = new AbortController()
  const reason = new Error('enough')
  const printCallback = () => void setTimeout(() => controller.abort(reason), 20)
  const feed = session.feedRun(STUBBORN(work), { externalLookup, printCallback, signal: controller.signal })
  expect(await rejection(feed)).toBe(reason)
  expect(await session.feedRun('kept')).toBe(1)
})

test.for(WORK)('interrupt() ends `%s`', async (work) => {
  const session = await checkout()
  const [started, printCallback] = latch()
  const feed = session.feedRun(STUBBORN(work), { externalLookup, printCallback })
  await started
  session.interrupt()
  expect((await runtimeError(feed)).typeName).toBe('KeyboardInterrupt')
  session.interrupt()
  expect(await session.feedRun('kept')).toBe(1)
})

test('an interrupt inside a hook needs shared memory, or else ends the worker', async () => {
  const session = await checkout()
  const [started, printCallback] = latch()
  const code =
    "class Stuck:\n    def __repr__(self):\n        print('started')\n        while True: pass\nrepr([Stuck()])"
  const feed = session.feedRun(code, { printCallback })
  await started
  session.interrupt()
  if (hasSharedMemory) expect((await runtimeError(feed)).typeName).toBe('KeyboardInterrupt')
  else expect(as(MontyCrashedError, await rejection(feed)).timedOut).toBe(true)
})

test('a signal that is already aborted runs nothing', async () => {
  const session = await checkout()
  await expect(session.feedRun('ran = 1', { signal: AbortSignal.abort('no') })).rejects.toBe('no')
  expect(await session.variables()).toEqual({})
})

test('close() ends a running feed, and is final', async () => {
  const session = await checkout()
  const [started, printCallback] = latch()
  const feed = rejection(session.feedRun(STUBBORN('while True: pass'), { printCallback }))
  await started
  await expect(session.feedRun('1')).rejects.toThrow('busy')
  await session.close()
  expect(await feed).toEqual(new Error('the session is closed'))
  await expect(session.dump()).rejects.toThrow('the session is closed')
  expect(session.workerPid).toBeNull()
})

test.for(['while running(): pass', 'while running(): sum(range(10**6))'])('timers fire during `%s`', async (code) => {
  let running = true
  const session = await checkout({ limits: { maxSuspensions: 1e9 } })
  setTimeout(() => (running = false), 30)
  expect(await session.feedRun(code, { externalLookup: { running: () => running } })).toBeNull()
})

test('output keeps its order across streams and host calls', async () => {
  const printCallback = new CollectStreams()
  const code = "import sys\nprint('a')\nprint('b', file=sys.stderr)\nprint('c')\nprint(count())"
  await run(code, { printCallback, externalLookup: { count: () => printCallback.output.length } })
  expect(printCallback.output).toEqual([
    ['stdout', 'a\n'],
    ['stderr', 'b\n'],
    ['stdout', 'c\n3\n'],
  ])
})

test('a flush interval of zero sends each line, and a promise holds the feed back', async () => {
  const lines: string[] = []
  const printCallback = async (_: string, text: string) => {
    await new Promise((resolve) => setTimeout(resolve, 5 - 2 * lines.length))
    lines.push(text)
  }
  await run("print('a\\nb')\nprint('c', end='')", { printCallback }, { printFlushInterval: 0 })
  expect(lines).toEqual(['a\n', 'b\n', 'c'])
})

test('output that the host cannot take ends the feed', async () => {
  const session = await checkout()
  const flood = session.feedRun(STUBBORN('pass'), { printCallback: new CollectString({ maxBytes: 100_000 }) })
  expect((await runtimeError(flood)).message).toMatch(/^MemoryError: memory limit exceeded/)
  const cause = new Error('disk full')
  const failed = await runtimeError(session.feedRun('print(1)', { printCallback: () => Promise.reject(cause) }))
  expect(failed.cause).toBe(cause)
  expect(await session.feedRun('kept')).toBe(1)
})

test('a worker that passes requestTimeout is replaced', async () => {
  await using pool = await Monty.create({ maxProcesses: 1, requestTimeout: 1 })
  for (const code of ['while True: pass', 'sum(range(10**15))']) {
    await using session = await pool.checkout()
    expect(as(MontyCrashedError, await rejection(session.feedRun(code))).timedOut).toBe(true)
    await expect(session.feedRun('1')).rejects.toThrow(MontyCrashedError)
  }
})
