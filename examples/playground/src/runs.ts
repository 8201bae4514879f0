/** Runs programs, each in a new sandbox, and keeps the page's controls in step with them. */

import { type Monty, MontyRuntimeError, type Outcome, Sandbox } from 'montane/wasm'

import ask from './ask.py'
import { showCalls } from './calls.js'
import * as output from './output.js'
import { button, messageOf, say } from './page.js'
import type { Saved } from './storage.js'
import { toolsWith } from './tools.js'

const LIMITS = { maxFeedDurationSecs: 60, maxMemory: 768e6 }

function endingOf({ ok, error, approvals }: Outcome): string {
  if (approvals.length > 0) return 'Waiting for you'
  return ok || (error instanceof MontyRuntimeError && error.typeName === 'SystemExit') ? 'Finished' : 'Failed'
}

export class Runs {
  #sandbox: Sandbox | undefined
  #typed = ''
  #stop: AbortController | undefined

  constructor(private readonly pool: Monty) {
    this.#show('Ready')
  }

  get #options() {
    return { pool: this.pool, tools: toolsWith(() => this.#typed), limits: LIMITS, maxText: 50_000 }
  }

  start(source: string, files: ReadonlyMap<string, Uint8Array>): Promise<void> {
    return this.#advance(async (signal) => {
      const sandbox = await this.#replace(() => Sandbox.create({ ...this.#options, files }))
      await sandbox.run(ask, { signal })
      return sandbox.run(source, { signal })
    })
  }

  load(saved: Saved): Promise<void> {
    return this.#advance(async () => {
      await this.#replace(() => Sandbox.load(saved.dump, this.#options))
      output.addText(saved.output)
      return undefined
    })
  }

  async save(): Promise<Saved> {
    return { output: output.text(), dump: await this.#sandbox!.dump() }
  }

  async stop(): Promise<void> {
    if (this.#stop) return this.#stop.abort()
    await this.#close()
    this.#show('Stopped')
  }

  async #close(): Promise<void> {
    const sandbox = this.#sandbox
    this.#sandbox = undefined
    await sandbox?.close()
  }

  async #replace(open: () => Promise<Sandbox>): Promise<Sandbox> {
    await this.#close()
    output.clear()
    return (this.#sandbox = await open())
  }

  readonly #decide = (id: string, approves: boolean, typed: string): void => {
    this.#typed = typed
    void this.#advance((signal) => this.#sandbox!.resume({ [id]: approves }, { signal }))
  }

  async #advance(step: (signal: AbortSignal) => Promise<Outcome | undefined>): Promise<void> {
    if (this.#stop) return
    const { signal } = (this.#stop = new AbortController())
    this.#show('Running…')
    let ending: string
    try {
      const outcome = await step(signal)
      if (outcome) output.addOutcome(outcome)
      ending = outcome ? endingOf(outcome) : 'Waiting for you'
    } catch (error) {
      if (!signal.aborted) output.addText(messageOf(error), 'failed')
      ending = signal.aborted ? 'Stopped' : 'Failed'
      await this.#close()
    }
    this.#stop = undefined
    this.#show(ending)
  }

  #show(status: string): void {
    const isRunning = this.#stop !== undefined
    const approvals = isRunning ? [] : (this.#sandbox?.approvals ?? [])
    button('run').disabled = button('load').disabled = isRunning
    button('save').disabled = approvals.length === 0
    button('stop').disabled = !isRunning && approvals.length === 0
    showCalls(approvals, this.#decide)
    say(status)
  }
}
