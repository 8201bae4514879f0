import './disposal.js'

import { Boundary } from './boundary.js'
import { Capacity, closed } from './capacity.js'
import { Modules } from './modules.js'
import { checkCheckoutOptions, type CheckoutOptions, type PoolSettings } from './options.js'
import { type AgentCore, type Backend, resultOf } from './protocol.js'
import { MontySession } from './session.js'

/** Workers, each lent to one session at a time. */
export abstract class Pool implements AsyncDisposable {
  /** @internal */
  readonly dumpKey: () => Uint8Array | undefined
  readonly #backend: Backend
  readonly #capacity: Capacity
  readonly #sessions = new Set<MontySession>()
  #closed: Promise<unknown> | undefined

  /** @internal */
  protected constructor(backend: Backend, settings: PoolSettings) {
    this.#backend = backend
    this.dumpKey = () => settings.dumpKey
    this.#capacity = new Capacity(settings.maxProcesses, settings.checkoutTimeout ?? Infinity)
  }

  /** @internal */
  packageNames(): string[] {
    return this.#backend.packageNames?.() ?? []
  }

  /** A new session, once a worker is free. */
  async checkout(options: CheckoutOptions = {}): Promise<MontySession> {
    const flat = checkCheckoutOptions(options)
    await this.#capacity.acquire(options.signal)
    const core = this.#backend.session()
    const boundary = new Boundary(
      new Modules(options.externalModules ?? {}),
      options.dictsAsMaps ?? false,
      options.limits?.maxMemory,
    )
    const release = () => {
      this.#sessions.delete(session)
      this.#capacity.release()
    }
    const session = new MontySession(this.#backend, core, boundary, release, options)
    this.#sessions.add(session)
    try {
      resultOf(await core.send(['open', flat]))
      options.signal?.throwIfAborted()
      if (this.#closed) throw closed()
      return session
    } catch (error) {
      await session.close()
      throw error
    }
  }

  /** @internal */
  agent(): AgentCore | Promise<AgentCore> {
    return this.#backend.agent()
  }

  /** The modules that sandbox code can import, sorted. It takes a worker for a moment. */
  async stdlibModules(): Promise<string[]> {
    const session = await this.checkout()
    const code = "import sys\nsorted(name for name in sys.stdlib_module_names if name[0] != '_')"
    return (await session.feedRun(code).finally(() => session.close())) as string[]
  }

  /** Closes every session and ends every worker. Feeds that are running and waits for a worker reject. */
  async close(): Promise<void> {
    this.#capacity.close()
    await (this.#closed ??= Promise.all([
      ...[...this.#sessions].map((session) => session.close()),
      this.#backend.close(),
    ]))
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }
}
