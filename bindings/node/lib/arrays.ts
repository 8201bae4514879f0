/** numpy's arrays. */

import type { PackedRecord } from './packed/format.js'
import { MontyComplex } from './values.js'

/** By `dtype.str`. The first dtype of a class is the one that it stands for. */
const TYPED_ARRAYS = {
  '<f8': Float64Array,
  '<f4': Float32Array,
  '|i1': Int8Array,
  '<i2': Int16Array,
  '<i4': Int32Array,
  '<i8': BigInt64Array,
  '|u1': Uint8Array,
  '<u2': Uint16Array,
  '<u4': Uint32Array,
  '<u8': BigUint64Array,
  '|b1': Uint8Array,
  '<f2': Uint16Array,
  '<c8': Float32Array,
  '<c16': Float64Array,
}

export type TypedArray = InstanceType<(typeof TYPED_ARRAYS)[keyof typeof TYPED_ARRAYS]>

const NOT_A_TIME = -(2n ** 63n)
const NANOSECONDS: Record<string, bigint | undefined> = {
  W: 604_800n * 10n ** 9n,
  D: 86_400n * 10n ** 9n,
  h: 3600n * 10n ** 9n,
  m: 60n * 10n ** 9n,
  s: 10n ** 9n,
  ms: 10n ** 6n,
  us: 1000n,
  ns: 1n,
}

function dtypeOf(data: unknown): string | undefined {
  if (Array.isArray(data)) return '|O'
  return Object.entries(TYPED_ARRAYS).find(([, type]) => data instanceof type)?.[0]
}

/** A numpy array. */
export class MontyArray {
  constructor(
    /**
     * The items in C order. Booleans are 0 and 1, times are counts of their unit, complex numbers are pairs, `float16`
     * is its bits, and `U` strings are padded code points. Byte strings and structured items are bytes.
     */
    readonly data: TypedArray | unknown[],
    readonly shape: readonly number[] = [data.length],
    /** As numpy's `dtype.str`, such as `<f8` or `<M8[us]`. A structured one is `[names, formats, offsets, size]`. */
    readonly dtype: string | readonly unknown[] = dtypeOf(data)!,
    /** Of a masked array. */
    readonly mask: MontyArray | null = null,
  ) {}

  /** The items in C order, with strings, booleans and `Date`s as such, and `null` for what is masked or `NaT`. */
  toArray(): unknown[] {
    const items = this.#items()
    const { mask } = this
    return mask ? items.map((item, at) => (mask.data[at] ? null : item)) : items
  }

  #items(): unknown[] {
    const { data, dtype } = this
    if (Array.isArray(data)) return [...data]
    const [, kind, size, unit] = /^[<|](\w)(\d+)(?:\[(.*)\])?$/.exec(typeof dtype === 'string' ? dtype : '') ?? []
    const numbers = data as Float64Array
    if (kind === 'b') return Array.from(numbers, Boolean)
    if (kind === 'U') return chunks(numbers, Number(size)).map(textOf)
    if (kind === 'c') return chunks(numbers, 2).map(([real, imag]) => new MontyComplex(real!, imag!))
    if (kind === 'M' || kind === 'm') {
      return Array.from(data as BigInt64Array, (n) => (n === NOT_A_TIME ? null : kind === 'M' ? dateOf(n, unit) : n))
    }
    if (kind === 'i' || kind === 'u') return Array.from(data as Iterable<number | bigint>, narrowed)
    if (kind === 'f' && size !== '2') return Array.from(numbers)
    throw new TypeError('JavaScript has no values for this dtype: read `data`, or use astype() in the program')
  }
}

function narrowed(int: number | bigint): number | bigint {
  return Number.isSafeInteger(Number(int)) ? Number(int) : int
}

function chunks(numbers: Float64Array, size: number): Float64Array[] {
  return Array.from({ length: numbers.length / size }, (_, at) => numbers.subarray(at * size, (at + 1) * size))
}

function textOf(points: Float64Array): string {
  let end = points.length
  while (end > 0 && points[end - 1] === 0) end--
  return Array.from(points.subarray(0, end), (point) => String.fromCodePoint(point)).join('')
}

/** To the millisecond. */
function dateOf(count: bigint, unit = ''): Date {
  if (unit === 'Y' || unit === 'M') return new Date(Date.UTC(1970, Number(count) * (unit === 'Y' ? 12 : 1)))
  const scale = Object.hasOwn(NANOSECONDS, unit) ? NANOSECONDS[unit] : undefined
  if (!scale) throw new TypeError('a Date cannot be made from this unit of time')
  const nanoseconds = count * scale
  return new Date(Number(nanoseconds / 1_000_000n) - (nanoseconds % 1_000_000n < 0n ? 1 : 0))
}

export function exportArray(value: object): PackedRecord | undefined {
  const array = ArrayBuffer.isView(value) && dtypeOf(value) ? new MontyArray(value as TypedArray) : value
  if (!(array instanceof MontyArray)) return undefined
  const { data, shape, dtype, mask } = array
  const items = Array.isArray(data) ? data : new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
  return ['Array', dtype, [...shape], items, mask]
}

/** The class of `data`, and how many bytes an item has. */
function layoutOf(dtype: unknown): [(typeof TYPED_ARRAYS)[keyof typeof TYPED_ARRAYS], number] {
  if (Array.isArray(dtype) && typeof dtype[3] === 'number' && dtype[3] > 0) return [Uint8Array, dtype[3]]
  const [, kind, digits] = /^[<|](\w)([1-9]\d{0,8})(\[\w+\])?$/.exec(typeof dtype === 'string' ? dtype : '') ?? []
  const size = Number(digits)
  if (kind === 'U') return [Uint32Array, 4 * size]
  if (kind === 'S' || kind === 'V') return [Uint8Array, size]
  if ((kind === 'M' || kind === 'm') && size === 8) return [BigInt64Array, size]
  if (kind && (dtype as string) in TYPED_ARRAYS) return [TYPED_ARRAYS[dtype as keyof typeof TYPED_ARRAYS], size]
  throw new TypeError('an array has a dtype that cannot cross')
}

function isShape(shape: unknown): shape is number[] {
  return Array.isArray(shape) && shape.every((length: number) => Number.isSafeInteger(length) && length >= 0)
}

export function restoreArray(dtype: string, shape: unknown, data: unknown, mask: unknown): MontyArray {
  if (!isShape(shape) || !(mask === null || mask instanceof MontyArray)) throw new TypeError('an array is malformed')
  const count = shape.reduce((product, length) => product * length, 1)
  if (Array.isArray(data) && (dtype === '|O' || dtype === 'T') && data.length === count) {
    return new MontyArray(data, shape, dtype, mask)
  }
  const [Type, size] = layoutOf(dtype)
  if (!(data instanceof Uint8Array) || data.length !== count * size) throw new TypeError('an array is malformed')
  // The decoder's bytes have a buffer of their own, and so are aligned.
  const items = new Type(data.buffer as ArrayBuffer, data.byteOffset, data.length / Type.BYTES_PER_ELEMENT)
  return new MontyArray(items, shape, dtype, mask)
}

/** A time keeps its unit, as an array of no dimensions. */
export function restoreScalar(dtype: string, value: number | bigint): unknown {
  if (typeof dtype !== 'string' || !/^<[mM]8/.test(dtype)) return value
  if (typeof value !== 'number' && typeof value !== 'bigint') throw new TypeError('a time must be a count')
  return new MontyArray(BigInt64Array.of(BigInt(value)), [], dtype)
}
