import { type FunctionSnapshot, Monty, Sandbox } from 'montane'
import { expect, test } from 'vitest'

import { checkout, inBrowser, readFiles } from '../support/index.js'

/** A browser fetches ranges of a blob as it would those of a server's file. */
async function orchard(): Promise<string> {
  if (!inBrowser) return '../../tests/dumps/orchard.bundle'
  const [, bytes] = (await readFiles('tests/dumps', 'orchard.bundle'))[0]!
  return URL.createObjectURL(new Blob([bytes.slice()]))
}

test('a package is imported from a bundle, and a dump inside it needs that bundle', async () => {
  await using pool = await Monty.create({ packages: [await orchard()] })
  await using session = await pool.checkout()
  expect(await session.feedRun('import orchard\norchard.unused()')).toBe('autumn')
  const dump = await ((await session.feedStart("orchard.pick(['fig'], lambda n: count(n))")) as FunctionSnapshot).dump()

  await using other = await pool.checkout()
  const paused = (await other.loadSnapshot(dump)) as FunctionSnapshot
  expect(await paused.resume({ returnValue: 7 })).toMatchObject({ output: { fig: 7 } })
  await expect((await checkout()).loadSnapshot(dump)).rejects.toThrow('montane bundle OUT orchard==1.0')
})

test.skipIf(inBrowser)('the instructions of a sandbox name the packages', async () => {
  await using pool = await Monty.create({ packages: [await orchard()] })
  await using sandbox = await Sandbox.create({ pool })
  expect(await sandbox.instructions()).toContain('orchard')
})

test.skipIf(inBrowser)('a preloaded package is there before the first feed', async () => {
  await using pool = await Monty.create({ packages: [await orchard()], preload: ['orchard'] })
  await using session = await pool.checkout()
  expect(await session.feedRun("import sys\n'orchard' in sys.modules")).toBe(true)
})
