/** pandas's tables, by columns. The properties of each class are the fields of its record, in order. */

import { MontyArray, type TypedArray } from './arrays.js'
import { MontyTimeDelta, MontyTimeZone } from './datetime.js'
import { MontyRange } from './values.js'

/** The values of one column. */
export type Vector = MontyArray | MontyColumn

/** A range takes no room until it is listed. */
const LONGEST_RANGE = 2 ** 26

/** A column of a dtype that is pandas's own. */
export class MontyColumn {
  constructor(
    readonly dtype: 'str' | 'string' | 'masked' | 'zoned' | 'category' | 'period' | 'interval' | 'plain',
    /** Strings, the values under a mask, times in UTC, codes, ordinals, or the two bounds. */
    readonly values: MontyArray | unknown[],
    /** The mask, the time zone, `[categories, isOrdered]`, the frequency, or the closed side. */
    readonly details: unknown = null,
  ) {}

  /** With `null` for what is missing. A period is its ordinal, and an interval `[left, right]`. */
  toArray(): unknown[] {
    const { dtype, values, details } = this
    if (Array.isArray(values)) return dtype === 'interval' ? zip((values as MontyIndex[]).map(listed)) : [...values]
    if (dtype === 'category') return decoded(values, (details as [MontyIndex])[0].toArray())
    if (dtype === 'period') return new MontyArray(values.data, values.shape, '<m8').toArray()
    return new MontyArray(
      values.data,
      values.shape,
      values.dtype,
      dtype === 'masked' ? (details as MontyArray) : null,
    ).toArray()
  }
}

export class MontyIndex {
  constructor(
    readonly names: unknown[],
    readonly levels: (Vector | MontyRange)[],
    /** Of a `MultiIndex`: the positions in each level. */
    readonly codes: MontyArray[] | null = null,
    readonly freq: string | null = null,
  ) {}

  /** The labels. Each of a `MultiIndex` is an array. */
  toArray(): unknown[] {
    const levels = this.levels.map(listed)
    return this.codes ? zip(this.codes.map((codes, at) => decoded(codes, levels[at]!))) : levels[0]!
  }
}

export class MontySeries {
  constructor(
    readonly name: unknown,
    readonly index: MontyIndex,
    readonly values: Vector,
  ) {}

  static from(values: Vector | TypedArray | unknown[], name: unknown = null): MontySeries {
    const vector = vectorOf(values)
    return new MontySeries(name, numbered(lengthOf(vector)), vector)
  }

  toArray(): unknown[] {
    return this.values.toArray()
  }
}

export class MontyDataFrame {
  constructor(
    readonly columns: MontyIndex,
    readonly index: MontyIndex,
    readonly data: Vector[],
  ) {}

  /** Rows are numbered from 0. A plain array gets the dtype that its items have in common. */
  static from(columns: Record<string, Vector | TypedArray | unknown[]>): MontyDataFrame {
    const data = Object.values(columns).map(vectorOf)
    const names = new MontyIndex([null], [new MontyColumn('str', Object.keys(columns))])
    return new MontyDataFrame(names, numbered(data[0] ? lengthOf(data[0]) : 0), data)
  }

  /** The first column of this name. */
  column(name: unknown): Vector | undefined {
    return this.data[this.columns.toArray().indexOf(name)]
  }
}

function listed(values: Vector | MontyIndex | MontyRange): unknown[] {
  if (!(values instanceof MontyRange)) return values.toArray()
  const [start, stop, step] = [Number(values.start), Number(values.stop), Number(values.step)]
  const length = Math.max(0, Math.ceil((stop - start) / step))
  if (!(length <= LONGEST_RANGE)) throw new RangeError('the index is too long to list')
  return Array.from({ length }, (_, at) => start + at * step)
}

function decoded(codes: MontyArray, labels: unknown[]): unknown[] {
  return codes.toArray().map((code) => labels[Number(code)] ?? null)
}

function zip(lists: unknown[][]): unknown[] {
  return lists[0]?.map((_, at) => lists.map((list) => list[at])) ?? []
}

function numbered(length: number): MontyIndex {
  return new MontyIndex([null], [new MontyRange(0, length)])
}

function lengthOf(vector: Vector): number {
  if (vector instanceof MontyArray) return vector.shape[0] ?? 0
  return vector.values instanceof MontyArray ? lengthOf(vector.values) : vector.toArray().length
}

function vectorOf(values: Vector | TypedArray | unknown[]): Vector {
  if (values instanceof MontyArray || values instanceof MontyColumn) return values
  if (!Array.isArray(values) || values.length === 0) return new MontyArray(values)
  const allAre = (fits: (item: unknown) => boolean) => values.every((it) => it === null || it === undefined || fits(it))
  if (values.every(Number.isSafeInteger)) return new MontyArray(BigInt64Array.from(values as number[], BigInt))
  if (values.every((it) => typeof it === 'boolean'))
    return new MontyArray(Uint8Array.from(values, Number), undefined, '|b1')
  if (allAre((it) => typeof it === 'string')) return new MontyColumn('str', values)
  if (allAre((it) => typeof it === 'number'))
    return new MontyArray(Float64Array.from(values, (it) => Number(it ?? NaN)))
  if (!allAre((it) => it instanceof Date)) return new MontyArray(values)
  const times = BigInt64Array.from(values as (Date | null)[], (it) => (it ? BigInt(it.getTime()) : -(2n ** 63n)))
  return new MontyColumn('zoned', new MontyArray(times, undefined, '<M8[ms]'), new MontyTimeZone(new MontyTimeDelta(0)))
}

const isVector = (value: unknown): value is Vector => value instanceof MontyArray || value instanceof MontyColumn
const isLevel = (value: unknown) => isVector(value) || value instanceof MontyRange
const isIndex = (value: unknown) => value instanceof MontyIndex
const isListOf = (value: unknown, fits: (item: unknown) => boolean) => Array.isArray(value) && value.every(fits)

function isSoundColumn({ dtype, values, details }: MontyColumn): boolean {
  if (dtype === 'str' || dtype === 'string') return isListOf(values, (it) => it === null || typeof it === 'string')
  if (dtype === 'interval') return isListOf(values, isIndex) && (values as unknown[]).length === 2
  if (!(values instanceof MontyArray)) return false
  if (dtype === 'category') return Array.isArray(details) && isIndex(details[0])
  return dtype === 'masked' ? details instanceof MontyArray : ['zoned', 'period', 'plain'].includes(dtype)
}

function isSoundIndex({ names, levels, codes, freq }: MontyIndex): boolean {
  if (!Array.isArray(names) || !isListOf(levels, isLevel) || !(freq === null || typeof freq === 'string')) return false
  return codes === null
    ? levels.length === 1
    : isListOf(codes, (it) => it instanceof MontyArray) && codes.length === levels.length
}

/** Throws if a table from the sandbox has a property that is not of its declared type. */
export function checkTable(value: unknown): void {
  const isUnsound =
    (value instanceof MontyColumn && !isSoundColumn(value)) ||
    (value instanceof MontyIndex && !isSoundIndex(value)) ||
    (value instanceof MontySeries && !(isIndex(value.index) && isVector(value.values))) ||
    (value instanceof MontyDataFrame &&
      !(isListOf([value.columns, value.index], isIndex) && isListOf(value.data, isVector)))
  if (isUnsound) throw new TypeError('a table is malformed')
}

/** `NA` and `NaT` are `null`, and any other is a column of one item. */
export function restorePandasScalar(_name: string, values: unknown): Vector | null {
  return isVector(values) ? values : null
}
