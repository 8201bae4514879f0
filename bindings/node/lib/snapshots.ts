/** A feed that is paused, or has ended. */

import type { Boundary } from './boundary.js'
import { PythonError } from './errors.js'
import { idFromBytes, isFunctionId } from './ids.js'
import type { Answer, Call, Errand, Futures, Lookup, Order, Outcome, Paused } from './protocol.js'
import type { Responder } from './responder.js'

export type Snapshot = FunctionSnapshot | NameLookupSnapshot | FutureSnapshot | MontyComplete

/** How a call ends: with a value, with something thrown, or with an exception of a Python class. */
export type SettledResult = { returnValue: unknown } | { exception: unknown } | { excType: string; message?: string }

/** With `future`, the call gives an awaitable, which a `FutureSnapshot` settles later. */
export type ExternalResult = SettledResult | { future: true }

/** A span of source. `start` and `end` count UTF-8 bytes. */
export interface SourceRange {
  filename: string
  start: number
  end: number
}

export interface PendingCall {
  functionName: string
  args: unknown[]
  kwargs: Record<string, unknown>
}

/** @internal A session, for as long as it is at one pause. */
export interface Resumable {
  readonly boundary: Boundary
  readonly responder: Responder
  errand(errand: Errand): Promise<unknown>
  resume(order: Order): Promise<Snapshot>
}

/** The end of a feed. */
export class MontyComplete {
  readonly kind = 'complete'

  constructor(
    /** The value of the last expression. */
    readonly output: unknown,
  ) {}
}

function outcomeOf(result: SettledResult, boundary: Boundary): Outcome {
  const keys = Object.keys(Object(result) as object).filter((key) => key !== 'message')
  if (keys.length === 1) {
    if ('returnValue' in result) return boundary.returned(result.returnValue)
    if ('exception' in result) return boundary.raised(result.exception)
    if (typeof result.excType === 'string') return boundary.raised(new PythonError(result.excType, result.message))
  }
  throw new TypeError('a result must have one of the keys returnValue, exception and excType, or for a call, future')
}

export function variablesOf(pairs: unknown): Record<string, string> {
  return Object.fromEntries(pairs as [string, string][])
}

/** What every snapshot has. It can be dumped any number of times, and resumed once. */
export abstract class Pause {
  readonly scriptName: string
  /** The expression at which the code is paused. */
  readonly position: SourceRange
  readonly #session: Resumable

  /** @internal */
  constructor(session: Resumable, [, , scriptName, filename, start, end]: Paused) {
    this.scriptName = scriptName
    this.position = { filename, start, end }
    this.#session = session
  }

  /** @internal */
  protected get session(): Resumable {
    return this.#session
  }

  /** The paused session, as bytes for `loadSnapshot`. */
  dump(): Promise<Uint8Array> {
    return this.#session.errand(['dump']) as Promise<Uint8Array>
  }

  /** A short `repr` of each global and each local of the innermost frame, made without running sandbox code. */
  async variables(): Promise<Record<string, string>> {
    return variablesOf(await this.#session.errand(['variables']))
  }

  /** Answers as `feedRun` would, and runs to the next pause. */
  resumeAuto(): Promise<Snapshot> {
    return this.#session.resume(['resumeAuto'])
  }

  /** @internal */
  protected answer(answer: Answer): Promise<Snapshot> {
    return this.#session.resume(['resume', answer])
  }
}

/** Paused at a call of a host function, a method of a host object, or the operating system. */
export class FunctionSnapshot extends Pause {
  readonly kind = 'function'
  /** For a function of a host module, its whole dotted name. */
  readonly functionName: string
  readonly args: unknown[]
  readonly kwargs: Record<string, unknown>
  /** What settles this call later, if it is answered with a future. */
  readonly callId: number
  /** The host object, class or module whose member is called. */
  readonly objectId: string | null
  readonly isOsFunction: boolean
  /** The result is awaited at once, and no other task could run in the meantime. */
  readonly allowEagerAwait: boolean

  /** @internal */
  constructor(session: Resumable, pause: Paused, [tag, name, object, args, kwargs, callId, eagerAwait]: Call) {
    super(session, pause)
    this.objectId = object && !isFunctionId(idFromBytes(object)) ? idFromBytes(object) : null
    const module = this.objectId === null ? undefined : session.boundary.modules.nameOf(this.objectId)
    this.functionName = module === undefined ? name : `${module}.${name}`
    this.args = session.boundary.args(args)
    this.kwargs = session.boundary.kwargs(kwargs)
    this.callId = callId
    this.isOsFunction = tag === 'os'
    this.allowEagerAwait = eagerAwait
  }

  /** Gives the call a value, an exception or a future, and runs to the next pause. */
  async resume(result: ExternalResult): Promise<Snapshot> {
    const isFuture = Object.keys(Object(result) as object).join() === 'future'
    return this.answer(isFuture ? ['future'] : outcomeOf(result as SettledResult, this.session.boundary))
  }

  /** @internal As a future, which the feed waits for at its end if the program has not. */
  resumeStarted(): Promise<Snapshot> {
    return this.answer(['started'])
  }

  /** @internal The calls that were answered with a future, and are not settled. */
  async pendingCallIds(): Promise<number[]> {
    return ((await this.session.errand(['pendingCalls'])) as [number][]).map(([callId]) => callId)
  }

  /** Lets an OS call fail as it does with no mount and no handler. */
  async resumeNotHandled(): Promise<Snapshot> {
    if (!this.isOsFunction) throw new TypeError('resumeNotHandled() is only for OS calls')
    return this.answer(['notFound'])
  }
}

/** Paused at an undefined name, or at a lazy attribute of a host object. */
export class NameLookupSnapshot extends Pause {
  readonly kind = 'nameLookup'
  readonly variableName: string
  /** The host object or class whose attribute is read. */
  readonly objectId: string | null

  /** @internal */
  constructor(session: Resumable, pause: Paused, [, name, object]: Lookup) {
    super(session, pause)
    this.variableName = name
    this.objectId = object && idFromBytes(object)
  }

  /** Gives the name a value, or with no argument leaves it undefined, and runs to the next pause. */
  async resume(found?: { value: unknown }): Promise<Snapshot> {
    if (found === undefined) return this.answer(['notFound'])
    if (!Object.hasOwn(Object(found) as object, 'value')) throw new TypeError('resume() takes { value }, or nothing')
    return this.answer(this.session.boundary.returned(this.session.responder.named(this.variableName, found.value)))
  }
}

/** Paused because every task awaits a call that was answered with a future. */
export class FutureSnapshot extends Pause {
  readonly kind = 'future'
  readonly pendingCallIds: readonly number[]
  /** If the code has set a timeout: the seconds after which to resume, with no results if there are none. */
  readonly timeout: number | null

  /** @internal */
  constructor(session: Resumable, pause: Paused, [, pending, timeout]: Futures) {
    super(session, pause)
    this.pendingCallIds = pending
    this.timeout = timeout
  }

  /** Each pending call by its id, so that a new host can make it again. */
  async pendingCalls(): Promise<Map<number, PendingCall>> {
    const { boundary } = this.session
    const calls = (await this.session.errand(['pendingCalls'])) as [number, string, Uint8Array, Uint8Array][]
    return new Map(
      calls.map(([id, functionName, args, kwargs]) => {
        return [id, { functionName, args: boundary.args(args), kwargs: boundary.kwargs(kwargs) }]
      }),
    )
  }

  /** Settles any of the pending calls, by their ids, and runs to the next pause. */
  async resume(results: Readonly<Record<number, SettledResult>> | Map<number, SettledResult>): Promise<Snapshot> {
    const entries = results instanceof Map ? [...results] : Object.entries(results)
    const ids = entries.map(([id]) => Number(id))
    const pending = new Set(this.pendingCallIds)
    for (const id of ids) if (!pending.has(id)) throw new RangeError(`call ${id} is not pending`)
    return this.answer(['settled', ids, entries.map(([, result]) => outcomeOf(result, this.session.boundary))])
  }
}

/** @internal */
export function snapshotOf(session: Resumable, pause: Paused): Snapshot {
  const request = pause[1]
  if (request[0] === 'lookup') return new NameLookupSnapshot(session, pause, request)
  if (request[0] === 'futures') return new FutureSnapshot(session, pause, request)
  return new FunctionSnapshot(session, pause, request)
}
