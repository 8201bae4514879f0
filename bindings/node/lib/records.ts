/** The types that cross as records: a kind, and a fixed list of fields. */

import { exportArray, restoreArray, restoreScalar } from './arrays.js'
import { MontyDate, MontyDateTime, MontyTime, MontyTimeDelta, MontyTimeZone, MontyZoneInfo } from './datetime.js'
import { asPythonError, PythonError } from './errors.js'
import { FunctionReference, isThenable } from './host-functions.js'
import { idFromBytes, idFromInt, idToBytes } from './ids.js'
import { MontyFileHandle } from './os.js'
import { FIELD_COUNTS, type Kind, type PackedRecord } from './packed/format.js'
import { checkTable, MontyColumn, MontyDataFrame, MontyIndex, MontySeries, restorePandasScalar } from './tables.js'
import {
  MontyClassProxy,
  MontyClassTypeProxy,
  MontyDecimal,
  MontyFraction,
  MontyNamedTuple,
  MontyPath,
  MontyRange,
  MontyStdTypeProxy,
  tuple,
} from './values.js'

/** Classes whose properties, and the parameters of whose constructors, are the fields of a record in order. */
const DATA_CLASSES = {
  Decimal: MontyDecimal,
  Date: MontyDate,
  Time: MontyTime,
  DateTime: MontyDateTime,
  TimeDelta: MontyTimeDelta,
  TimeZone: MontyTimeZone,
  ZoneInfo: MontyZoneInfo,
  Fraction: MontyFraction,
  Range: MontyRange,
  Builtin: MontyStdTypeProxy,
  Column: MontyColumn,
  Index: MontyIndex,
  Series: MontySeries,
  DataFrame: MontyDataFrame,
} as const

const LARGEST_PRINTED = 10n ** 300n

const DATA_KINDS = new Map<unknown, Kind>(Object.entries(DATA_CLASSES).map(([kind, type]) => [type, kind as Kind]))

/** The two names by which the sandbox finds or makes the class of an exception. */
export function classNamesOf(error: PythonError): [typeName: string, base: string] {
  return [error.name.slice(error.name.lastIndexOf('.') + 1), error.base]
}

export function exportRecord(value: object): PackedRecord {
  const kind = DATA_KINDS.get(value.constructor)
  if (kind) return [kind, ...(Object.values(value) as unknown[]).slice(0, FIELD_COUNTS[kind])]
  if (value instanceof Date) return exportRecord(MontyDateTime.fromDate(value))
  if (value instanceof FunctionReference) return ['HostFunction', value.name, value.owner]
  if (value instanceof MontyPath) return ['Path', value.text]
  if (value instanceof MontyFileHandle) return ['FileHandle', value.path, value.mode, value.position]
  if (value instanceof MontyNamedTuple) return ['NamedTuple', value.typeName, tuple(value.fields), tuple(value)]
  if (value instanceof MontyClassTypeProxy) {
    return ['HostClass', idToBytes(value.id), value.name, value.isDataclass, {}, tuple([])]
  }
  if (value instanceof MontyClassProxy) {
    const { id, name, isDataclass, attributes, hostClass } = value
    if (hostClass) return ['HostInstance', idToBytes(id), hostClass, attributes, tuple([])]
    return ['Instance', idToBytes(id), name, isDataclass, attributes]
  }
  if (value instanceof Error) {
    const error = asPythonError(value)
    return ['Exception', ...classNamesOf(error), tuple(error.message ? [error.message] : [])]
  }
  const array = exportArray(value)
  if (array) return array
  if (isThenable(value)) throw new TypeError('it is a promise; await it first')
  throw new TypeError(
    `its class is ${(value.constructor as typeof Object | undefined)?.name}; wrap it in ClassInstance`,
  )
}

const TYPE_NAMES: Record<string, string | undefined> = {
  String: 'str',
  Boolean: 'bool',
  BigInt: 'int',
  Array: 'list',
  Object: 'dict',
  Map: 'dict',
  Set: 'set',
  Uint8Array: 'bytes',
}

/** What Python calls the type of a value, for a message. */
export function typeNameOf(value: unknown): string {
  if (value === null || value === undefined) return 'NoneType'
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'int' : 'float'
  const name = (value.constructor as typeof Object | undefined)?.name ?? 'Object'
  return TYPE_NAMES[name] ?? name
}

/** Making text of anything else could take for ever. */
function requireText(names: Iterable<unknown>): void {
  for (const name of names) if (typeof name !== 'string') throw new TypeError('a name must be a str')
}

/** Huge ints are left out of a message, as objects are. */
function isPrintable(arg: unknown): boolean {
  return typeof arg === 'bigint' ? arg > -LARGEST_PRINTED && arg < LARGEST_PRINTED : Object(arg) !== arg
}

/** A dict of names, whichever form it was decoded to. */
export function asObject(dict: unknown): Record<string, unknown> {
  if (!(dict instanceof Map)) return dict as Record<string, unknown>
  requireText(dict.keys())
  return Object.fromEntries(dict) as Record<string, unknown>
}

function proxy(id: Uint8Array, name: string, isDataclass: boolean, attributes: unknown, type?: MontyClassTypeProxy) {
  return new MontyClassProxy(idFromBytes(id), name, isDataclass, asObject(attributes), type)
}

const RESTORERS: Record<Exclude<Kind, keyof typeof DATA_CLASSES>, (...fields: never[]) => unknown> = {
  Path: (text: string) => text,
  Opaque: (text: string) => text,
  HostFunction: (name: string) => name,
  Uuid: idFromInt,
  EnumMember: (_name: string, value: unknown) => value,
  Array: restoreArray,
  NumpyScalar: restoreScalar,
  PandasScalar: restorePandasScalar,
  Exception: (typeName: string, base: string, args: unknown[]) => {
    requireText([typeName, base])
    return new PythonError(typeName, args.filter(isPrintable).map(String).join(', '), { base })
  },
  NamedTuple: (typeName: string, names: string[], values: unknown[]) => {
    requireText(names)
    return new MontyNamedTuple(typeName, names, values)
  },
  FileHandle: (path: string, mode: string, position: number) => {
    requireText([path, mode])
    if (Object(position) === position) throw new TypeError('a position must be an int')
    return new MontyFileHandle(path, mode, { position })
  },
  Instance: proxy,
  HostModule: (id: Uint8Array, attributes: unknown) => proxy(id, 'module', false, attributes),
  HostInstance: (id: Uint8Array, type: { name: string }, attributes: unknown) =>
    type instanceof MontyClassTypeProxy
      ? proxy(id, type.name, type.isDataclass, attributes, type)
      : proxy(id, type.name, false, attributes),
  HostClass: (id: Uint8Array, name: string, isDataclass: boolean, attributes: unknown) =>
    new MontyClassTypeProxy(idFromBytes(id), name, isDataclass, asObject(attributes)),
}

export function restoreRecord(kind: Kind, fields: unknown[]): unknown {
  if (!(kind in DATA_CLASSES)) return RESTORERS[kind as keyof typeof RESTORERS](...(fields as never[]))
  const value: unknown = Reflect.construct(DATA_CLASSES[kind as keyof typeof DATA_CLASSES], fields)
  checkTable(value)
  return value
}
