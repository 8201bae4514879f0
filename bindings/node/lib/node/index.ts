import { availableParallelism } from 'node:os'

import { checkPoolOptions, type PoolOptions } from '../options.js'
import { Pool } from '../pool.js'
import { BaseSandbox } from '../sandbox/sandbox.js'
import { startProcesses } from './backend.js'

export * from '../api.js'
export { MountDir, type MountMode, type MountOptions } from './mount.js'

/** A pool of worker processes. */
export class Monty extends Pool {
  static async create(options: PoolOptions = {}): Promise<Monty> {
    const settings = checkPoolOptions(options, availableParallelism())
    return new Monty(await startProcesses(settings), settings)
  }
}

/** One conversation with a model: a Python session with tools and a private workspace. */
export class Sandbox extends BaseSandbox {
  /** @internal */
  protected static override createPool = () => Monty.create()
}
