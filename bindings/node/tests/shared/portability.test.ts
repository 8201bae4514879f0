import { FunctionSnapshot, MontyComplete } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, otherHosts } from '../support/index.js'

/** It holds what depends on the size of a word: hashes, large ints and ranges, and the state of iterators. */
const PROGRAM = `
import collections, dataclasses, datetime, decimal, itertools, random, re, sys

@dataclasses.dataclass(frozen=True)
class Point:
    x: int

keys = ['text', b'bytes', 2**40, -2**70, 0.1, None, (1, 'a'), frozenset('ab'), Point(1), decimal.Decimal('1.5'),
        datetime.date(2026, 1, 2), range(2**40), object(), int, len, 7**200, 1j]
hashes, table, members = [hash(key) for key in keys], {key: n for n, key in enumerate(keys)}, set(keys)
order = [table[key] for key in members]
steps, counter = iter(range(2**40, 2**62, 2**35)), itertools.count(2**33)
repeats, window = itertools.repeat(1, 2**34), itertools.islice(itertools.count(), 1, 2**36)
queue, words, dice = collections.deque([1], 2**33), re.finditer(r'\\w+', 'one two'), random.Random(5)
for iterator in steps, counter, repeats, window, words: next(iterator)

answer = sorted([1], key=lambda n: table.setdefault('answer', ask()))
repr([table['answer'], [hash(key) for key in keys] == hashes, [table[key] for key in keys],
      [table[key] for key in members] == order, all(key in members for key in keys), hashes[:12], sys.maxsize,
      next(steps), next(counter), repeats, next(window), queue, next(words), dice.getrandbits(70)])
`

test.for(['node', 'python'] as const)('dumps pass to and from %s', async (host) => {
  const { runElsewhere } = await otherHosts()
  const finish = async (snapshot: unknown) =>
    as(MontyComplete, await as(FunctionSnapshot, snapshot).resume({ returnValue: 40 })).output

  const here = as(FunctionSnapshot, await (await checkout()).feedStart(PROGRAM))
  const ours = await here.dump()
  const expected = await finish(here)
  expect(expected).toMatch(/^\[40, True, \[0, 1, 2, .*16\], True, True, /)
  expect(await runElsewhere(null, host, [...ours])).toBe(expected)

  const theirs = Uint8Array.from((await runElsewhere(null, host, PROGRAM)) as number[])
  expect(await finish(await (await checkout()).loadSnapshot(theirs))).toBe(expected)
})
