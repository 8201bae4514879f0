import { ClassInstance, ClassType, ExternalModule, MontyConversionError, PythonError } from 'montane'
import { expect, test } from 'vitest'

import { checkout, hasSharedMemory, latch, run, runtimeError } from '../support/index.js'

const CATCHING = (call: string) =>
  `try:\n    ${call}\nexcept Exception as error:\n    caught = [type(error).__name__, str(error), type(error).__base__.__name__]\ncaught`

test('a host function gets its arguments, and any keywords last', async () => {
  const externalLookup = { echo: (...args: unknown[]) => args, rate: 0.5 }
  expect(await run("[echo(), echo(1, key='v'), rate, list(map(echo, 'a'))]", { externalLookup })).toEqual([
    [],
    [1, { key: 'v' }],
    0.5,
    [['a']],
  ])
})

test.for(['constructor', 'toString()', '__defineGetter__', 'missing(1)'])(
  '%s is not found on the host',
  async (code) => {
    expect((await runtimeError(run(code, { externalLookup: {} }))).typeName).toBe('NameError')
  },
)

test('promises are awaited inside, and run at the same time', async () => {
  const [bothStarted, open] = latch()
  let started = 0
  const fetch = async (n: number) => {
    if (++started >= 2) open()
    await bothStarted
    return 2 * n
  }
  const code = 'import asyncio\n[await asyncio.gather(fetch(1), fetch(2)), await fetch(3)]'
  expect(await run(code, { externalLookup: new Map([['fetch', fetch]]) })).toEqual([[2, 4], 6])
})

test('a timeout ends the wait for a promise, and sleeps run beside it', async () => {
  const code = `import asyncio, time
time.sleep(0.01)
try:
    await asyncio.wait_for(asyncio.gather(never(), asyncio.sleep(0.01)), 0.05)
except TimeoutError:
    return 'timed out'`
  expect(await run(code, { externalLookup: { never: () => new Promise(() => {}) } })).toBe('timed out')
})

test.for<[unknown, string[]]>([
  [new Error('plain'), ['RuntimeError', 'plain', 'Exception']],
  [new TypeError('type'), ['TypeError', 'type', 'Exception']],
  [new RangeError('range'), ['RangeError', 'range', 'ValueError']],
  [new PythonError('FileNotFoundError', 'gone'), ['FileNotFoundError', 'gone', 'OSError']],
  [new PythonError('json.JSONDecodeError', 'bad'), ['JSONDecodeError', 'bad', 'ValueError']],
  [new PythonError('Quota', 'over', { base: 'OSError' }), ['Quota', 'over', 'OSError']],
  ['text', ['RuntimeError', 'text', 'Exception']],
])('%s is raised inside, and is the cause if it comes back', async ([thrown, caught]) => {
  const fail = () => {
    throw thrown
  }
  const externalLookup = { fail, later: async () => fail() }
  for (const call of ['fail()', 'await later()', 'x = later(); await x']) {
    expect(await run(CATCHING(call), { externalLookup })).toEqual(caught)
    expect((await runtimeError(run(call, { externalLookup }))).cause).toBe(thrown)
  }
})

test('a result that cannot cross is a TypeError inside, and a bad name is the host’s error', async () => {
  const session = await checkout()
  const externalLookup = { bad: new WeakSet(), make: () => new WeakSet(), later: async () => new WeakSet() }
  for (const call of ['make()', 'await later()']) {
    expect(await session.feedRun(CATCHING(call), { externalLookup })).toContain('TypeError')
  }
  await expect(session.feedRun(CATCHING('bad'), { externalLookup })).rejects.toThrow(MontyConversionError)
  expect(await session.feedRun('1')).toBe(1)
})

test('a host call inside a hook is answered in place, or names the hook', async () => {
  const code = 'class Key:\n    def __repr__(self): return describe()\nlen(repr([Key(), Key()]))'
  const feed = run(code, { externalLookup: { describe: () => 'x'.repeat(200_000) } })
  if (hasSharedMemory) expect(await feed).toBe(400_004)
  else expect((await runtimeError(feed)).message).toMatch(/^RuntimeError: .*__repr__/)
})

test('modules have functions, values and submodules, and a factory runs once', async () => {
  let made = 0
  const shop = new ExternalModule({ price: (n: number) => 3 * n, _key: 1, admin: new ExternalModule({ level: 9 }) })
  const externalModules = { shop, lazy: async () => new ExternalModule({ made: ++made }) }
  const session = await checkout({ externalModules })
  const code =
    "import lazy, shop\nfrom shop.admin import level\n[shop.price(2), level, lazy.made, hasattr(shop, '_key')]"
  expect(await session.feedRun(code)).toEqual([6, 9, 1, false])
  expect(await session.feedRun(code)).toEqual([6, 9, 1, false])
  expect((await runtimeError(session.feedRun('import constructor'))).typeName).toBe('ModuleNotFoundError')
})

class Account {
  static currency = 'EUR'
  _pin = 1234
  constructor(public balance: number) {}
  static empty() {
    return new Account(0)
  }
  get doubled() {
    return 2 * this.balance
  }
  deposit(amount: number) {
    return (this.balance += amount)
  }
  async audit() {
    return 'fine'
  }
}

test('an object shows only what its policies name, and comes back as itself', async () => {
  const value = new Account(1)
  const account = new ClassInstance(value, {
    eagerAttrs: ['balance'],
    lazyAttrs: ['doubled'],
    allowedMethods: ['deposit'],
  })
  const code = "[account.deposit(4), account.balance, account.doubled, hasattr(account, 'audit'), account]"
  const result = (await run(code, { inputs: { account } })) as unknown[]
  expect(result).toEqual([5, 1, 10, false, value])
  expect(result[4]).toBe(value)
})

test("'all' leaves out private names and the machinery of JavaScript", async () => {
  const all = { eagerAttrs: 'all', lazyAttrs: 'all', allowedMethods: 'all' } as const
  const inputs = { account: new ClassInstance(new Account(1), all), cls: new ClassType(Account, all) }
  const code = `
names = '_pin constructor prototype toString hasOwnProperty call apply bind caller balance doubled audit currency empty'
[[name for name in names.split() if hasattr(it, name)] for it in (account, cls)] + [await account.audit()]`
  expect(await run(code, { inputs })).toEqual([
    ['balance', 'doubled', 'audit', 'currency'],
    ['currency', 'empty'],
    'fine',
  ])
})

test('a class makes instances only with `init`, and convertValue wraps results', async () => {
  const convertValue = (_: string, it: unknown) =>
    it instanceof Account ? new ClassInstance(it, { eagerAttrs: 'all' }) : it
  const open = new ClassType(Account, {
    init: true,
    instanceAllowedMethods: 'all',
    allowedMethods: 'all',
    convertValue,
  })
  const code = '[Account(2).deposit(3), Account.empty().balance, isinstance(Account(1), Account)]'
  expect(await run(code, { externalLookup: { Account: open } })).toEqual([5, 0, true])
  const refused = await runtimeError(run('Account(2)', { inputs: { Account: new ClassType(Account) } }))
  expect(refused.message).toBe("TypeError: cannot create 'Account' instances")
})
