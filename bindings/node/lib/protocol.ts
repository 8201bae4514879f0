/** What passes between this package and its compiled parts, `src/order.rs` and `src/step.rs`. */

import {
  MontyConfigurationError,
  MontyCrashedError,
  MontyRuntimeError,
  MontySyntaxError,
  MontyTypingError,
} from './errors.js'
import type { Flat } from './options.js'
import type { PrintCallback, Stream } from './output.js'

/** A packed value. */
type Packed = Uint8Array

export type Raise = ['raise', typeName: string, base: string, message: string, hostId: number]
export type Outcome = ['return', Packed] | Raise

export type Answer =
  | Outcome
  | ['future' | 'started' | 'notFound' | 'continue']
  | ['awaited', Outcome]
  | ['settled', callIds: number[], Outcome[]]

/** What the host may answer. A workspace works without asking for the rest. */
export type Answerers = [handler: boolean, modules: boolean, images: boolean]

/** An order that runs no program, and gets the step `done`. */
export type Errand =
  | ['open', Flat]
  | ['load', dump: Uint8Array, paused: boolean, Answerers]
  | ['pauseAgain' | 'dump' | 'variables' | 'pendingCalls' | 'takeChangedFiles']
  | ['files', ...request: (string | Uint8Array)[]]

export type Order =
  | Errand
  | [
      'start',
      code: string,
      inputs: Packed,
      cwd: string | null,
      shown: boolean,
      skipTypeCheck: boolean,
      hostNames: string[],
      Answerers,
    ]
  | ['reply' | 'resume', Answer]
  | ['next' | 'resumeAuto']

export type Call = [
  tag: 'function' | 'os' | 'asyncOs',
  name: string,
  object: Uint8Array | null,
  args: Packed,
  kwargs: Packed,
  callId: number,
  eagerAwait: boolean,
]
export type Lookup = ['lookup', name: string, object: Uint8Array | null]
export type Futures = ['futures', pending: number[], timeout: number | null]
export type Description = ['description', name: string | null, object: Uint8Array | null]
export type Image = ['image', data: Uint8Array, mediaType: string]
export type Question =
  Call | Lookup | Description | Image | ['module', name: string] | ['stubs', modules: string[]] | ['hints']

export type Paused = ['paused', Call | Lookup | Futures, scriptName: string, file: string, start: number, end: number]

type PackedFrame = [string, number, number, number, number, string | null, string | null]

export type Failure =
  | ['raised', string, string, string, PackedFrame[], rendered: string, hostId: unknown, atCompileTime: boolean]
  | ['crashed', reason: string, timedOut: boolean, exitStatus: number | null]
  | ['misuse' | 'misconfigured' | 'mistyped', reason: string]

export type Step =
  | Question
  | Futures
  | Paused
  | Failure
  | ['print', Stream, text: string]
  | ['sleep', seconds: number]
  | ['complete', Packed]
  | ['done', result: unknown]

/** One session, which takes one order at a time. */
export interface Core {
  readonly workerPid: number | null
  /** `mounts` are what `Backend.mounts` gave. */
  send(order: Order, mounts?: unknown[]): Step | Promise<Step>
  /** With `abandon`, nobody wants the feed's output or outcome. */
  interrupt(abandon: boolean): void
  close(): Promise<unknown>
}

/** The compiled part of one `Sandbox`. */
export interface AgentCore {
  answer(request: Uint8Array): Uint8Array
  close(): void
}

/** All that differs between Node and WebAssembly. */
export interface Backend {
  /** A session that takes a worker at the order `open`. */
  session(): Core
  agent(): AgentCore | Promise<AgentCore>
  /** Checks the option `mount`. */
  mounts(given: readonly unknown[]): unknown[]
  /** Where output goes by default. */
  readonly print: PrintCallback
  /** What the bundles offer to import, where that can be told without fetching them. */
  packageNames?(): string[]
  close(): Promise<unknown>
}

export const CLOSED: Failure = ['misuse', 'the session is closed']

/** The error for a step that is not the one that was hoped for. */
export function errorOf(step: Step, options?: ErrorOptions): Error {
  switch (step[0]) {
    case 'raised': {
      const [, typeName, base, message, packedFrames, rendered, , atCompileTime] = step
      const frames = packedFrames.map(([filename, line, column, endLine, endColumn, functionName, sourceLine]) => {
        return { filename, line, column, endLine, endColumn, functionName, sourceLine }
      })
      const Class = atCompileTime ? MontySyntaxError : MontyRuntimeError
      return new Class({ typeName, base, message, frames, rendered }, options)
    }
    case 'mistyped':
      return new MontyTypingError(step[1])
    case 'crashed':
      return new MontyCrashedError(step[1], step[2], step[3])
    case 'misconfigured':
      return new MontyConfigurationError(inCamelCase(step[1]))
    case 'misuse':
      return new Error(inCamelCase(step[1]))
    default:
      return new Error(`the step '${step[0]}' does not fit the order`)
  }
}

/** The pool's messages name methods and options as Python does. */
function inCamelCase(message: string): string {
  const name = /(?<= )(load|execution|request|type)_(\w)/g
  return message.replace(name, (_, word: string, letter: string) => word + letter.toUpperCase())
}

/** The result of an errand. */
export function resultOf(step: Step): unknown {
  if (step[0] !== 'done') throw errorOf(step)
  return step[1]
}
