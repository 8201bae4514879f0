/** Bytes to JavaScript values. */

import { MontyConversionError, messageOf } from '../errors.js'
import { ELLIPSIS, MontyComplex } from '../values.js'
import { Allowance } from './allowance.js'
import { FIELD_COUNTS, type Kind, KINDS, MAX_DEPTH, NO_BYTES, Tag } from './format.js'
import { Reader } from './reader.js'

export interface Restorer {
  /** Every dict becomes a `Map`, and not only one that a plain object cannot hold. */
  readonly dictsAsMaps: boolean
  /** The session's limit, where `undefined` is the default. */
  readonly maxMemory: number | null | undefined
  restore(kind: Kind, fields: unknown[]): unknown
}

const NO_SLOT = -1

/** About the bytes of an object, and of an item that is a number or a short string. */
const OBJECT_BYTES = 64
const ITEM_BYTES = 24

/** Keys go into a table this many at a time, between two readings of the clock. */
const BATCH = 256

/** A table this small is filled quickly, unless its keys are long. */
const UNTIMED = 16

/** One comparison of strings or ints of this many bytes is worth timing. */
const LONG = 4096

/** About the bytes that copying a field of a record takes. */
function sizeOf(field: unknown): number {
  if (typeof field === 'string' || field instanceof Uint8Array) return field.length
  return Array.isArray(field) ? 8 * field.length : field instanceof Map ? 32 * field.size : 0
}

/** Decodes the first `size` bytes, where none at all stand for `None`. */
export function unpack(bytes: Uint8Array, restorer?: Restorer, size = bytes.length): unknown {
  try {
    return size === 0 ? null : new Unpacker(bytes, size, restorer).root()
  } catch (cause) {
    throw new MontyConversionError(`cannot take a value from the sandbox: ${messageOf(cause)}`, { cause })
  }
}

function define(object: object, key: string, value: unknown): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true })
}

class Unpacker extends Reader {
  /** A list or a dict fills its slot before its items are read. Other values cannot close a cycle, and leave `...`. */
  readonly #slots: unknown[] = []
  #depth = 0
  /** Items that lists have announced. It bounds what a small message can make this allocate. */
  #announced = 0
  /** Where the dicts start that have turned out to need a `Map`. */
  #maps: Set<number> | undefined
  readonly #allowance: Allowance
  /** A string or an int has been read that is long enough to be slow as a key. */
  #hasLong = false

  constructor(
    bytes: Uint8Array,
    size: number,
    private readonly restorer: Restorer | undefined,
  ) {
    super(bytes, size)
    this.#allowance = new Allowance(size, restorer?.maxMemory)
  }

  root(): unknown {
    const value = this.#value(NO_SLOT)
    if (this.at !== this.end) throw new RangeError('bytes follow the value')
    return value
  }

  #value(slot: number): unknown {
    const tag: Tag = this.byte()
    switch (tag) {
      case Tag.None:
        return null
      case Tag.False:
        return false
      case Tag.True:
        return true
      case Tag.Ellipsis:
        return ELLIPSIS
      case Tag.Int:
        return this.int()
      case Tag.BigInt:
        return this.#sized(this.at, this.bigInt())
      case Tag.Float:
        return this.double()
      case Tag.Complex:
        return new MontyComplex(this.double(), this.double())
      case Tag.Str:
        return this.#sized(this.at, this.text())
      case Tag.Bytes:
      case Tag.ByteArray:
        // Most steps hold a `None`, and no user sees their arrays.
        this.#allowance.allocate(3 * OBJECT_BYTES)
        if (this.restorer || this.peek() !== 0) return this.bytes()
        this.at++
        return NO_BYTES
      case Tag.List:
      case Tag.Tuple:
        return this.#items(this.length(), slot)
      case Tag.Set:
      case Tag.FrozenSet:
        return this.#set(this.#items(this.length(), NO_SLOT))
      case Tag.Dict:
        return this.#dict(slot)
      case Tag.Record:
        return this.#record()
      case Tag.Define:
        if (slot !== NO_SLOT) break
        slot = this.#slots.push(ELLIPSIS) - 1
        return (this.#slots[slot] = this.#value(slot))
      case Tag.Ref:
        slot = this.number()
        if (slot < this.#slots.length) return this.#slots[slot]
    }
    throw new RangeError('the value is malformed')
  }

  /** Accounts for a scalar that was read from `start`. */
  #sized<T>(start: number, value: T): T {
    if (this.at - start > LONG) this.#hasLong = true
    this.#allowance.allocate(this.at - start)
    return value
  }

  /** Calls `insert` with each index below `count`, within the allowance. */
  #fill(count: number, insert: (index: number) => unknown): void {
    this.#allowance.allocate(2 * (OBJECT_BYTES + count * ITEM_BYTES))
    const batch = this.#hasLong ? UNTIMED : BATCH
    for (let index = 0; index < count;) {
      const end = Math.min(index + batch, count)
      const insertBatch = () => {
        while (index < end) insert(index++)
      }
      if (count > UNTIMED || this.#hasLong) this.#allowance.time(end - index, insertBatch)
      else insertBatch()
    }
  }

  #set(items: unknown[]): Set<unknown> {
    const set = new Set()
    this.#fill(items.length, (index) => set.add(items[index]))
    return set
  }

  #enter<T>(container: T, slot: number): T {
    if (++this.#depth > MAX_DEPTH) throw new RangeError(`the value is nested more than ${MAX_DEPTH} levels deep`)
    if (slot !== NO_SLOT) this.#slots[slot] = container
    return container
  }

  #items(length: number, slot: number): unknown[] {
    if ((this.#announced += length) > this.end) throw new RangeError('the value is cut short')
    this.#allowance.allocate(OBJECT_BYTES + length * ITEM_BYTES)
    const items = this.#enter(new Array<unknown>(length), slot)
    for (let index = 0; index < length; index++) items[index] = this.#value(NO_SLOT)
    this.#depth--
    return items
  }

  #dict(slot: number): object {
    const start = this.at
    if (!this.restorer?.dictsAsMaps && !this.#maps?.has(start)) {
      const slots = this.#slots.length
      const announced = this.#announced
      const object = this.#object(slot)
      if (object) return object
      // It is read again, so that a cycle leads to the map too. Dicts around it that do the same go straight to that.
      ;(this.#maps ??= new Set()).add(start)
      this.#allowance.spend(this.at - start, 'it nests many dicts that have both str and other keys; use dictsAsMaps')
      this.at = start
      this.#slots.length = slots
      this.#announced = announced
    }
    const map = new Map<unknown, unknown>()
    if (slot !== NO_SLOT) this.#slots[slot] = map
    const items = this.#items(2 * this.length(), NO_SLOT)
    this.#fill(items.length / 2, (index) => map.set(items[2 * index], items[2 * index + 1]))
    return map
  }

  /** `undefined` if a plain object cannot hold the dict. */
  #object(slot: number): object | undefined {
    const object = this.#enter<Record<string, unknown>>({}, slot)
    let left = this.length()
    let hasIndex = false
    this.#allowance.allocate(OBJECT_BYTES + left * ITEM_BYTES)
    for (; left > 0; left--) {
      const key = this.#value(NO_SLOT)
      if (typeof key !== 'string') break
      const value = this.#value(NO_SLOT)
      // JavaScript calls members such as `then` and `toString` unasked, and a host class comes back as a function.
      if (typeof value === 'function' && (key === 'then' || key === 'toJSON' || key in Object.prototype)) break
      // Engines keep small indices in an array, with room for all that are below them.
      if (!hasIndex && key.length <= 4 && key.charCodeAt(0) <= 0x39 && Number(key) < 1024) {
        hasIndex = true
        this.#allowance.allocate(12 * Math.max(Number(key), 0))
      }
      if (key.length > LONG) this.#allowance.time(1, () => define(object, key, value))
      else if (key === '__proto__') define(object, key, value)
      else object[key] = value
    }
    this.#depth--
    return left === 0 ? object : undefined
  }

  #record(): unknown {
    const kind = KINDS[this.byte()]
    if (!kind || !this.restorer) throw new RangeError('the value is of an unknown kind')
    const fields = this.#items(FIELD_COUNTS[kind], NO_SLOT)
    // Fields may be large parts that other records share. An exception joins its arguments, and has a stack.
    const copied = kind === 'Exception' && Array.isArray(fields[2]) ? [...fields, ...(fields[2] as unknown[])] : fields
    const size = copied.reduce<number>((sum, field) => sum + sizeOf(field), 0)
    this.#allowance.spend(size, 'it has exceptions or other objects whose parts are huge')
    this.#allowance.allocate(size + (kind === 'Exception' ? 16 : 2) * OBJECT_BYTES)
    return this.restorer.restore(kind, fields)
  }
}
