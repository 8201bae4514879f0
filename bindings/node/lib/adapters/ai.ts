/** A sandbox as a tool of the Vercel AI SDK, version 6 or later. This imports nothing of the SDK. */

import type { Approval, Decision, Outcome } from '../sandbox/outcome.js'
import type { BaseSandbox } from '../sandbox/sandbox.js'
import type { Schema } from '../sandbox/tool.js'

export interface SandboxToolOptions {
  /** Decides on each call that needs approval. Without it, such calls are refused. */
  approve?: ((approval: Approval) => Decision | PromiseLike<Decision>) | undefined
}

export interface SandboxTool {
  readonly description: string
  readonly inputSchema: Schema<{ code: string }>
  readonly execute: (input: { code: string }, options?: { abortSignal?: AbortSignal | undefined }) => Promise<string>
}

const jsonSchema = () => ({
  type: 'object',
  properties: { code: { type: 'string', description: 'The Python program to run.' } },
  required: ['code'],
  additionalProperties: false,
})

const inputSchema: Schema<{ code: string }> = {
  '~standard': {
    version: 1,
    vendor: 'montane',
    validate(input) {
      const code = (input as { code?: unknown } | null)?.code
      return typeof code === 'string' ? { value: { code } } : { issues: [{ message: 'code must be a string' }] }
    },
    jsonSchema: { input: jsonSchema, output: jsonSchema },
  },
}

/** The last run that each sandbox was given. The SDK starts a model's calls together, and they must run in turn. */
const queues = new WeakMap<BaseSandbox, Promise<unknown>>()

/** Its result is the text of the run. */
export async function sandboxTool(sandbox: BaseSandbox, options: SandboxToolOptions = {}): Promise<SandboxTool> {
  const { approve = () => 'nobody is there to approve it' } = options

  async function decide(signal: AbortSignal | undefined): Promise<Outcome> {
    const decisions = new Map<string, Decision>()
    for (const approval of sandbox.approvals) decisions.set(approval.id, await approve(approval))
    return sandbox.resume(decisions, { signal })
  }

  async function run(code: string, signal: AbortSignal | undefined): Promise<string> {
    // An earlier call may have been aborted, or `approve` may have thrown, while calls waited.
    while (sandbox.approvals.length > 0) {
      await sandbox.resume(new Map(sandbox.approvals.map(({ id }) => [id, false])), { signal })
    }
    const texts = [(await sandbox.run(code, { signal })).text]
    while (sandbox.approvals.length > 0) texts.push((await decide(signal)).text)
    return texts.filter(Boolean).join('\n') || 'The code ran, and printed nothing.'
  }

  return {
    description: await sandbox.instructions(),
    inputSchema,
    execute({ code }, { abortSignal } = {}) {
      const start = () => run(code, abortSignal)
      const turn = (queues.get(sandbox) ?? Promise.resolve()).then(start, start)
      queues.set(sandbox, turn)
      return turn
    },
  }
}
