import { dirStat, fileStat, MontyFileHandle, NOT_HANDLED, type OsHandler, PythonError } from 'montane'
import { expect, test } from 'vitest'

import { run, runtimeError } from '../support/index.js'

function filesystem(files: Map<string, string>): OsHandler {
  return (name, [path, argument]) => {
    const read = () => {
      if (!files.has(path)) throw new PythonError('FileNotFoundError', path)
      return files.get(path)!
    }
    switch (name) {
      case 'open':
        if (argument === 'w') files.set(path, '')
        read()
        return new MontyFileHandle(path, argument)
      case 'Path.read_text':
        return Promise.resolve().then(read)
      case 'Path.write_text':
      case 'Path.append_text':
        files.set(path, (name === 'Path.append_text' ? read() : '') + argument)
        return argument.length
      case 'Path.stat':
        return path === '/in' ? dirStat() : fileStat(read().length)
      case 'Path.iterdir':
        return [...files.keys()]
      default:
        return NOT_HANDLED
    }
  }
}

test('the os callback serves files and imports, with paths as strings', async () => {
  const files = new Map([['/in/helper.py', 'answer = 42']])
  const code = `import helper, os, stat
from pathlib import Path
with open('sub/../out.txt', 'w') as file:
    file.write('one\\n')
    file.write('two\\n')
[helper.answer, list(open('out.txt')), Path('out.txt').stat().st_size, stat.S_ISDIR(os.stat('.').st_mode),
 [path.name for path in Path('/in').iterdir()]]`
  const result = await run(code, { os: filesystem(files), cwd: '/in' })
  expect(result).toEqual([42, ['one\n', 'two\n'], 8, true, ['helper.py', 'out.txt']])
  expect(files.get('/in/out.txt')).toBe('one\ntwo\n')
})

test('a declined call fails as with no handler, and keywords arrive apart', async () => {
  const seen: unknown[] = []
  const os: OsHandler = async (...call) => (seen.push(call), NOT_HANDLED)
  const code = "from pathlib import Path\nPath('/a').mkdir(exist_ok=True)"
  expect((await runtimeError(run(code, { os }))).typeName).toBe('PermissionError')
  expect(seen[0]).toEqual(['Path.mkdir', ['/a'], { parents: false, exist_ok: true }])
  expect((await runtimeError(run(code))).typeName).toBe('PermissionError')
})

test('a file handle has a canonical mode', () => {
  expect(new MontyFileHandle('/a', 'r+b', { position: 2 })).toMatchObject({ mode: 'rb+', position: 2 })
  expect(new MontyFileHandle('/a', 'tr')).toMatchObject({ mode: 'r', binary: false, readable: true, writable: false })
  for (const mode of ['', 'rw', 'rr', 'rbt', 'rtt', 'q'])
    expect(() => new MontyFileHandle('/a', mode)).toThrow(RangeError)
})

test('osPolicy fixes the clock, the zone, sleep and randomness', async () => {
  const code = 'import datetime, random, time\ntime.sleep(1000)\n[str(datetime.datetime.now()), random.random()]'
  const osPolicy = { datetime: new Date('2026-07-01T12:00:00.5Z'), sleep: 'zero', randomStart: { seed: 1 } } as const
  const inZone = (timezone: string | { offsetSeconds: number }) =>
    run(code, {}, { osPolicy: { ...osPolicy, timezone } })
  expect(await inZone('Europe/Paris')).toEqual(['2026-07-01 14:00:00.500000', 0.13436424411240122])
  expect(await inZone({ offsetSeconds: -60 })).toContain('2026-07-01 11:59:00.500000')
})

test('by default the clock and randomness are the system’s', async () => {
  const code = 'import random, time\n[time.time(), random.random()]'
  const [[now, first], [, second]] = (await Promise.all([run(code), run(code)])) as [number[], number[]]
  expect(Math.abs(now! - Date.now() / 1000)).toBeLessThan(600)
  expect(first).not.toBe(second)
})

test('call_host asks the callback for the time and for sleeps', async () => {
  const slept: unknown[] = []
  const os: OsHandler = async (name, [seconds]) => (name === 'time.time' ? 1.5 : void slept.push([name, seconds]))
  const code = 'import asyncio, time\ntime.sleep(100)\nawait asyncio.sleep(200)\ntime.time()'
  expect(await run(code, { os }, { osPolicy: { datetime: 'call_host', sleep: 'call_host' } })).toBe(1.5)
  expect(slept).toEqual([
    ['time.sleep', 100],
    ['asyncio.sleep', 200],
  ])
})
