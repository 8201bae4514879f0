/** What only Node's sandbox has. */

import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

import { MountDir, Sandbox, tool } from 'montane/node'
import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'

test('an overlay lasts as long as the sandbox, and across a dump', async () => {
  const hostPath = mkdtempSync(join(tmpdir(), 'montane-'))
  onTestFinished(() => rmSync(hostPath, { recursive: true }))
  using mount = new MountDir({ hostPath, virtualPath: '/data' })
  await using sandbox = await Sandbox.create({ mount })
  expect(await sandbox.instructions()).toContain('use the folder "/data"')
  await sandbox.run("with open('/data/new.txt', 'w') as file: file.write('kept')")
  await using loaded = await Sandbox.load(await sandbox.dump(), { mount })
  const outcome = await loaded.run("import os\nopen('/data/new.txt').read(), os.getcwd()")
  expect([outcome.value, readdirSync(hostPath)]).toEqual([['kept', '/workspace'], []])
})

test('a program is checked against the tools before any of it runs', async () => {
  const double = tool({ inputSchema: z.object({ n: z.int() }), outputSchema: z.int(), execute: ({ n }) => 2 * n })
  await using sandbox = await Sandbox.create({ tools: { double }, typeCheck: true })
  const outcome = await sandbox.run("double(1)\ndouble('two')")
  expect([outcome.ok, outcome.calls, outcome.text]).toEqual([false, [], expect.stringContaining('double')])
  expect((await sandbox.run('double(2)')).value).toBe(4)
})
