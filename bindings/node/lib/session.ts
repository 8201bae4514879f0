import './disposal.js'

import type { Boundary } from './boundary.js'
import { Feed, NoAutomaticAnswer } from './feed.js'
import { namesOf } from './host-functions.js'
import { checkFeedOptions, type CheckoutOptions, type FeedOptions, type SnapshotOptions } from './options.js'
import { Collector, type PrintCallback } from './output.js'
import {
  type Answerers,
  type Backend,
  CLOSED,
  type Core,
  type Errand,
  errorOf,
  type Order,
  resultOf,
} from './protocol.js'
import { Responder } from './responder.js'
import { MontyComplete, type Resumable, type Snapshot, snapshotOf, variablesOf } from './snapshots.js'
import { WorkspaceFiles } from './workspace.js'

/** A sandbox whose globals last from feed to feed. It holds a worker until it is closed, and takes one call at a time. */
export class MontySession implements AsyncDisposable {
  readonly #backend: Backend
  readonly #core: Core
  readonly #boundary: Boundary
  readonly #release: () => void
  readonly #hasModules: boolean
  #busy = false
  /** The feed that is running or paused. */
  #feed: Feed | undefined
  /** Stands for the one snapshot that may be resumed. */
  #pause: Resumable | undefined
  #closed: Promise<void> | undefined

  /** @internal */
  constructor(backend: Backend, core: Core, boundary: Boundary, release: () => void, options: CheckoutOptions) {
    this.#hasModules = options.externalModules !== undefined
    this.#backend = backend
    this.#core = core
    this.#boundary = boundary
    this.#release = release
  }

  /** The process that runs this session, or `null` if it has none. */
  get workerPid(): number | null {
    return this.#core.workerPid
  }

  /** The files under `/workspace`, in a session that has a workspace. */
  get files(): WorkspaceFiles {
    return new WorkspaceFiles(async (errand) => this.#boundary.unpack((await this.#errand(errand)) as Uint8Array))
  }

  /** Runs `code`, and gives the value of its last expression. */
  async feedRun(code: string, options: FeedOptions = {}): Promise<unknown> {
    const [order, mounts] = this.#firstOrder(code, options, false)
    this.#occupy()
    try {
      return await this.#begin(options).run(order, mounts, (value) => value)
    } finally {
      this.#busy = false
      this.#feed = undefined
    }
  }

  /** Runs `code` until it first needs the host. The options are those of `feedRun`, and last to the feed's end. */
  async feedStart(code: string, options: FeedOptions = {}): Promise<Snapshot> {
    const [order, mounts] = this.#firstOrder(code, options, true)
    this.#occupy()
    return this.#advance(this.#begin(options), order, mounts)
  }

  /** The whole session, idle or paused, as bytes that any pool can load. */
  dump(): Promise<Uint8Array> {
    return this.#errand(['dump']) as Promise<Uint8Array>
  }

  /** Makes this fresh session a copy of one that was dumped between feeds. */
  async loadSession(state: Uint8Array): Promise<void> {
    await this.#load(state, false)
  }

  /** Makes this fresh session a copy of one that was dumped at a pause, and gives that pause. */
  async loadSnapshot(state: Uint8Array, options: SnapshotOptions = {}): Promise<Snapshot> {
    checkFeedOptions(options, true)
    options.signal?.throwIfAborted()
    await this.#load(state, true, options)
    this.#occupy()
    return this.#advance(this.#begin(options), ['next'])
  }

  /** A short `repr` of each global, made without running sandbox code. */
  async variables(): Promise<Record<string, string>> {
    return variablesOf(await this.#errand(['variables']))
  }

  /** @internal A value that the session has sent as bytes. */
  unpack(packed: Uint8Array): unknown {
    return this.#boundary.unpack(packed)
  }

  /** Ends the feed with a `KeyboardInterrupt` that it cannot catch; a paused one, once it is resumed. Globals are kept. */
  interrupt(): void {
    this.#feed?.interrupt()
  }

  /** Ends any feed, and gives the worker back to the pool. */
  close(): Promise<void> {
    if (this.#busy) this.#feed?.end(errorOf(CLOSED))
    return (this.#closed ??= this.#core.close().then(this.#release))
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #occupy(): void {
    if (this.#closed) throw errorOf(CLOSED)
    if (this.#busy) throw new Error('the session is busy with another call')
    this.#busy = true
  }

  async #errand(errand: Errand, mounts?: unknown[]): Promise<unknown> {
    this.#occupy()
    try {
      return resultOf(await this.#core.send(errand, mounts))
    } finally {
      this.#busy = false
    }
  }

  async #load(state: Uint8Array, paused: boolean, options: SnapshotOptions = {}): Promise<void> {
    if (!(state instanceof Uint8Array)) throw new TypeError('state must be the bytes of a dump, as a Uint8Array')
    await this.#errand(['load', state, paused, this.#answerers(options)], this.#mounts(options))
  }

  #answerers({ os, imageCallback }: SnapshotOptions): Answerers {
    return [os !== undefined, this.#hasModules, imageCallback !== undefined]
  }

  #mounts({ mount }: SnapshotOptions): unknown[] | undefined {
    return mount === undefined ? undefined : this.#backend.mounts([mount].flat())
  }

  #firstOrder(code: string, options: FeedOptions, shown: boolean): [Order, unknown[] | undefined] {
    if (typeof code !== 'string') throw new TypeError(`code must be a string, not ${typeof code}`)
    checkFeedOptions(options, false)
    options.signal?.throwIfAborted()
    if (this.#pause && !this.#closed) throw new Error('the session has a feed that is paused: finish that one first')
    const inputs = this.#boundary.pack(options.inputs, 'inputs')
    const { cwd = null, skipTypeCheck = false, externalLookup } = options
    const hostNames = externalLookup ? namesOf(externalLookup) : []
    return [
      ['start', code, inputs, cwd, shown, skipTypeCheck, hostNames, this.#answerers(options)],
      this.#mounts(options),
    ]
  }

  #begin(options: SnapshotOptions): Feed {
    const { externalLookup = {}, os, printCallback = this.#backend.print, imageCallback, signal } = options
    const print: PrintCallback =
      printCallback instanceof Collector ? printCallback.write.bind(printCallback) : printCallback
    const responder = new Responder(this.#boundary, externalLookup, os, imageCallback)
    return (this.#feed = new Feed({ core: this.#core, boundary: this.#boundary, responder, print, signal }))
  }

  /** The session is already marked as busy. */
  async #advance(feed: Feed, order: Order, mounts?: unknown[]): Promise<Snapshot> {
    const earlier = this.#pause
    this.#pause = undefined
    try {
      return await feed.run<Snapshot>(
        order,
        mounts,
        (value) => new MontyComplete(value),
        (step) => {
          const pause = this.#resumable(feed)
          const snapshot = snapshotOf(pause, step)
          this.#pause = pause
          return snapshot
        },
      )
    } catch (error) {
      if (error instanceof NoAutomaticAnswer) this.#pause = earlier
      throw error
    } finally {
      this.#busy = false
      if (!this.#pause) this.#feed = undefined
    }
  }

  #resumable(feed: Feed): Resumable {
    const resumed = () => Promise.reject(new Error('the snapshot has already been resumed'))
    const pause: Resumable = {
      boundary: this.#boundary,
      responder: feed.responder,
      errand: (errand) => (this.#pause === pause ? this.#errand(errand) : resumed()),
      resume: async (order) => {
        if (this.#pause !== pause) return resumed()
        this.#occupy()
        return this.#advance(feed, order)
      },
    }
    return pause
  }
}
