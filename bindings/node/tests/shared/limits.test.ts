import { MontyError, type ResourceLimits } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, run, runtimeError } from '../support/index.js'

test.for<[string, ResourceLimits, RegExp]>([
  ['while True: pass', { maxFeedDurationSecs: 0.2 }, /^TimeoutError: time limit exceeded/],
  ['while True: pass', { maxTurnDurationSecs: 0.2 }, /^TimeoutError: time limit exceeded/],
  ['sum(range(10**15))', { maxFeedDurationSecs: 0.2 }, /^TimeoutError: time limit exceeded/],
  ['while True: pass', { maxFeedSteps: 100_000 }, /^TimeoutError: step limit exceeded/],
  ['x = []\nwhile True: x.append([0] * 100)', { maxMemory: 20e6 }, /^MemoryError: memory limit exceeded/],
  ["'x' * 2**31", {}, /^MemoryError/],
  ["'ab' * (2**32 + 1)", {}, /^MemoryError/],
  ['[0] * (2**32 + 1)', {}, /^MemoryError/],
  ['bytes(2**32 + 1)', {}, /^MemoryError/],
  ["'a'.ljust(2**32 + 1)", {}, /^MemoryError/],
  ['1 << 2**35', {}, /^(MemoryError|OverflowError)/],
  ['def f(): f()\nf()', { maxRecursionDepth: 50 }, /^RecursionError/],
  ['while True: f()', { maxSuspensions: 5 }, /^RuntimeError: suspension limit 5 exceeded$/],
  ['import time\ntime.sleep(301)', {}, /^TimeoutError: sleep limit exceeded/],
  ['import time\ntime.sleep(5)', { maxFeedSleepSecs: 1 }, /^TimeoutError: sleep limit exceeded/],
  ['import time\ntime.sleep(5)', { maxTotalSleepSecs: 1 }, /^TimeoutError: sleep limit exceeded/],
])('`%s` meets %o, and the session lives on', async ([code, limits, message]) => {
  const session = await checkout({ limits })
  expect((await runtimeError(session.feedRun(code, { externalLookup: { f: () => 1 } }))).message).toMatch(message)
  expect(await session.feedRun('x = None\n6 * 7')).toBe(42)
})

const NESTED = (wrap: string) => `x = y = 0\nfor _ in range(100_000):\n    x, y = ${wrap}, ${wrap.replace('x', 'y')}\n`

test.for([
  NESTED('[x]') + 'repr(x)',
  NESTED('[x]') + 'x == y',
  NESTED('[x]') + 'x < y',
  NESTED('(x,)') + 'hash(x)',
  NESTED("{'k': x}") + 'x == y',
  NESTED('[x]') + 'import json\njson.dumps(x)',
  NESTED('[x]') + 'import pickle\npickle.dumps(x)',
  NESTED('(x,)') + 'isinstance(1, x)',
  "import json\njson.loads('[' * 100_000)",
  "import re\nre.compile('(' * 100_000 + ')' * 100_000)",
  'x = iter([1])\nfor _ in range(100_000): x = map(abs, x)\nnext(x)',
  'import itertools\nx = iter([1])\nfor _ in range(100_000): x = itertools.chain(x)\nnext(x)',
  'class A:\n    def __repr__(self): return repr([A()])\nrepr(A())',
  'class A:\n    def __hash__(self): return hash((self,))\nhash(A())',
  'def f(x): return sorted([x], key=f)\nf(1)',
  'def f(): return sum(f() for _ in [1])\nf()',
  "def f(): return eval('f()')\nf()",
  '1' + '+1'.repeat(9_000) + '+x',
  '1' + '+1'.repeat(100_000),
  'x' + '.a'.repeat(9_000),
  'x' + '()'.repeat(9_000),
  '-'.repeat(9_000) + 'x',
  'not '.repeat(3_000) + 'x',
  'lambda: '.repeat(3_000) + '1 + )',
  '1 if x else '.repeat(3_000) + '1',
  '2**'.repeat(3_000) + 'x',
  '['.repeat(199) + 'x' + ']'.repeat(199),
  'if x: pass\n' + 'elif x: pass\n'.repeat(5_000),
])('deep nesting %# ends in an exception', async (code) => {
  const session = await checkout({ limits: { maxRecursionDepth: 1_000_000 } })
  const error = await session.feedRun(`${code}\nraise RecursionError`).catch((error: unknown) => error)
  expect(as(MontyError, error).message).toMatch(/^(Recursion|Syntax|Memory|Name)Error/)
  expect(await session.feedRun('6 * 7')).toBe(42)
})

test('ordinary depths work', async () => {
  const code = `import functools, json
@functools.cache
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def down(n): return n and 1 + down(n - 1)
def total(n): return n and sum(total(n - 1) + 1 for _ in [1])
nested = json.loads('[' * 300 + ']' * 300)
[fib(300) % 10, down(990), total(100), len(repr(nested)), eval('1' + '+1' * 499), nested]`
  expect(((await run(code)) as unknown[]).slice(0, 5)).toEqual([0, 990, 100, 600, 500])
})

test('the step limit falls at the same place on every run', async () => {
  const counts = []
  for (let attempt = 0; attempt < 2; attempt++) {
    const session = await checkout({ limits: { maxFeedSteps: 3e7 } })
    await runtimeError(session.feedRun('n = 0\nwhile True: n += 1'))
    counts.push(await session.feedRun('n'))
  }
  expect(counts[0]).toBe(counts[1])
})
