import { Monty, MontyConfigurationError, MontySyntaxError } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, rejection, run, runtimeError } from '../support/index.js'

test('globals last across feeds, and not across sessions', async () => {
  await using pool = await Monty.create({ maxProcesses: 1 })
  {
    await using session = await pool.checkout({ scriptName: 'job.py' })
    await session.feedRun('total = start + 1', { inputs: { start: 40 } })
    expect(await session.feedRun('[total + 1, __file__]', { cwd: '/work' })).toEqual([42, '/work/job.py'])
    expect(await session.variables()).toEqual({ start: '40', total: '41' })
  }
  {
    await using session = await pool.checkout()
    expect((await runtimeError(session.feedRun('total'))).typeName).toBe('NameError')
  }
  expect(await pool.stdlibModules()).toContain('json')
})

test('an exception has its traceback, and a syntax error its place', async () => {
  const error = await runtimeError(run("def f():\n    return {}['k']\nf()"))
  expect([error.display('msg'), error.display('type-msg')]).toEqual(["'k'", "KeyError: 'k'"])
  expect(error.display()).toMatch(/^Traceback \(most recent call last\):\n.*KeyError: 'k'$/s)
  expect(error.traceback().at(-1)).toMatchObject({
    filename: '<python-input-0>',
    line: 2,
    column: 12,
    functionName: 'f',
  })
  expect((await runtimeError(run('class Own(KeyError): pass\nraise Own'))).exception().base).toBe('KeyError')
  expect(as(MontySyntaxError, await rejection(run('x = 1\ny = ('))).traceback()[0]?.line).toBe(2)
})

test('a failed assert shows its operands, unless that is turned off', async () => {
  expect((await runtimeError(run('assert 1 + 1 == 3'))).message).toContain('2 == 3')
  const plain = await runtimeError(run('assert 1 + 1 == 3', {}, { assertMessageAnnotations: false }))
  expect(plain.message).toBe('AssertionError')
})

test('a full pool serves its queue in order, and a wait can time out or be cancelled', async () => {
  const pool = await Monty.create({ maxProcesses: 1, maxCheckoutsPerWorker: 2 })
  const held = await pool.checkout()
  await expect(pool.checkout({ signal: AbortSignal.timeout(10) })).rejects.toMatchObject({ name: 'TimeoutError' })
  const order: unknown[] = []
  const queued = [1, 2, 3].map(async (n) => {
    await using session = await pool.checkout()
    order.push(await session.feedRun('n', { inputs: { n } }))
  })
  await Promise.all([held.close(), held.close(), ...queued])
  expect(order).toEqual([1, 2, 3])

  await using last = await pool.checkout()
  const refused = rejection(pool.checkout())
  await pool.close()
  expect(await refused).toEqual(new Error('the pool is closed'))
  await expect(last.feedRun('1')).rejects.toThrow('closed')

  await using impatient = await Monty.create({ maxProcesses: 1, checkoutTimeout: 0.01 })
  await using _only = await impatient.checkout()
  await expect(impatient.checkout()).rejects.toThrow('maxProcesses')
})

test('closing a pool ends a feed that waits for the host', async () => {
  const pool = await Monty.create()
  const session = await pool.checkout()
  const never = () => new Promise(() => void pool.close())
  await expect(session.feedRun('await never()', { externalLookup: { never } })).rejects.toThrow('closed')
})

test('each feed has its own budget of host calls, unless the host counts over the session', async () => {
  await using pool = await Monty.create()
  const calls = (count: number) =>
    [`sum(one() for _ in range(${count}))`, { externalLookup: { one: () => 1 } }] as const
  await using session = await pool.checkout()
  await expect(session.feedRun(...calls(1001))).rejects.toThrow('suspension limit 1000 exceeded in one feed')
  expect(await session.feedRun(...calls(1000))).toBe(1000)
  await using lifted = await pool.checkout({ limits: { maxSuspensions: null } })
  expect(await lifted.feedRun(...calls(1001))).toBe(1001)
})

test('sessions run side by side', async () => {
  const code = 'n = 0\nfor _ in range(200): n = add(n)\nn'
  const feeds = [1, 2, 3, 4, 5, 6].map((step) => run(code, { externalLookup: { add: (n: number) => n + step } }))
  expect(await Promise.all(feeds)).toEqual([200, 400, 600, 800, 1000, 1200])
})

test.for<[object, string]>([
  [{ limits: { maxMemry: 1 } }, "limits has no key 'maxMemry'"],
  [{ limits: { maxMemory: -1 } }, 'limits.maxMemory must be a whole number from 0, not -1'],
  [{ limits: { maxFeedDurationSecs: NaN } }, 'limits.maxFeedDurationSecs must be zero or more seconds, not NaN'],
  [{ limits: { maxSuspensions: -1 } }, 'limits.maxSuspensions must be'],
  [{ osPolicy: { sleep: 'never' } }, "osPolicy.sleep must be 'system' or 'call_host' or 'zero', not 'never'"],
  [{ osPolicy: { sleep: 'zero', sleepSystemMax: 1 } }, "needs the 'system' sleep"],
  [{ osPolicy: { timezone: 'Mars/Olympus' } }, 'IANA zone'],
  [{ osPolicy: { timezone: { name: 'X' } } }, "must have the key 'offsetSeconds'"],
  [{ osPolicy: { datetime: new Date(NaN) } }, 'years 1 to 9999'],
  [{ script_name: 'a.py' }, "options has no key 'script_name'"],
])('the checkout option %j is refused', async ([options, message]) => {
  await expect(checkout(options)).rejects.toThrow(message)
})

test('wrong options of pools and feeds are refused', async () => {
  await expect(Monty.create({ minProcesses: 2, maxProcesses: 1 })).rejects.toThrow(MontyConfigurationError)
  await expect(Monty.create({ executionClock: 'cpu' })).rejects.toThrow(/executionClock/)
  await expect(Monty.create({ dumpKey: new Uint8Array() })).rejects.toThrow(RangeError)
  await expect(run(1 as never)).rejects.toThrow(TypeError)
  await expect(run('1', { inputs: [1] as never })).rejects.toThrow(TypeError)
  expect((await runtimeError(run('1', { cwd: 'relative' }))).typeName).toBe('ValueError')
})
