import { MontyComplete, NOT_HANDLED } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, rejection, runtimeError } from '../support/index.js'

const bytes = (text: string) => new TextEncoder().encode(text)

test('a workspace gives files, modules and an environment without a pause', async () => {
  const workspace = { files: { 'in/rows.txt': 'é\n', 'rates.py': bytes('VAT = 20') }, environ: { REGION: 'north' } }
  const session = await checkout({ workspace })
  const code = `import os, rates, tempfile
with tempfile.TemporaryFile() as scratch:
    scratch.write(os.urandom(4))
[os.getcwd(), open('in/rows.txt').read(), rates.VAT, os.environ['REGION'], os.path.getmtime('rates.py') > 1e9]`
  expect(as(MontyComplete, await session.feedStart(code)).output).toEqual(['/workspace', 'é\n', 20, 'north', true])
})

test('the host reaches the files between feeds and in a loaded dump', async () => {
  const session = await checkout({ workspace: {} })
  await session.files.set('a/b', 'given')
  await session.feedRun("open('__proto__', 'w').write(open('a/b').read().upper())")
  expect(await session.files.takeChanged()).toEqual(new Map([['__proto__', bytes('GIVEN')]]))
  expect((await session.files.takeChanged()).size).toBe(0)

  const restored = await checkout()
  await restored.loadSession(await session.dump())
  expect([await restored.files.delete('__proto__'), await restored.files.get('__proto__')]).toEqual([true, undefined])
  expect([await restored.files.list(), await restored.files.get('a/b')]).toEqual([
    new Map([['a/b', 5]]),
    bytes('given'),
  ])
})

test('the os callback comes first', async () => {
  const session = await checkout({ workspace: { environ: { A: 'workspace', B: 'workspace' } } })
  const os = (_: string, [key]: unknown[]) => (key === 'A' ? 'callback' : NOT_HANDLED)
  expect(await session.feedRun("import os\n[os.getenv('A'), os.getenv('B')]", { os })).toEqual([
    'callback',
    'workspace',
  ])
})

test('no name leaves the workspace', async () => {
  const session = await checkout({ workspace: {} })
  expect((await runtimeError(session.files.set('../tmp/x', ''))).typeName).toBe('ValueError')
  expect(String(await rejection(checkout({ workspace: { files: { '/etc/x': '' } } })))).toContain('cannot name a file')
  expect(await rejection(checkout({ workspace: { files: { x: 1 as never } } }))).toBeInstanceOf(TypeError)
})
