import { readFile, stat } from 'node:fs/promises'

import { Monty, MontyConfigurationError, MontyCrashedError } from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, latch, rejection } from '../support/index.js'

test('a worker that dies costs only its session', async () => {
  await using pool = await Monty.create({ maxProcesses: 1 })
  {
    await using session = await pool.checkout()
    const externalLookup = { kill: () => process.kill(session.workerPid!, 'SIGKILL') }
    const error = await rejection(session.feedRun('kill()\nwhile True: pass', { externalLookup }))
    expect(as(MontyCrashedError, error)).toMatchObject({ timedOut: false, exitStatus: null })
    expect(session.workerPid).toBeNull()
  }
  await using session = await pool.checkout()
  expect(await session.feedRun('1')).toBe(1)
})

test.runIf(process.platform === 'linux')('a signal ends the feed of a worker that is frozen', async () => {
  await using pool = await Monty.create({ maxProcesses: 1 })
  await using session = await pool.checkout()
  process.kill(session.workerPid!, 'SIGSTOP')
  // Until one thread has taken the signal, the others run on.
  const status = () => readFile(`/proc/${session.workerPid}/status`, 'utf8')
  await expect.poll(status, { timeout: 30_000 }).toMatch('State:\tT')
  await expect(session.feedRun('1', { signal: AbortSignal.timeout(10) })).rejects.toMatchObject({
    name: 'TimeoutError',
  })
  await expect(session.feedRun('1')).rejects.toThrow(MontyCrashedError)
})

test('waiting feeds leave Node’s own threads free', async () => {
  const feeds = []
  for (let count = 0; count < 6; count++) {
    const [session, [started, printCallback]] = [await checkout(), latch()]
    const ended = rejection(session.feedRun('import time\nprint()\nwhile True: time.sleep(10)', { printCallback }))
    await started
    feeds.push({ session, ended })
  }
  expect((await stat('.')).isDirectory()).toBe(true)
  for (const { session } of feeds) session.interrupt()
  for (const { ended } of feeds) expect(await ended).toMatchObject({ typeName: 'KeyboardInterrupt' })
})

test('a worker that cannot start is an error of configuration', async () => {
  await expect(Monty.create({ binaryPath: './absent' })).rejects.toThrow(MontyConfigurationError)
})
