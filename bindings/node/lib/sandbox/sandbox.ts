import '../disposal.js'

import { checked, type Checks, countFrom, must } from '../checks.js'
import { MontyConversionError, MontyRaisedError, MontyTypingError } from '../errors.js'
import { entriesOf, FunctionReference, type Named } from '../host-functions.js'
import { checkCheckoutOptions, type Mount, type Optional, type OsPolicy, type ResourceLimits } from '../options.js'
import { isPlainObject } from '../packed/pack.js'
import { unpack } from '../packed/unpack.js'
import { Pool } from '../pool.js'
import type { MontySession } from '../session.js'
import type { Snapshot } from '../snapshots.js'
import type { Workspace, WorkspaceFiles } from '../workspace.js'
import { Agent, type Setup } from './agent.js'
import { type Approval, type Decision, type Outcome, outcomeOf } from './outcome.js'
import { type Conversation, Run } from './run.js'
import type { Tools } from './tool.js'
import { type Arguments, Toolset } from './toolset.js'

/** What is given again when a sandbox is loaded. */
export type SandboxLoadOptions = Optional<{
  tools: Tools
  /** An open pool to take a worker from; by default one that the process or the page shares. */
  pool: Pool
  /** In Node: folders of the host. What is written to an overlay lasts as long as the sandbox. */
  mount: Mount | readonly Mount[]
  /** What each run may use. */
  limits: ResourceLimits
  /** The clock, zone, sleep and randomness that programs see. */
  osPolicy: OsPolicy
  /** In Node: checks each program against the tools before any of it runs. */
  typeCheck: boolean
  /** The most characters of an outcome's text; by default 20,000. */
  maxText: number
}>

export type SandboxOptions = SandboxLoadOptions & Pick<Workspace, 'files' | 'environ'>

export type ResumeOptions = Optional<{
  /** Ends the run, which then rejects with the signal's reason. The sandbox lives on. */
  signal: AbortSignal
}>

export type RunOptions = ResumeOptions &
  Optional<{
    /** Copied in as globals first. */
    inputs: Named
  }>

/** The session checks these. */
const passedOn = (_: string, value: unknown) => value

const LOAD: Checks<SandboxLoadOptions> = {
  tools: must('an object or an array of tools', (tools) => isPlainObject(tools) || Array.isArray(tools)),
  pool: must('a Monty', (pool) => pool instanceof Pool),
  mount: passedOn,
  limits: passedOn,
  osPolicy: passedOn,
  typeCheck: passedOn,
  maxText: countFrom(100),
}
const CREATE: Checks<SandboxOptions> = { ...LOAD, files: passedOn, environ: passedOn }
const RESUME: Checks<ResumeOptions> = { signal: must('an AbortSignal', (signal) => signal instanceof AbortSignal) }
const RUN: Checks<RunOptions> = { ...RESUME, inputs: passedOn }

function checkedDecisions(decisions: Named<Decision>): Map<string, Decision> {
  const isNamed = isPlainObject(decisions) || decisions instanceof Map
  const entries = isNamed ? entriesOf<Decision>(decisions) : undefined
  if (entries?.every(([id, it]) => typeof id === 'string' && ['boolean', 'string'].includes(typeof it)))
    return new Map(entries)
  throw new TypeError('decisions must map the ids of approvals to true, false or the reason for a refusal')
}

type Fault = MontyRaisedError | MontyTypingError | MontyConversionError

function isFault(error: unknown): error is Fault {
  return [MontyRaisedError, MontyTypingError, MontyConversionError].some((type) => error instanceof type)
}

/** @internal What a sandbox is made of. */
export interface Parts extends Conversation {
  readonly pool: Pool
  readonly session: MontySession
  readonly setup: Setup
  readonly options: SandboxOptions
}

const sharedPools = new Map<unknown, Promise<Pool>>()

function sharedPool(create: () => Promise<Pool>): Promise<Pool> {
  const pool = sharedPools.get(create) ?? create()
  if (!sharedPools.has(create)) pool.catch(() => sharedPools.delete(create))
  sharedPools.set(create, pool)
  return pool
}

async function assemble(options: SandboxOptions, createPool: () => Promise<Pool>): Promise<Parts> {
  const { limits, osPolicy, typeCheck, files, environ, maxText } = options
  const tools = new Toolset(options.tools ?? [])
  const pool = options.pool ?? (await sharedPool(createPool))
  const agent = new Agent(await pool.agent())
  try {
    const flat = { ...checkCheckoutOptions({ limits }), dumpKey: pool.dumpKey(), maxText }
    const setup = unpack(agent.ask('open', tools.description, flat)) as Setup
    const checking = typeCheck ? ({ typeCheckStubs: setup[3], typeCheckFormat: 'concise' } as const) : {}
    const workspace = { files, environ, keepOverlays: true }
    const session = await pool.checkout({ limits, osPolicy, typeCheck, ...checking, workspace })
    return { pool, agent, tools, session, setup, options, callName: setup[1], held: new Map<number, Arguments>() }
  } catch (error) {
    agent.close()
    throw error
  }
}

/** One conversation with a model: a Python session with tools and a private workspace. It holds a worker until closed. */
export class BaseSandbox implements AsyncDisposable {
  readonly #parts: Parts
  /** The pause of the feed that waits for approval. */
  #step: Snapshot | undefined
  /** Ends the run that is under way. */
  #stop: AbortController | undefined
  #isClosed = false

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** @internal Each build has a pool of its own kind. */
  protected static createPool: () => Promise<Pool>

  /** Checks the tools and the options, and takes a worker. */
  static async create(options: SandboxOptions = {}): Promise<BaseSandbox> {
    checked('options', options, CREATE)
    return new this(await assemble({ ...options }, this.createPool))
  }

  /**
   * A sandbox that goes on from a `dump`, with the files and the environment that it had. It rejects with a `RangeError`
   * if the dump is damaged, or the tools no longer fit a call that waits.
   */
  static async load(saved: Uint8Array, options: SandboxLoadOptions = {}): Promise<BaseSandbox> {
    checked('options', options, LOAD)
    return new this(await assemble({ ...options }, this.createPool)).#restore(saved)
  }

  async #restore(saved: Uint8Array): Promise<this> {
    const { agent, tools, held, session, options } = this.#parts
    try {
      if (!(saved instanceof Uint8Array)) throw new TypeError('saved must be the bytes of a dump, as a Uint8Array')
      const dump = agent.ask('load', saved)
      for (const call of agent.ask('waiting')) held.set(call[1], await tools.revalidate(call))
      if (held.size === 0) await session.loadSession(dump)
      else this.#step = await session.loadSnapshot(dump, { mount: options.mount, ...this.#output })
      return this
    } catch (error) {
      await this.close()
      throw error
    }
  }

  /** The files of the workspace, by relative path. */
  get files(): WorkspaceFiles {
    return this.#parts.session.files
  }

  /** The calls that wait, oldest first. */
  get approvals(): Approval[] {
    const { agent, held } = this.#parts
    return agent
      .ask('waiting')
      .map(([id, callId, tool]) => ({ id, tool, arguments: structuredClone(held.get(callId)!) }))
  }

  /** For the model's prompt: how to use the sandbox, and its tools, files and limits. The same ones give the same text. */
  async instructions(): Promise<string> {
    const { agent, options, pool } = this.#parts
    const files = [...(await this.files.list()).keys()]
    const mounts = [options.mount ?? []].flat()
    const shown = (mount: Mount): [string, boolean] => [mount.virtualPath, Reflect.get(mount, 'mode') !== 'read-only']
    return agent.ask('instructions', files, mounts.map(shown), pool.packageNames())
  }

  /** Runs a program. A fault of its own is an outcome, and so is passing a limit. */
  async run(code: string, options: RunOptions = {}): Promise<Outcome> {
    checked('options', options, RUN)
    this.#requireIdle(options.signal)
    if (this.#step)
      throw new Error('calls are waiting for approval: give `resume` a decision on each of `approvals` first')
    const { session, setup, options: given } = this.#parts
    // The checker takes these names as defined, though their classes are made on first use.
    const externalLookup = given.typeCheck ? new Map(setup[4].map((name) => [name, null])) : undefined
    const feed = { inputs: options.inputs, externalLookup, mount: given.mount, ...this.#output }
    return this.#conclude(options.signal, async (run, signal) => {
      await this.#install()
      signal.throwIfAborted()
      await run.advance(session.feedStart(code, feed))
    })
  }

  /** Goes on from the calls that wait. Those without a decision go on waiting. With an unknown id, nothing runs. */
  async resume(decisions: Named<Decision>, options: ResumeOptions = {}): Promise<Outcome> {
    checked('options', options, RESUME)
    this.#requireIdle(options.signal)
    const given = checkedDecisions(decisions)
    const [decided, step] = [this.#parts.agent.ask('decide', [...given.keys()]), this.#step]
    if (!step) throw new Error('no call is waiting for approval')
    return this.#conclude(options.signal, (run) => run.decide(step, decided, given))
  }

  /** The whole conversation, with its files and the calls that wait, as bytes for `Sandbox.load`. */
  async dump(): Promise<Uint8Array> {
    this.#requireIdle()
    const { agent, session } = this.#parts
    // A decision that came meanwhile would be in the ledger and not in the session.
    this.#stop = new AbortController()
    try {
      return agent.ask('save', await session.dump())
    } finally {
      this.#stop = undefined
    }
  }

  /** Ends any run, and gives the worker back to the pool. */
  async close(): Promise<void> {
    this.#isClosed = true
    this.#stop?.abort(new Error('the sandbox is closed'))
    this.#parts.agent.close()
    await this.#parts.session.close()
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  readonly #images: Uint8Array[] = []
  readonly #output = {
    printCallback: (_stream: string, text: string): void => this.#parts.agent.ask('print', text),
    imageCallback: (data: Uint8Array) => this.#images.push(data),
  }

  #requireIdle(signal?: AbortSignal): void {
    if (this.#isClosed) throw new Error('the sandbox is closed')
    if (this.#stop) throw new Error('the sandbox is busy with another call')
    signal?.throwIfAborted()
  }

  async #install(): Promise<void> {
    const { agent, session, setup } = this.#parts
    if (agent.ask('hasInstalled')) return
    const [code, call, definitions] = setup
    // As the session's first feed has no mount, the working directory is the workspace.
    const inputs = { __tools__: definitions, [call]: new FunctionReference(call) }
    await session.feedRun(code, { inputs, skipTypeCheck: true })
    agent.ask('setInstalled')
  }

  async #conclude(
    signal: AbortSignal | undefined,
    begin: (run: Run, signal: AbortSignal) => Promise<void>,
  ): Promise<Outcome> {
    const stop = (this.#stop = new AbortController())
    const abort = () => {
      stop.abort(signal?.reason)
      this.#parts.session.interrupt()
    }
    signal?.addEventListener('abort', abort)
    const run = new Run(this.#parts, stop.signal)
    try {
      const fault = await begin(run, stop.signal).catch((error: unknown) => {
        stop.signal.throwIfAborted()
        if (!isFault(error)) throw error
        return error
      })
      if (fault) await this.#interrupt(run.step)
      await run.finishCalls()
      return await this.#outcome(run, fault ?? undefined)
    } catch (error) {
      stop.abort(error)
      if (!this.#isClosed) await this.#abandon(run.step)
      throw error
    } finally {
      signal?.removeEventListener('abort', abort)
      this.#stop = undefined
    }
  }

  /** Ends the feed, if it is paused at `step`. */
  async #interrupt(step: Snapshot | undefined): Promise<void> {
    if (!step || step.kind === 'complete') return
    this.#parts.session.interrupt()
    await step.resumeAuto().catch(() => {})
  }

  async #abandon(step: Snapshot | undefined): Promise<void> {
    this.#endFeed()
    await this.#interrupt(step)
    this.#parts.agent.ask('finish', '')
    this.#images.length = 0
  }

  #endFeed(): void {
    this.#step = undefined
    this.#parts.agent.ask('endFeed')
    this.#parts.held.clear()
  }

  async #outcome({ step, calls }: Run, error: Fault | undefined): Promise<Outcome> {
    const { agent, session } = this.#parts
    const result = step?.kind === 'complete' ? step.output : undefined
    // A program can forge its result, so this checks the shape.
    const [shown = '', packed] =
      Array.isArray(result) && typeof result[0] === 'string' ? (result as [string, unknown]) : []
    const ok = step?.kind === 'complete'
    if (ok || error) this.#endFeed()
    else this.#step = step
    const traceback = error instanceof MontyConversionError ? error.message : error?.display()
    const text = agent.ask('finish', traceback ?? (ok ? shown : null))
    const files = await session.files.takeChanged()
    const images = this.#images.splice(0)
    return outcomeOf({ ok, text, error, files, images, approvals: this.approvals, calls }, () => {
      if (typeof packed === 'string')
        throw new MontyConversionError(`cannot take the value from the sandbox: ${packed}`)
      return packed instanceof Uint8Array ? session.unpack(packed) : null
    })
  }
}
