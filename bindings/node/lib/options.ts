/** The options of pools, sessions and feeds. Lengths of time are in seconds. */

import {
  type Check,
  checked,
  type Checks,
  choice,
  count,
  countFrom,
  flag,
  isNumber,
  liftable,
  listOf,
  must,
  nested,
  seconds,
  text,
} from './checks.js'
import { MontyConfigurationError } from './errors.js'
import { isFunction, type Named } from './host-functions.js'
import type { ExternalModules } from './modules.js'
import type { OsHandler } from './os.js'
import { Collector, type ImageCallback, type PrintCallback } from './output.js'
import { isPlainObject } from './packed/pack.js'
import { checkWorkspace, type Workspace } from './workspace.js'

/** Each option may be left out, or be `undefined`. */
export type Optional<T> = { [Key in keyof T]?: T[Key] | undefined }

/** Options as `src/options.rs` takes them. */
export type Flat = Record<string, unknown>

export type PoolOptions = Optional<{
  /** In Node: the `montane` executable; by default the one in this package. */
  binaryPath: string
  /** In a browser: where `montane.wasm` is served; by default beside this package's scripts. */
  wasmUrl: string | URL
  /** Workers to start with the pool, and to keep; by default 1. Others start when they are needed. */
  minProcesses: number
  /** Workers to start with the pool, if that is more than `minProcesses`. */
  preWarm: number
  /** The most sessions at once; by default 64, or the number of processors if that is more. */
  maxProcesses: number
  /** How long a worker beyond `minProcesses` is kept without a session; by default 10. */
  idleTimeout: number | null
  /** How long a checkout waits for a free worker, before a `DOMException` named `TimeoutError`; by default 30. */
  checkoutTimeout: number | null
  /** A worker that takes longer than this over one turn is ended. */
  requestTimeout: number | null
  /** What duration limits count. `cpu` needs Node on Linux, and a `requestTimeout`. */
  executionClock: 'wall' | 'cpu'
  /** Sessions after which a worker is replaced; by default 1000. */
  maxCheckoutsPerWorker: number | null
  /** By how much a worker may overrun the feed's limit before it is ended; by default 1. */
  feedDurationLimitGrace: number | null
  /** The same for the limit of one turn. */
  turnDurationLimitGrace: number | null
  /** A secret that signs dumps. The pool then loads only dumps that it signed. */
  dumpKey: Uint8Array
  /**
   * The bundles that sessions import from. In Node they are files, and `standard` is the standard set, which is the
   * default if it is installed. In a browser they are URLs.
   */
  packages: readonly (string | URL)[]
  /** In Node: modules that each idle worker imports ahead, for its next session. */
  preload: readonly string[]
  /** In Node on Linux: whether workers confine themselves with seccomp and Landlock. They do by default. */
  lockDown: boolean
}>

/** `null` or `Infinity` lifts a limit that may be lifted. */
export type ResourceLimits = Optional<{
  /** Running time of one feed, without the time spent on the host; by default 60. */
  maxFeedDurationSecs: number | null
  /** Running time between two host calls. */
  maxTurnDurationSecs: number | null
  /** In bytes; by default 1 GiB. */
  maxMemory: number | null
  /** Ends a feed at the same place on every run. */
  maxFeedSteps: number | null
  /** Time that one feed waits for file calls; by default 300. */
  maxFeedMountSecs: number | null
  /** A cap on `sys.setrecursionlimit`, at which that also starts. Without one it starts at 1000. */
  maxRecursionDepth: number | null
  /** Host calls in one feed, apart from those to a mount or an open file; by default 1000. */
  maxFeedSuspensions: number | null
  /** The same calls in one session. Giving it, even as `null`, lifts the default for each feed. */
  maxSuspensions: number | null
  /** Time for which one feed does nothing but sleep or wait for a timeout; by default 300. */
  maxFeedSleepSecs: number | null
  /** Sleeps and such waits in one session. */
  maxTotalSleepSecs: number | null
  /** Allocations between two collections of cycles. */
  gcInterval: number | null
}>

/** The first word of each option is its default, and `call_host` asks the `os` callback. */
export type OsPolicy = Optional<{
  /** With a `Date`, every clock stands still. */
  datetime: 'system' | 'call_host' | Date
  /** `utc`, an IANA name or a fixed offset. */
  timezone: string | { offsetSeconds: number; name?: string }
  sleep: 'system' | 'call_host' | 'zero'
  /** What each `system` sleep is cut to. By default none is. */
  sleepSystemMax: number | null
  /** The default is `zero` where a `Date` stops the other clocks. */
  processTime: 'elapsed' | 'zero'
  randomStart: 'system' | 'call_host' | { seed: number | bigint | string | Uint8Array }
}>

const FORMATS = ['full', 'concise', 'azure', 'json', 'jsonlines', 'rdjson', 'pylint', 'gitlab', 'github'] as const

export type TypeCheckFormat = (typeof FORMATS)[number]

export type CheckoutOptions = Optional<{
  /** Gives `__file__` its last part. */
  scriptName: string
  limits: ResourceLimits
  osPolicy: OsPolicy
  externalModules: ExternalModules
  /** Files and an environment of the session's own, which last as long as it does. */
  workspace: Workspace
  /** In Node: checks the types of each feed before it runs. */
  typeCheck: boolean
  /** Declarations of the inputs and the host functions. */
  typeCheckStubs: string
  typeCheckFormat: TypeCheckFormat
  typeCheckColor: boolean
  /** Whether a failed `assert` shows its operands. A number cuts their `repr`. */
  assertMessageAnnotations: boolean | number
  /** How long output may wait in the worker; by default 0.005. Zero sends each line. */
  printFlushInterval: number
  /** Every dict arrives as a `Map`, even one whose keys are all strings. */
  dictsAsMaps: boolean
  /** Ends the wait for a worker. */
  signal: AbortSignal
}>

/** A `MountDir` of `montane/node`. */
export interface Mount {
  readonly hostPath: string
  readonly virtualPath: string
  close(): void
}

export type SnapshotOptions = Optional<{
  /** Serves the names that the code leaves undefined. Its functions become host functions. */
  externalLookup: Named
  /** Takes the output, which otherwise goes to the host's streams or console. */
  printCallback: PrintCallback | Collector
  /** Takes each figure that the program shows. */
  imageCallback: ImageCallback
  /** In Node: the directories that the feed may reach. */
  mount: Mount | readonly Mount[]
  /** Answers the calls to the operating system that no mount covers. */
  os: OsHandler
  /** Ends the feed, which then rejects with the signal's reason. The session lives on. */
  signal: AbortSignal
}>

export type FeedOptions = SnapshotOptions &
  Optional<{
    /** Copied in as globals. */
    inputs: Named
    /** Moves the working directory. */
    cwd: string
    skipTypeCheck: boolean
  }>

const address: Check = (name, value) => text(name, value instanceof URL ? value.href : value)

const POOL: Checks<PoolOptions> = {
  binaryPath: text,
  wasmUrl: address,
  packages: listOf(address),
  preload: listOf(text),
  lockDown: flag,
  minProcesses: count,
  preWarm: count,
  maxProcesses: countFrom(1),
  idleTimeout: liftable(seconds),
  checkoutTimeout: liftable(seconds),
  requestTimeout: liftable(seconds),
  executionClock: choice('wall', 'cpu'),
  maxCheckoutsPerWorker: liftable(countFrom(1)),
  feedDurationLimitGrace: liftable(seconds),
  turnDurationLimitGrace: liftable(seconds),
  dumpKey: must(
    'one or more bytes',
    (key) => key instanceof Uint8Array,
    (key: Uint8Array) => key.length > 0,
  ),
}

export type PoolSettings = PoolOptions & { minProcesses: number; maxProcesses: number }

export function checkPoolOptions(options: PoolOptions, processors: number): PoolSettings {
  const given: PoolOptions = checked('options', options, POOL)
  const minProcesses = Math.max(given.minProcesses ?? 1, given.preWarm ?? 0)
  const maxProcesses = given.maxProcesses ?? Math.max(64, processors, minProcesses)
  if (minProcesses > maxProcesses)
    throw new MontyConfigurationError('minProcesses and preWarm cannot exceed maxProcesses')
  return { idleTimeout: 10, checkoutTimeout: 30, ...given, minProcesses, maxProcesses }
}

const LIMITS: Checks<ResourceLimits> = {
  maxFeedDurationSecs: liftable(seconds),
  maxTurnDurationSecs: liftable(seconds),
  maxMemory: liftable(count),
  maxFeedSteps: liftable(count),
  maxFeedMountSecs: liftable(seconds),
  maxRecursionDepth: liftable(count),
  maxFeedSuspensions: liftable(count),
  maxSuspensions: liftable(count),
  maxFeedSleepSecs: liftable(seconds),
  maxTotalSleepSecs: liftable(seconds),
  gcInterval: liftable(count),
}

/** A word, or an object that must have the first key of `checks`. */
function wordOr(word: Check, checks: Record<string, Check>): Check {
  return (name, value) => {
    if (!isPlainObject(value)) return word(name, value)
    const [required = ''] = Object.keys(checks)
    if (value[required] === undefined) throw new TypeError(`${name} must have the key '${required}'`)
    return checked(name, value, checks)
  }
}

const systemOrHost = choice('system', 'call_host')
const moment = must(
  'in the years 1 to 9999',
  Boolean,
  (it: Date) => it.getUTCFullYear() >= 1 && it.getUTCFullYear() < 1e4,
)
const isSeed = (seed: unknown) => ['number', 'bigint', 'string'].includes(typeof seed) || seed instanceof Uint8Array

const OS_POLICY: Checks<OsPolicy> = {
  datetime: (name, value) =>
    value instanceof Date
      ? BigInt(Number(moment(name, value))) * 1000n
      : systemOrHost(`${name}, if not a Date,`, value),
  timezone: wordOr(text, {
    offsetSeconds: must('under a day', isNumber, (it: number) => Number.isInteger(it) && Math.abs(it) < 86_400),
    name: text,
  }),
  sleep: choice('system', 'call_host', 'zero'),
  sleepSystemMax: liftable(seconds),
  processTime: choice('zero', 'elapsed'),
  randomStart: wordOr(systemOrHost, { seed: must('a number, a string or bytes', isSeed) }),
}

const hasNames = (value: unknown) =>
  isPlainObject(value) || (value instanceof Map && [...value.keys()].every((key) => typeof key === 'string'))
const names = must('a plain object, or a Map with string keys', hasNames)
const signal = must('an AbortSignal', (value) => value instanceof AbortSignal)

const CHECKOUT: Checks<CheckoutOptions> = {
  scriptName: text,
  limits: nested(LIMITS),
  osPolicy: nested(OS_POLICY),
  externalModules: (name, value) => Boolean(names(name, value)),
  workspace: checkWorkspace,
  typeCheck: flag,
  typeCheckStubs: text,
  typeCheckFormat: choice(...FORMATS),
  typeCheckColor: flag,
  assertMessageAnnotations: (name, value) => (typeof value === 'boolean' ? value : count(name, value)),
  printFlushInterval: seconds,
  dictsAsMaps: flag,
  signal: (name, value) => Boolean(signal(name, value)),
}

export function checkCheckoutOptions(options: CheckoutOptions): Flat {
  const { limits, osPolicy, ...rest } = checked('options', options, CHECKOUT)
  const { sleep = 'system', sleepSystemMax } = options.osPolicy ?? {}
  if (sleep !== 'system' && sleepSystemMax !== undefined) {
    throw new RangeError("osPolicy.sleepSystemMax needs the 'system' sleep")
  }
  return { printFlushInterval: 0.005, ...rest, ...(limits as Flat), ...(osPolicy as Flat) }
}

const SNAPSHOT: Checks<SnapshotOptions> = {
  externalLookup: names,
  printCallback: must('a function or a collector', (value) => isFunction(value) || value instanceof Collector),
  imageCallback: must('a function', isFunction),
  mount: (_, value) => value,
  os: must('a function', isFunction),
  signal,
}

const FEED: Checks<FeedOptions> = { ...SNAPSHOT, inputs: names, cwd: text, skipTypeCheck: flag }

export function checkFeedOptions(options: FeedOptions, isForADump: boolean): void {
  checked('options', options, isForADump ? SNAPSHOT : FEED)
}
