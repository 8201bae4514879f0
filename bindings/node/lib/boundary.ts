import { asPythonError } from './errors.js'
import { isFunction } from './host-functions.js'
import { BareClass, FunctionValue, HostObject } from './host-objects.js'
import { idFromBytes, isFunctionId } from './ids.js'
import type { Modules } from './modules.js'
import type { Kind, PackedRecord } from './packed/format.js'
import { pack } from './packed/pack.js'
import { type Restorer, unpack } from './packed/unpack.js'
import { errorOf, type Outcome, type Raise, type Step } from './protocol.js'
import { asObject, classNamesOf, exportRecord, restoreRecord } from './records.js'

const REMEMBERED_ERRORS = 256

/** Which field has the id of what may have been granted. */
const OWNER_FIELD: Partial<Record<Kind, number>> = { HostInstance: 0, HostClass: 0, HostModule: 0, HostFunction: 1 }

/** One session's side of the boundary: the host objects and the errors that it has been shown. */
export class Boundary implements Restorer {
  readonly #granted = new Map<string, HostObject>()
  readonly #thrown = new Map<unknown, unknown>()
  /** It starts at the time, so that the ids in a loaded dump match none of this session's. */
  #lastErrorId = Date.now() * 1000

  constructor(
    readonly modules: Modules,
    readonly dictsAsMaps: boolean,
    readonly maxMemory: number | null | undefined,
  ) {}

  readonly #export = (value: object): PackedRecord => {
    if (isFunction(value)) return this.#export(new FunctionValue(value))
    if (!(value instanceof HostObject)) return exportRecord(value)
    if (!(value instanceof BareClass && this.#granted.has(value.id))) this.#granted.set(value.id, value)
    return value.record()
  }

  restore(kind: Kind, fields: unknown[]): unknown {
    const id = fields[OWNER_FIELD[kind] ?? -1]
    const granted = id instanceof Uint8Array ? this.#granted.get(idFromBytes(id)) : undefined
    const isMeant = granted && (kind !== 'HostFunction' || granted instanceof FunctionValue)
    return isMeant ? granted.original() : restoreRecord(kind, fields)
  }

  pack(value: unknown, root: string): Uint8Array {
    return pack(value, root, this.#export)
  }

  unpack(bytes: Uint8Array): unknown {
    return unpack(bytes, this)
  }

  args(bytes: Uint8Array): unknown[] {
    return (this.unpack(bytes) as unknown[] | null) ?? []
  }

  kwargs(bytes: Uint8Array): Record<string, unknown> {
    return asObject(this.unpack(bytes) ?? {})
  }

  /** An object that was granted. A session that was loaded may find it again among its modules, or in `candidate`. */
  find(idBytes: Uint8Array, candidate: () => unknown): HostObject | undefined {
    const id = idFromBytes(idBytes)
    const granted = this.#granted.get(id)
    if (granted) return granted
    const given = isFunctionId(id) ? candidate() : undefined
    const found = isFunction(given) ? new FunctionValue(given) : this.modules.member(id)?.[1]
    if (found?.id !== id) return undefined
    this.#granted.set(id, found)
    return found
  }

  /** Throws if the value cannot cross. */
  returned(value: unknown): Outcome {
    return ['return', this.pack(value, 'the value')]
  }

  /** Takes apart what host code threw, and remembers it in case it comes back. */
  raised(thrown: unknown): Raise {
    this.#thrown.set(++this.#lastErrorId, thrown)
    this.#thrown.delete(this.#lastErrorId - REMEMBERED_ERRORS)
    const error = asPythonError(thrown)
    return ['raise', ...classNamesOf(error), error.message, this.#lastErrorId]
  }

  /** The error for a feed that has failed. If the host's own error came back uncaught, that is its cause. */
  failure(step: Step): Error {
    const hostId = step[0] === 'raised' ? step[6] : null
    const error = errorOf(step, this.#thrown.has(hostId) ? { cause: this.#thrown.get(hostId) } : {})
    this.#thrown.clear()
    return error
  }
}
