import { checkPoolOptions, type PoolOptions } from '../options.js'
import { Pool } from '../pool.js'
import { BaseSandbox } from '../sandbox/sandbox.js'
import { startWebWorkers } from './backend.js'

export * from '../api.js'

/** A pool of Web Workers, each with the interpreter in WebAssembly. */
export class Monty extends Pool {
  static async create(options: PoolOptions = {}): Promise<Monty> {
    const settings = checkPoolOptions(
      options,
      (globalThis.navigator as Navigator | undefined)?.hardwareConcurrency ?? 1,
    )
    return new Monty(await startWebWorkers(settings), settings)
  }
}

/** One conversation with a model: a Python session with tools and a private workspace. */
export class Sandbox extends BaseSandbox {
  /** @internal */
  protected static override createPool = () => Monty.create()
}
