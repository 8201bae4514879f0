/** The packed package, installed outside the checkout, runs each TypeScript example of the docs. */

import { execFile } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

import { afterAll, beforeAll, expect, test } from 'vitest'

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url))

const examples = ['README.md', '../../docs/typescript.md'].flatMap((page) => {
  const blocks = readFileSync(join(PACKAGE, page), 'utf8').matchAll(/^```ts\n(.*?)^```$/gms)
  return Array.from(blocks, ([, source]) => source!)
})

const project = mkdtempSync(join(tmpdir(), 'montane-'))

const run = (program: string, ...args: string[]) =>
  promisify(execFile)(program, args, { cwd: project }).catch((error: Error & { stdout: string }) => {
    throw new Error(error.message + error.stdout)
  })

beforeAll(async () => {
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }')
  const { stdout: tarball } = await run('npm', 'pack', '--silent', PACKAGE)
  await run('npm', 'install', '--offline', '--no-audit', '--no-fund', `./${tarball.trim()}`)
  symlinkSync(join(PACKAGE, 'node_modules/zod'), join(project, 'node_modules/zod'), 'junction')
  mkdirSync(join(project, 'reports'))
  writeFileSync(join(project, 'reports/june.txt'), 'sunny')
  const files = examples.map((source, number) => {
    writeFileSync(join(project, `example${number}.ts`), source)
    return `example${number}.ts`
  })
  const strict = ['--strict', '--exactOptionalPropertyTypes', '--target', 'es2022', '--module', 'nodenext']
  const nodeTypes = ['--typeRoots', join(PACKAGE, 'node_modules/@types'), '--types', 'node']
  await run(process.execPath, join(PACKAGE, 'node_modules/typescript/bin/tsc'), ...strict, ...nodeTypes, ...files)
}, 300_000)

afterAll(() => rmSync(project, { recursive: true }))

test('it holds both builds and the licences, and there are examples', () => {
  const files = ['dist/wasm/montane.wasm', 'dist/wasm/worker.js', 'LICENSE', 'THIRD-PARTY-NOTICES.txt']
  expect(files.filter((file) => !existsSync(join(project, 'node_modules/montane', file)))).toEqual([])
  expect(examples.join()).toContain('new MountDir')
})

test('it installs the command', async () => {
  const command = join(project, 'node_modules/.bin/montane')
  expect((await run(command, '-c', 'import sys; print(sys.argv)', 'a b')).stdout).toBe("['-c', 'a b']\n")
  await expect(promisify(execFile)(command, ['-c', 'exit(3)'])).rejects.toMatchObject({ code: 3 })
})

test.for([...examples.keys()])('example %i runs', async (number) => {
  expect((await run(process.execPath, `example${number}.js`)).stderr).toBe('')
})

test('output goes to the host’s streams, and an open pool does not keep Node alive', async () => {
  const script = `const session = await (await (await import('montane')).Monty.create()).checkout()
    await session.feedRun("import sys\\nprint('x' * 500_000)\\nprint('warning', file=sys.stderr)")`
  const printed = await run(process.execPath, '--input-type=module', '-e', script)
  expect([printed.stdout.length, printed.stderr]).toEqual([500_001, 'warning\n'])
})
