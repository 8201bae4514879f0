import { ExternalModule, MontyTypingError } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, rejection } from '../support/index.js'

test('a feed is checked against the stubs before any of it runs, also after a load', async () => {
  const typeCheckStubs = 'def double(n: int) -> int: ...'
  const source = await checkout({ typeCheck: true, typeCheckStubs, typeCheckFormat: 'concise' })
  const loaded = await checkout()
  await loaded.loadSession(await source.dump())
  const externalLookup = { double: (n: number) => 2 * n, undeclared: 1 }
  for (const session of [source, loaded]) {
    const error = await rejection(session.feedRun("ran = 1\ndouble('2')", { externalLookup }))
    expect(as(MontyTypingError, error).display()).toMatch(/:2:\d+: error\[invalid-argument-type\]/)
    expect(await session.variables()).toEqual({})
    expect(await session.feedRun('double(undeclared)', { externalLookup })).toBe(2)
    expect(await session.feedRun("double('2')", { externalLookup, skipTypeCheck: true })).toBe(4)
  }
})

test('a module brings its own stubs', async () => {
  const shop = async () => new ExternalModule({ price: () => 3 }, { stubs: 'def price(item: str) -> int: ...' })
  const session = await checkout({ typeCheck: true, externalModules: { shop } })
  await expect(session.feedRun('import shop\nshop.price(1)')).rejects.toThrow(MontyTypingError)
  expect(await session.feedRun("import shop\nshop.price('tea')")).toBe(3)
})
