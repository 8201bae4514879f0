/** The one encoding of values that cross, which `montane-types` defines in `packed/`. Dumps hold it, so it only grows. */

export const enum Tag {
  None,
  False,
  True,
  Ellipsis,
  Int,
  BigInt,
  Float,
  Complex,
  Str,
  Bytes,
  ByteArray,
  List,
  Tuple,
  Set,
  FrozenSet,
  Dict,
  Record,
  Define,
  Ref,
}

/** The types that cross as a fixed number of fields. */
export const FIELD_COUNTS = {
  Decimal: 1,
  Date: 3,
  Time: 6,
  DateTime: 9,
  TimeDelta: 3,
  TimeZone: 2,
  ZoneInfo: 1,
  Path: 1,
  Uuid: 1,
  Fraction: 2,
  Range: 3,
  Exception: 3,
  NamedTuple: 3,
  HostFunction: 2,
  HostInstance: 4,
  HostClass: 5,
  HostModule: 2,
  Instance: 4,
  Builtin: 2,
  FileHandle: 3,
  Opaque: 1,
  EnumMember: 2,
  Array: 4,
  NumpyScalar: 2,
  Column: 3,
  Index: 4,
  Series: 3,
  DataFrame: 3,
  PandasScalar: 2,
} as const

export type Kind = keyof typeof FIELD_COUNTS

/** By code. */
export const KINDS = Object.keys(FIELD_COUNTS) as Kind[]

export type PackedRecord = readonly [kind: Kind, ...fields: unknown[]]

export const MAX_DEPTH = 500

/** They stand for `None`. */
export const NO_BYTES = new Uint8Array()
