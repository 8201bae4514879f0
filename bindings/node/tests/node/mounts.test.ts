import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

import { FunctionSnapshot, MontyComplete } from 'montane'
import { MountDir, type MountOptions } from 'montane/node'
import { expect, onTestFinished, test } from 'vitest'

import { as, checkout, run, runtimeError } from '../support/index.js'

function mounted(options: Partial<MountOptions> = {}): MountDir {
  const hostPath = mkdtempSync(join(tmpdir(), 'montane-'))
  onTestFinished(() => rmSync(hostPath, { recursive: true }))
  writeFileSync(join(hostPath, 'a.txt'), 'old')
  return new MountDir({ hostPath, virtualPath: '/in', ...options })
}

const REWRITE = "open('a.txt', 'a').write(' new')\nopen('a.txt').read()"
const onDisk = (mount: MountDir) => readFileSync(join(mount.hostPath, 'a.txt'), 'utf8')

test('each mode treats writes in its own way', async () => {
  const [overlay, writable] = [mounted(), mounted({ mode: 'read-write' })]
  expect([await run(REWRITE, { mount: overlay }), onDisk(overlay)]).toEqual(['old new', 'old'])
  expect([await run(REWRITE, { mount: writable }), onDisk(writable)]).toEqual(['old new', 'old new'])
  expect((await runtimeError(run(REWRITE, { mount: mounted({ mode: 'read-only' }) }))).typeName).toBe('PermissionError')
})

test('limits hold, and mounts come before the os callback', async () => {
  const write = "from pathlib import Path\nPath('b').write_text('x' * 9999)"
  expect((await runtimeError(run(write, { mount: mounted({ writeBytesLimit: 5 }) }))).typeName).toBe('OSError')
  expect((await runtimeError(run(write, { mount: mounted({ memoryUsageLimit: 999 }) }))).typeName).toBe('MemoryError')
  const code = "from pathlib import Path\n[Path(it).read_text() for it in ('/in/a.txt', '/too/a.txt', '/in/../a.txt')]"
  const mount = [mounted(), mounted({ virtualPath: '/too' })]
  expect(await run(code, { mount, os: () => 'callback' })).toEqual(['old', 'old', 'callback'])
})

test('a closed mount refuses new feeds, and serves the one that is running', async () => {
  using mount = mounted()
  const code = "close()\nopen('a.txt').read()"
  expect(await run(code, { mount, externalLookup: { close: () => mount.close() } })).toBe('old')
  await expect(run('1', { mount })).rejects.toThrow('the mount at /in is closed')
})

test('wrong options are refused', async () => {
  expect(() => mounted({ hostPath: join(tmpdir(), 'montane-absent') })).toThrow(TypeError)
  expect(() => mounted({ virtualPath: 'relative' })).toThrow(TypeError)
  expect(() => mounted({ mode: 'rw' as never })).toThrow(RangeError)
  await expect(run('1', { mount: '/in' as never })).rejects.toThrow(TypeError)
})

test('a paused dump keeps its overlay', async () => {
  const mount = mounted()
  const code = "from pathlib import Path\nPath('b').write_text('kept')\nask()\nPath('b').read_text()"
  const writing = as(FunctionSnapshot, await (await checkout()).feedStart(code, { mount }))
  const dump = await as(FunctionSnapshot, await writing.resumeAuto()).dump()
  const asking = as(FunctionSnapshot, await (await checkout()).loadSnapshot(dump, { mount }))
  const reading = as(FunctionSnapshot, await asking.resume({ returnValue: null }))
  expect(as(MontyComplete, await reading.resumeAuto()).output).toBe('kept')
  expect(existsSync(join(mount.hostPath, 'b'))).toBe(false)
})
