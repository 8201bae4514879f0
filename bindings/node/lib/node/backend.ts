import { setImmediate } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'

import { MontyConfigurationError } from '../errors.js'
import type { PoolSettings } from '../options.js'
import { lendMessage, packMessage } from '../packed/pack.js'
import { unpack } from '../packed/unpack.js'
import { type Backend, CLOSED, type Core, type Order, resultOf, type Step } from '../protocol.js'
import { addon, type NativeSession } from './addon.js'
import { nativeMount } from './mount.js'

/** Steps that are all ready at once still let the event loop turn this often. */
const STEPS_BETWEEN_TURNS = 64

let readySteps = 0

const toStep = (bytes: Uint8Array) => unpack(bytes) as Step

class ProcessCore implements Core {
  #closed = false

  constructor(private readonly native: NativeSession) {}

  get workerPid(): number | null {
    return this.native.workerPid
  }

  send(order: Order, mounts?: unknown[]): Step | Promise<Step> {
    if (this.#closed) return CLOSED
    const step = lendMessage(order, (buffer, size) => {
      const sent = this.native.send(buffer, size, mounts)
      if (typeof sent === 'number') return unpack(buffer, undefined, sent) as Step
      return sent instanceof Promise ? sent.then(toStep) : toStep(sent)
    })
    if (step instanceof Promise) return step
    return ++readySteps % STEPS_BETWEEN_TURNS === 0 ? setImmediate(step) : step
  }

  interrupt(abandon: boolean): void {
    this.native.interrupt(abandon)
  }

  close(): Promise<unknown> {
    this.#closed = true
    return this.native.close()
  }
}

export async function startProcesses(settings: PoolSettings): Promise<Backend> {
  if (settings.wasmUrl !== undefined) throw new MontyConfigurationError('wasmUrl is for the WebAssembly build')
  const { Agent, Pool, Session, binaryPath } = addon()
  const pool = new Pool()
  const packages = settings.packages?.map((it) => (String(it).startsWith('file:') ? fileURLToPath(it) : it))
  const options = packMessage({ ...settings, ...(packages && { packages }) })
  resultOf(toStep(await pool.start(settings.binaryPath ?? binaryPath, options)))
  return {
    session: () => new ProcessCore(new Session(pool)),
    agent: () => new Agent(),
    mounts: (given) => given.map(nativeMount),
    print: (stream, text) => process[stream].write(text) || drained(process[stream]),
    packageNames: () => pool.packageNames(),
    close: () => pool.close(),
  }
}

/** Holds the feed back while a pipe is full, since Node would buffer without end. */
function drained(stream: NodeJS.WriteStream): Promise<void> {
  return new Promise((resolve, reject) => stream.write('', (error) => (error ? reject(error) : resolve())))
}
