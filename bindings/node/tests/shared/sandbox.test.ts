import { Monty, MontyConversionError, PythonError, Sandbox, type SandboxOptions, tool } from 'montane'
import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'

import { latch } from '../support/index.js'

async function closing(opening: Promise<Sandbox>): Promise<Sandbox> {
  const sandbox = await opening
  onTestFinished(() => sandbox.close())
  return sandbox
}

const open = (options?: SandboxOptions) => closing(Sandbox.create(options))

const Order = z.object({ id: z.int(), status: z.enum(['paid', 'open']) }).meta({ title: 'Order' })

const find_orders = tool({
  description: "A customer's orders, newest first.",
  inputSchema: z.object({ customer: z.string(), top: z.int().min(1).default(2) }),
  outputSchema: z.array(Order),
  execute: ({ top }) => Array.from({ length: top }, (_, id) => ({ id, status: 'paid' as const, card: 'secret' })),
})

const echo = tool({ inputSchema: z.object({ value: z.unknown() }), execute: ({ value }) => value })

class ShopError extends Error {}
class NotFound extends ShopError {
  id = 7
  client = () => {}
}

/** A tool that needs approval, and what it has paid. */
function refunds(isAsync: boolean) {
  const paid: number[] = []
  const refund = tool({
    inputSchema: z.object({ amount: z.number(), currency: z.string().default('EUR') }),
    needsApproval: ({ amount }) => amount > 10,
    isAsync,
    execute: ({ amount }) => paid.push(amount) && amount,
  })
  return { paid, tools: { refund } }
}

const approveAll = (sandbox: Sandbox) => sandbox.resume(new Map(sandbox.approvals.map(({ id }) => [id, true])))

test('a run gives its output, its value and its files, and globals last', async () => {
  const sandbox = await open({ files: { 'in.txt': 'tea' }, environ: { SHOP: 'north' } })
  const first = await sandbox.run("import os\nword = open('in.txt').read()\nprint(os.environ['SHOP'])\n{word: n}", {
    inputs: { n: 2 },
  })
  expect([first.ok, first.text, first.value, first.files.size]).toEqual([true, "north\n{'tea': 2}", { tea: 2 }, 0])
  const second = await sandbox.run("with open('out.txt', 'w') as file: file.write(word)")
  expect([second.text, second.value, [...second.files.keys()]]).toEqual(['', null, ['out.txt']])
  expect(await sandbox.files.get('out.txt')).toEqual(new TextEncoder().encode('tea'))
})

test.for([
  ["print('before')\n1 / 0", /^before\nTraceback.*ZeroDivisionError: division by zero$/s],
  ['(', /SyntaxError/],
  ['while True: pass', /TimeoutError/],
] as const)('the fault of %j is an outcome', async ([code, text]) => {
  const sandbox = await open({ limits: { maxFeedSteps: 1_000_000 } })
  const outcome = await sandbox.run(code)
  expect([outcome.ok, outcome.error?.name]).toEqual([false, expect.stringMatching(/^Monty/)])
  expect(outcome.text).toMatch(text)
  expect((await sandbox.run('1')).value).toBe(1)
})

test('long text keeps both ends, and a value is converted only when it is read', async () => {
  const outcome = await (await open({ maxText: 200 })).run("print('start', 'x' * 9999)\nlambda: 0")
  expect(outcome.text).toMatch(/^start x+\n\[\.\.\. \d+ characters left out \.\.\.\]\nx+\n<function <lambda>/)
  expect(outcome.text.length).toBeLessThanOrEqual(200)
  expect({ ...outcome }.ok).toBe(true)
  expect(() => outcome.value).toThrow(MontyConversionError)
})

test('instructions show the tools, the files and the limits', async () => {
  const options = { tools: { find_orders }, files: { 'orders.csv': '' }, limits: { maxFeedDurationSecs: 5 } }
  const text = await (await open(options)).instructions()
  for (const part of ['def find_orders(customer: str, top: int = 2) -> list[Order]', 'newest first', 'orders.csv']) {
    expect(text).toContain(part)
  }
  expect(text).toContain('5 seconds')
  expect(await (await open(options)).instructions()).toBe(text)
})

test('a tool gets validated arguments, and only its declared result crosses', async () => {
  const outcome = await (await open({ tools: { find_orders } })).run("find_orders('Noor')[-1]")
  expect(outcome.value).toEqual({ id: 1, status: 'paid' })
  expect(outcome.calls).toEqual([{ tool: 'find_orders', arguments: { customer: 'Noor', top: 2 } }])
})

test.for([
  ['find_orders(1)', "TypeError: find_orders() argument 'customer': "],
  ["find_orders('a', top=0)", "ValueError: find_orders() argument 'top': "],
  ['find_orders()', "TypeError: find_orders() missing 1 required positional argument: 'customer'"],
  ['echo([2**63 + 1])', 'ValueError: JavaScript cannot hold the int 9223372036854775809 exactly'],
  ['echo(lambda: 0)', "TypeError: echo() argument 'value': "],
])('%s raises inside, and reaches no tool', async ([code, error]) => {
  const outcome = await (await open({ tools: { find_orders, echo } })).run(code!)
  expect([outcome.text, outcome.calls]).toEqual([expect.stringContaining(error!), []])
})

test('a result keeps what JSON.stringify would lose, or is refused', async () => {
  const results = [[2n ** 70n, NaN, new Set([1]), new Map([['a', new Date(0)]]), '\ud800'], new Uint8Array(1), /a/]
  const wrong = tool({ outputSchema: Order, execute: () => ({ id: 1 }) as never })
  const sandbox = await open({ tools: { next_result: tool({ execute: () => results.shift() }), wrong, echo } })
  const kept = "[1180591620717411303424, nan, [1], {'a': '1970-01-01T00:00:00.000Z'}, '\\ud800']"
  expect((await sandbox.run('next_result()')).text).toBe(kept)
  expect((await sandbox.run('next_result()')).text).toContain('TypeError: cannot pass the result of next_result()')
  expect((await sandbox.run('next_result()')).text).toContain('it holds a RegExp')
  expect((await sandbox.run('wrong()')).text).toContain("does not fit its schema: field 'status'")
  expect((await sandbox.run("echo([0.1 + 0.2, '12345678901234567891', 2**60])[:2]")).value).toEqual([
    0.1 + 0.2,
    '12345678901234567891',
  ])
})

test('declared errors are caught by name, and others by their builtin base', async () => {
  const errors = [
    new NotFound('no such order'),
    new RangeError('far'),
    new PythonError('KeyError', 'k'),
    Object.assign(new Error('down'), { name: 'ApiError', token: 'secret' }),
  ]
  const left = [...errors]
  const fail = tool({
    raises: [NotFound, ShopError],
    execute: () => {
      throw left.shift()!
    },
  })
  const code = `
seen = []
for base in ShopError, ValueError, LookupError, Exception:
    try:
        fail()
    except base as error:
        seen.append([type(error).__name__, error.args[0], {k: v for k, v in vars(error).items() if k[0] != '_'}])
seen`
  const outcome = await (await open({ tools: { fail } })).run(code)
  expect(outcome.value, outcome.text).toEqual([
    ['NotFound', 'no such order', { id: 7 }],
    ['RangeError', 'far', {}],
    ['KeyError', 'k', {}],
    ['ApiError', 'down', {}],
  ])
  expect(outcome.calls.map(({ error }) => error)).toEqual(errors)
})

test('async tools are awaited and overlap, and other promises are waited for', async () => {
  const [met, meet] = latch()
  const tools = {
    wait: tool({ execute: async () => (await met, 'waited') }),
    wake: tool({ isAsync: true, execute: () => meet() }),
    plain: tool({ execute: () => Promise.resolve(3) }),
  }
  const outcome = await (await open({ tools })).run('import asyncio\nawait asyncio.gather(wait(), wake()), plain()')
  expect(outcome.value).toEqual([['waited', null], 3])
})

test.for([false, true])('a call waits across a dump, and then runs once (async: %s)', async (isAsync) => {
  const [before, after, call] = [refunds(isAsync), refunds(isAsync), isAsync ? 'await refund' : 'refund']
  const first = await open({ tools: before.tools, files: { 'note.txt': 'kept' } })
  const waiting = await first.run(`print(${call}(5))\nprint(${call}(50))\nopen('note.txt').read()`)
  expect([waiting.ok, waiting.text]).toEqual([false, '5\nWaiting for approval: refund(amount=50, currency="EUR")'])
  expect(waiting.approvals).toEqual([
    { id: expect.any(String) as string, tool: 'refund', arguments: { amount: 50, currency: 'EUR' } },
  ])
  await expect(first.run('1')).rejects.toThrow('waiting for approval')

  const second = await closing(Sandbox.load(await first.dump(), { tools: after.tools }))
  expect(second.approvals).toEqual(waiting.approvals)
  second.approvals[0]!.arguments.amount = 5000
  const end = await approveAll(second)
  expect([end.ok, end.text, before.paid, after.paid]).toEqual([true, "50\n'kept'", [5], [50]])
  await expect(second.resume({ [waiting.approvals[0]!.id]: true })).rejects.toThrow(RangeError)
  expect((await second.run(`${call}(1)`)).value).toBe(1)
})

test('decisions may come one at a time, and an unknown id runs nothing', async () => {
  const { tools, paid } = refunds(true)
  const sandbox = await open({ tools })
  const code = 'import asyncio\nawait asyncio.gather(refund(20), refund(30), refund(40), return_exceptions=True)'
  const [first, second, third] = (await sandbox.run(code)).approvals.map(({ id }) => id) as [string, string, string]
  await expect(sandbox.resume({ [first]: true, other: true })).rejects.toThrow('no call waits under the id "other"')
  await expect(sandbox.resume({ [first]: 1 as never })).rejects.toThrow(TypeError)
  expect(paid).toEqual([])
  expect((await sandbox.resume({ [second]: true })).approvals.map(({ id }) => id)).toEqual([first, third])
  const { text } = await sandbox.resume({ [first]: false, [third]: 'too much' })
  expect(text).toBe(
    "[PermissionError('refund() was not approved'), 30, PermissionError('refund() was not approved: too much')]",
  )
  expect(paid).toEqual([30])
})

test('a call that is under way ends before the outcome, and its answer is in the dump', async () => {
  let ended = 0
  const slow = tool({ execute: async () => (await new Promise((resolve) => setTimeout(resolve, 30)), ++ended) })
  const tools = { ...refunds(false).tools, slow }
  const first = await open({ tools })
  await first.run('import asyncio\ntask = asyncio.create_task(slow())\nawait asyncio.sleep(0)\nrefund(20), await task')
  expect(ended).toBe(1)
  const second = await closing(Sandbox.load(await first.dump(), { tools }))
  expect([(await approveAll(second)).value, ended]).toEqual([[20, 1], 1])
})

test('a load is refused if the tools no longer fit, or the dump is damaged', async () => {
  const { tools } = refunds(false)
  const sandbox = await open({ tools })
  await sandbox.run('refund(20)')
  const saved = await sandbox.dump()
  const inCents = z.object({ amount: z.number().transform((amount) => amount * 100), currency: z.string().optional() })
  for (const [changed, reason] of [
    [{}, 'there is no such tool'],
    [refunds(true).tools, 'was not async then'],
    [{ refund: { ...tools.refund, inputSchema: z.object({ amount: z.string() }) } }, "argument 'amount'"],
    [{ refund: { ...tools.refund, inputSchema: inCents } }, 'other arguments than were shown'],
  ] as const) {
    await expect(Sandbox.load(saved, { tools: changed })).rejects.toThrow(reason)
  }
  await expect(Sandbox.load(saved.subarray(0, 20), { tools })).rejects.toThrow('damaged')
  await expect(Sandbox.load(saved, { files: {} } as never)).rejects.toThrow("no key 'files'")
})

test("a pool's key signs a sandbox, and a refusal gives its worker back", async () => {
  await using pool = await Monty.create({ dumpKey: Uint8Array.of(1), maxProcesses: 2, checkoutTimeout: 5 })
  await using sandbox = await Sandbox.create({ pool })
  await sandbox.run('kept = 1')
  const signed = await sandbox.dump()
  await expect(Sandbox.load(signed)).rejects.toThrow('signed')
  await expect(Sandbox.load(await (await open()).dump(), { pool })).rejects.toThrow('not signed')
  await using loaded = await Sandbox.load(signed, { pool, tools: { echo } })
  expect((await loaded.run('echo(kept)')).value).toBe(1)
})

test.for([
  [{ tools: { when: { ...echo, inputSchema: z.object({ at: z.date() }) } } }, 'the tool when cannot be used: '],
  [{ tools: { text: { ...echo, inputSchema: z.string() } } }, 'the tool text cannot be used: inputSchema must be'],
  [{ tools: { bare: () => 1 } }, 'the tool bare cannot be used: '],
  [{ tools: { typo: { ...echo, needsApproved: true } } }, "has no key 'needsApproved'"],
  [{ tools: { 'a-b': echo, a_b: echo } }, 'two tools are named a_b'],
  [{ tools: [echo] }, 'tools[0] needs a name'],
  [{ files: { '../out.txt': '' } }, 'out.txt'],
  [{ maxText: 1 }, 'maxText'],
] as const)('bad options are refused by name (%#)', async ([options, reason]) => {
  await expect(Sandbox.create(options as SandboxOptions)).rejects.toThrow(reason)
})

test.for(['hang()', 'await hang_async()', 'start()\nwhile True: pass'])(
  'a signal ends %j and keeps the sandbox',
  async (code) => {
    const [controller, signals] = [new AbortController(), [] as AbortSignal[]]
    const start = tool({
      execute(_, { signal }) {
        signals.push(signal)
        setTimeout(() => controller.abort(new Error('enough')), 20)
      },
    })
    const hang = tool({ execute: (input, context) => new Promise(() => void start.execute(input, context)) })
    const sandbox = await open({ tools: { start, hang, hang_async: { ...hang, isAsync: true } } })
    const running = sandbox.run(`kept = 1\nprint('lost')\n${code}`, { signal: controller.signal })
    await expect(sandbox.run('1')).rejects.toThrow('busy')
    await expect(running).rejects.toThrow('enough')
    expect([signals.map(({ aborted }) => aborted), (await sandbox.run('kept')).text]).toEqual([[true], '1'])
  },
)

test('closing ends a run', async () => {
  const [started, start] = latch()
  const sandbox = await open({ tools: { hang: tool({ execute: () => new Promise(start) }) } })
  const ending = expect(sandbox.run('hang()')).rejects.toThrow('the sandbox is closed')
  await started
  await Promise.all([sandbox.close(), ending])
  await expect(sandbox.run('1')).rejects.toThrow('the sandbox is closed')
})
