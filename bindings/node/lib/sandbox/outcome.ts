/** What a run comes to. */

import type { MontyError } from '../errors.js'

/** A call that waits for `resume`. If it is approved, the tool gets these arguments. */
export interface Approval {
  readonly id: string
  readonly tool: string
  readonly arguments: Record<string, unknown>
}

/** `true` approves a call. `false` refuses it, and so does a string, which is the reason. */
export type Decision = boolean | string

/** A call that reached its tool. */
export interface ToolCall {
  readonly tool: string
  readonly arguments: Record<string, unknown>
  /** What the tool threw. */
  error?: unknown
}

/** The end of a run, or the point at which it waits for approval. */
export interface Outcome {
  /** The program ended without an error. It is false while calls wait. */
  readonly ok: boolean
  /** What to send the model: the output, and then the last value, the traceback or the calls that wait. */
  readonly text: string
  /** The value of the last expression, converted when it is first read. That throws if it cannot cross. */
  readonly value: unknown
  /** The error behind a traceback. */
  readonly error: MontyError | undefined
  /** The files of the workspace that this run created or changed. */
  readonly files: Map<string, Uint8Array>
  /** The figures that it showed, as PNG. */
  readonly images: Uint8Array[]
  readonly approvals: Approval[]
  readonly calls: ToolCall[]
}

/** Its `value` is not enumerable, so that logging or copying an outcome converts nothing. */
export function outcomeOf(parts: Omit<Outcome, 'value'>, convert: () => unknown): Outcome {
  let converted: [unknown] | undefined
  return Object.defineProperty(parts, 'value', { get: () => (converted ??= [convert()])[0] }) as Outcome
}
