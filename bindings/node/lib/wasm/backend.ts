import { MontyConfigurationError, messageOf } from '../errors.js'
import type { PoolSettings } from '../options.js'
import { type Backend, CLOSED, resultOf, type Step } from '../protocol.js'
import { after } from '../timers.js'
import { newAgent } from './agents.js'
import { type Lender, ThreadCore } from './core.js'
import { Thread } from './thread.js'

/** A worker that has grown past this is replaced, since that is the only way to give its memory back. */
const MAX_IDLE_MEMORY = 96 << 20

const modules = new Map<string, Promise<WebAssembly.Module>>()

async function compile(url: string): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(url)
    if (!response.ok) throw new Error(`the status is ${response.status}`)
    // Compiling during the download needs this type, which not every server gives.
    if (response.headers.get('content-type') === 'application/wasm') return await WebAssembly.compileStreaming(response)
    return await WebAssembly.compile(await response.arrayBuffer())
  } catch (cause) {
    modules.delete(url)
    throw new MontyConfigurationError(`cannot load ${url}: ${messageOf(cause)}`, { cause })
  }
}

function refuse(what: string): never {
  throw new MontyConfigurationError(`the WebAssembly build ${what}`)
}

export async function startWebWorkers(settings: PoolSettings): Promise<Backend> {
  if (typeof Worker === 'undefined') refuse("needs Web Workers: in Node, import 'montane'")
  if (settings.binaryPath !== undefined) refuse('starts no processes: binaryPath needs Node')
  if (settings.executionClock === 'cpu') refuse("has no 'cpu' executionClock")
  if (settings.preload?.length) refuse('preloads nothing: preload needs Node')
  if (settings.packages?.includes('standard')) refuse('needs the URL of standard.bundle, in place of the word')
  const packages = (settings.packages ?? []).map((url) => new URL(url, location.href).href)
  // Only packages can use the native cores of the data libraries, which double the download.
  const usual =
    packages.length > 0 ? new URL('./montane-data.wasm', import.meta.url) : new URL('./montane.wasm', import.meta.url)
  const url = String(settings.wasmUrl ?? usual)
  if (!modules.has(url)) modules.set(url, compile(url))
  const module = await modules.get(url)!

  const { maxCheckoutsPerWorker = 1000 } = settings
  let idle: Thread[] | undefined = Array.from({ length: settings.minProcesses }, () => new Thread(module))
  /** What cancels the retirement of each idle worker. */
  const reprieves = new WeakMap<Thread, () => void>()
  const retire = (thread: Thread) => {
    if (!idle || idle.length <= settings.minProcesses) return
    idle = idle.filter((other) => other !== thread)
    thread.end(CLOSED)
  }
  const lender: Lender = {
    settings: { ...settings, packages },
    take() {
      const thread = idle?.pop() ?? new Thread(module)
      reprieves.get(thread)?.()
      return thread
    },
    giveBack(thread) {
      const isWorn = ++thread.checkouts >= (maxCheckoutsPerWorker ?? Infinity) || thread.memory > MAX_IDLE_MEMORY
      if (!idle || isWorn) return thread.end(CLOSED)
      idle.push(thread)
      reprieves.set(
        thread,
        after(settings.idleTimeout ?? Infinity, () => retire(thread)),
      )
    },
  }
  const close = () => {
    for (const thread of idle ?? []) thread.end(CLOSED)
    idle = undefined
    return Promise.resolve()
  }
  try {
    await Promise.all(idle.map(warmUp))
  } catch (error) {
    await close()
    throw error
  }
  return {
    session: () => new ThreadCore(lender),
    agent: () => newAgent(module),
    mounts: (given) => (given.length > 0 ? refuse('has no mounts: serve files with the os callback') : []),
    print: (stream, text) => console[stream === 'stdout' ? 'log' : 'error']('%s', text.replace(/\n$/, '')),
    close,
  }
}

/** Waits until the worker has loaded, so that a pool that cannot work fails when it is made. */
async function warmUp(thread: Thread): Promise<void> {
  thread.send(['open', {}])
  resultOf((await thread.receive()) as Step)
}
