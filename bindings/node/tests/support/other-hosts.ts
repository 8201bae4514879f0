/** Hosts outside the one under test, which a browser reaches as commands. Dumps travel as arrays of numbers. */

import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

import { type FunctionSnapshot, Monty, type MontyComplete } from 'montane/node'

export type Host = 'node' | 'python'

const inRepository = (path: string) => fileURLToPath(new URL(`../../../../${path}`, import.meta.url))

const PYTHON_HOST = `
import json, sys, montane
job = json.load(sys.stdin)
with montane.Monty() as pool, pool.checkout() as session:
    if isinstance(job, str):
        print(list(session.feed_start(job).dump()))
    else:
        print(json.dumps(session.load_snapshot(bytes(job)).resume({"return_value": 40}).output))
`

/** Given code, dumps it at its first pause. Given such a dump, resumes it with 40 and gives the result. */
export async function runElsewhere(_: unknown, host: Host, job: string | number[]): Promise<unknown> {
  if (host === 'python') {
    const env = { PYTHONPATH: inRepository('bindings/python'), ...process.env }
    const options = { input: JSON.stringify(job), encoding: 'utf8', env } as const
    return JSON.parse(execFileSync(process.env.PYTHON ?? 'python3', ['-c', PYTHON_HOST], options))
  }
  const pool = await Monty.create()
  const session = await pool.checkout()
  try {
    if (typeof job === 'string') return [...(await ((await session.feedStart(job)) as FunctionSnapshot).dump())]
    const paused = (await session.loadSnapshot(Uint8Array.from(job))) as FunctionSnapshot
    return ((await paused.resume({ returnValue: 40 })) as MontyComplete).output
  } finally {
    await session.close()
    await pool.close()
  }
}

/** The files of a folder of the repository whose names end so. */
export function readFiles(_: unknown, folder: string, ending: string): Promise<Record<string, string>> {
  const names = readdirSync(inRepository(folder)).filter((name) => name.endsWith(ending))
  const read = (name: string) => [name, readFileSync(inRepository(`${folder}/${name}`), 'base64')] as const
  return Promise.resolve(Object.fromEntries(names.map(read)))
}
