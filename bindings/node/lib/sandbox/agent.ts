/** What passes between a sandbox and `src/agent.rs`, which has its stubs, its text and its approvals. */

import type { Flat } from '../options.js'
import { packMessage } from '../packed/pack.js'
import { unpack } from '../packed/unpack.js'
import type { AgentCore } from '../protocol.js'

export type Setup = [code: string, call: string, definitions: string, stubs: string, names: string[]]

/** `given` and `shown` are its arguments as JSON, before and after they were validated. */
export type Waiting = [id: string, callId: number, tool: string, isAsync: boolean, given: string, shown: string]

interface Requests {
  /** The result is a packed `Setup`. */
  open(tools: string, options: Flat): Uint8Array
  instructions(files: string[], mounts: [path: string, isWritable: boolean][], packages: string[]): string
  print(text: string): void
  /** The text so far, which ends with `ending`, or else with the calls that wait. The next one starts empty. */
  finish(ending: string | null): string
  hasInstalled(): boolean
  setInstalled(): void
  hold(callId: number, tool: string, isAsync: boolean, given: string, shown: string, summary: string): void
  waiting(): Waiting[]
  decide(ids: string[]): Waiting[]
  /** Forgets the async calls that are no longer pending, and gives the number of calls that still wait. */
  keep(pending: readonly number[]): number
  keepAnswer(callId: number, answer: string): void
  takeAnswers(): [callId: number, answer: string][]
  endFeed(): void
  save(dump: Uint8Array): Uint8Array
  load(saved: Uint8Array): Uint8Array
}

export class Agent {
  #core: AgentCore | undefined

  constructor(core: AgentCore) {
    this.#core = core
  }

  /** Tools are refused with a `TypeError`, and decisions and dumps with a `RangeError`. */
  ask<Tag extends keyof Requests>(tag: Tag, ...fields: Parameters<Requests[Tag]>): ReturnType<Requests[Tag]> {
    if (!this.#core) throw new Error('the sandbox is closed')
    const [outcome, result] = unpack(this.#core.answer(packMessage([tag, ...fields]))) as [string, never]
    if (outcome !== 'done') throw new (tag === 'open' ? TypeError : RangeError)(result)
    return result
  }

  close(): void {
    this.#core?.close()
    this.#core = undefined
  }
}
