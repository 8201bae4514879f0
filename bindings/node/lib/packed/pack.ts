/** JavaScript values to bytes. */

import { MontyConversionError, messageOf } from '../errors.js'
import { ELLIPSIS, MontyComplex, MontyNamedTuple, MontyTuple } from '../values.js'
import { KINDS, MAX_DEPTH, NO_BYTES, type PackedRecord, Tag } from './format.js'
import { Writer } from './writer.js'

/** Takes apart a function or an object of a class that is not met here, or throws. */
export type Exporter = (value: object) => PackedRecord

/** How many steps of the way to a refused value its error shows. */
const SHOWN_STEPS = 12

const MAX_SPARE_BYTES = 1 << 20

/** Taken while it is in use, since a getter can start another conversion. */
let spareWriter: Writer | undefined

const copy = (buffer: Uint8Array, size: number) => buffer.slice(0, size)

function takeWriter(): Writer {
  const writer = spareWriter ?? new Writer()
  spareWriter = undefined
  return writer
}

function finish<T>(writer: Writer, use: (buffer: Uint8Array, size: number) => T): T {
  const result = writer.finish(use)
  if (writer.capacity <= MAX_SPARE_BYTES) spareWriter = writer
  return result
}

/** Encodes `value`, which an error calls `root`. */
export function pack(value: unknown, root: string, exporter: Exporter): Uint8Array {
  if (value === null || value === undefined) return NO_BYTES
  const writer = takeWriter()
  if (!writeScalar(writer, value)) new Packer(writer, exporter).root(value, root)
  return finish(writer, copy)
}

/** Encodes lists, plain objects and scalars that this package has put together, and so needs no checks. */
export function packMessage(message: object): Uint8Array {
  return lendMessage(message, copy)
}

/** As `packMessage`, without the copy. Until it returns, `use` may also write to the buffer. */
export function lendMessage<T>(message: object, use: (buffer: Uint8Array, size: number) => T): T {
  const writer = takeWriter()
  writePart(writer, message)
  return finish(writer, use)
}

function writePart(writer: Writer, part: unknown): void {
  if (writeScalar(writer, part)) return
  if (Array.isArray(part)) {
    writer.header(Tag.List, part.length)
    for (const item of part) writePart(writer, item)
  } else if (part instanceof Uint8Array) {
    writer.bytes(part)
  } else {
    const entries = Object.entries(part as object)
    writer.header(Tag.Dict, entries.length)
    for (const item of entries.flat()) writePart(writer, item)
  }
}

function writeScalar(writer: Writer, value: unknown): boolean {
  if (typeof value === 'string') {
    writer.text(value)
  } else if (typeof value === 'number') {
    if (Number.isSafeInteger(value) && !Object.is(value, -0)) {
      writer.int(value)
    } else {
      writer.byte(Tag.Float)
      writer.double(value)
    }
  } else if (typeof value === 'boolean') {
    writer.byte(value ? Tag.True : Tag.False)
  } else if (value === null || value === undefined) {
    writer.byte(Tag.None)
  } else if (typeof value === 'bigint') {
    writer.bigInt(value)
  } else {
    return false
  }
  return true
}

/** Also for an object of another realm, such as a frame or a test runner's context. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false
  const prototype: unknown = Object.getPrototypeOf(value)
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null
}

/** Numbers values in the order in which they are met. Most are met once, and cost one insertion and no search. */
class Slots {
  readonly #met = new Set<unknown>()
  /** The first of them, as far as one has been met again. */
  readonly #numbered = new Map<unknown, number>()
  readonly #unnumbered = this.#met.values()

  get size(): number {
    return this.#met.size
  }

  /** The slot that the value has, or `undefined` if it takes the next one. */
  claim(value: unknown): number | undefined {
    if (this.#met.size < this.#met.add(value).size) return undefined
    while (!this.#numbered.has(value)) this.#numbered.set(this.#unnumbered.next().value, this.#numbered.size)
    return this.#numbered.get(value)
  }
}

class Packer {
  readonly #slots = new Slots()
  /** Arrays and sets become tuples and frozen sets where they must be hashable, and so have a second identity. */
  #hashableTwins: Map<object, object> | undefined
  /** By depth, the keys of the last object and their slots. Records repeat them, which then costs no search. */
  readonly #lastKeys: { keys: string[]; slots: number[] }[] = []
  /** The containers that are being written. */
  readonly #open: object[] = []
  /** After an error, the subscripts that lead to it, innermost first. */
  readonly #way: string[] = []

  constructor(
    private readonly writer: Writer,
    private readonly exporter: Exporter,
  ) {}

  root(value: unknown, name: string): void {
    try {
      this.#value(value, false)
    } catch (cause) {
      const way = this.#way.reverse()
      const place = way.slice(0, SHOWN_STEPS).join('') + (way.length > SHOWN_STEPS ? '...' : '')
      throw new MontyConversionError(`cannot pass ${name}${place} to the sandbox: ${messageOf(cause)}`, { cause })
    }
  }

  /** Gives a slot if it has written a reference to that. Otherwise the value must be written next. */
  #share(identity: unknown): number | undefined {
    const slot = this.#slots.claim(identity)
    if (slot === undefined) this.writer.byte(Tag.Define)
    else this.writer.header(Tag.Ref, slot)
    return slot
  }

  #hashableTwin(value: object): object {
    const twin = (this.#hashableTwins ??= new Map<object, object>()).get(value) ?? {}
    this.#hashableTwins.set(value, twin)
    return twin
  }

  #value(value: unknown, hashable: boolean): void {
    if (typeof value === 'function') {
      this.#record(value, hashable)
    } else if (typeof value !== 'object' || value === null) {
      if (writeScalar(this.writer, value)) return
      if (value !== ELLIPSIS) throw new TypeError('it is a symbol')
      this.writer.byte(Tag.Ellipsis)
    } else if (this.#share(hashable ? this.#hashableTwin(value) : value) === undefined) {
      if (this.#open.push(value) > MAX_DEPTH) throw new RangeError(`it is nested more than ${MAX_DEPTH} levels deep`)
      this.#compound(value, hashable)
      this.#open.pop()
    } else if (this.#open.includes(value)) {
      throw new RangeError('it contains itself')
    }
  }

  #compound(value: object, hashable: boolean): void {
    const { writer } = this
    if (Array.isArray(value) && !(value instanceof MontyNamedTuple)) {
      writer.header(hashable || value instanceof MontyTuple ? Tag.Tuple : Tag.List, value.length)
      this.#items(value, hashable)
    } else if (isPlainObject(value)) {
      this.#object(value)
    } else if (value instanceof Map) {
      this.#map([...(value as Map<unknown, unknown>)])
    } else if (value instanceof Set) {
      writer.header(hashable ? Tag.FrozenSet : Tag.Set, value.size)
      this.#items([...(value as Set<unknown>)], true)
    } else if (value instanceof Uint8Array || value instanceof ArrayBuffer) {
      writer.bytes(value instanceof Uint8Array ? value : new Uint8Array(value))
    } else if (value instanceof MontyComplex) {
      writer.byte(Tag.Complex)
      writer.double(value.real)
      writer.double(value.imag)
    } else {
      this.#record(value, hashable)
    }
  }

  #record(value: object, hashable: boolean): void {
    const [kind, ...fields] = this.exporter(value)
    this.writer.header(Tag.Record, KINDS.indexOf(kind))
    for (const field of fields) this.#value(field, hashable)
  }

  #items(items: readonly unknown[], hashable: boolean): void {
    let index = 0
    try {
      for (const { length } = items; index < length; index++) this.#value(items[index], hashable)
    } catch (error) {
      this.#way.push(`[${index}]`)
      throw error
    }
  }

  #object(object: Record<string, unknown>): void {
    const keys = Object.keys(object)
    this.writer.header(Tag.Dict, keys.length)
    const last = (this.#lastKeys[this.#open.length] ??= { keys: [], slots: [] })
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index]!
      if (last.keys[index] === key) {
        this.writer.header(Tag.Ref, last.slots[index]!)
      } else {
        const slot = this.#share(key)
        if (slot === undefined) this.writer.text(key)
        last.keys[index] = key
        last.slots[index] = slot ?? this.#slots.size - 1
      }
      try {
        this.#value(object[key], false)
      } catch (error) {
        this.#way.push(`[${JSON.stringify(key)}]`)
        throw error
      }
    }
  }

  #map(entries: [unknown, unknown][]): void {
    this.writer.header(Tag.Dict, entries.length)
    for (const [index, [key, value]] of entries.entries()) {
      try {
        this.#value(key, true)
        this.#value(value, false)
      } catch (error) {
        this.#way.push(typeof key === 'string' ? `[${JSON.stringify(key)}]` : `[entry ${index}]`)
        throw error
      }
    }
  }
}
