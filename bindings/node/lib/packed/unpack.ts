/** Bytes to JavaScript values. */

import { MontyConversionError, messageOf } from '../errors.js'
import { ELLIPSIS, MontyComplex } from '../values.js'
import { FIELD_COUNTS, type Kind, KINDS, MAX_DEPTH, NO_BYTES, Tag } from './format.js'
import { Reader } from './reader.js'

export interface Restorer {
  /** Every dict becomes a `Map`, and not only one that a plain object cannot hold. */
  readonly dictsAsMaps: boolean
  restore(kind: Kind, fields: unknown[]): unknown
}

const NO_SLOT = -1

/** Decodes the first `size` bytes, where none at all stand for `None`. */
export function unpack(bytes: Uint8Array, restorer?: Restorer, size = bytes.length): unknown {
  try {
    return size === 0 ? null : new Unpacker(bytes, size, restorer).root()
  } catch (cause) {
    throw new MontyConversionError(`cannot take a value from the sandbox: ${messageOf(cause)}`, { cause })
  }
}

class Unpacker extends Reader {
  /** A list or a dict fills its slot before its items are read. Other values cannot close a cycle, and leave `...`. */
  readonly #slots: unknown[] = []
  #depth = 0
  /** Items that lists have announced. It bounds what a small message can make this allocate. */
  #announced = 0
  /** Where the dicts start that have turned out to need a `Map`. */
  #maps: Set<number> | undefined

  constructor(
    bytes: Uint8Array,
    size: number,
    private readonly restorer: Restorer | undefined,
  ) {
    super(bytes, size)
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
        return this.bigInt()
      case Tag.Float:
        return this.double()
      case Tag.Complex:
        return new MontyComplex(this.double(), this.double())
      case Tag.Str:
        return this.text()
      case Tag.Bytes:
      case Tag.ByteArray:
        // Most steps hold a `None`, and no user sees their arrays.
        if (this.restorer || this.peek() !== 0) return this.bytes()
        this.at++
        return NO_BYTES
      case Tag.List:
      case Tag.Tuple:
        return this.#items(this.length(), slot)
      case Tag.Set:
      case Tag.FrozenSet:
        return new Set(this.#items(this.length(), NO_SLOT))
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

  #enter<T>(container: T, slot: number): T {
    if (++this.#depth > MAX_DEPTH) throw new RangeError(`the value is nested more than ${MAX_DEPTH} levels deep`)
    if (slot !== NO_SLOT) this.#slots[slot] = container
    return container
  }

  #items(length: number, slot: number): unknown[] {
    if ((this.#announced += length) > this.end) throw new RangeError('the value is cut short')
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
      this.at = start
      this.#slots.length = slots
      this.#announced = announced
    }
    const map = this.#enter(new Map<unknown, unknown>(), slot)
    for (let left = this.length(); left > 0; left--) map.set(this.#value(NO_SLOT), this.#value(NO_SLOT))
    this.#depth--
    return map
  }

  /** `undefined` if a plain object cannot hold the dict. */
  #object(slot: number): object | undefined {
    const object = this.#enter<Record<string, unknown>>({}, slot)
    let left = this.length()
    for (; left > 0; left--) {
      const key = this.#value(NO_SLOT)
      if (typeof key !== 'string') break
      const value = this.#value(NO_SLOT)
      // JavaScript calls members such as `then` and `toString` unasked, and a host class comes back as a function.
      if (typeof value === 'function' && (key === 'then' || key === 'toJSON' || key in Object.prototype)) break
      if (key === '__proto__') {
        Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true })
      } else {
        object[key] = value
      }
    }
    this.#depth--
    return left === 0 ? object : undefined
  }

  #record(): unknown {
    const kind = KINDS[this.byte()]
    if (!kind || !this.restorer) throw new RangeError('the value is of an unknown kind')
    return this.restorer.restore(kind, this.#items(FIELD_COUNTS[kind], NO_SLOT))
  }
}
