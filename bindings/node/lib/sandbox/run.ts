/** Takes a feed from one outcome to the next. */

import { PythonError } from '../errors.js'
import type { FunctionSnapshot, FutureSnapshot, Snapshot } from '../snapshots.js'
import { Tasks } from '../tasks.js'
import type { Agent, Waiting } from './agent.js'
import { toJson } from './json.js'
import type { Decision, ToolCall } from './outcome.js'
import type { Arguments, HostTool, Toolset } from './toolset.js'

/** What outlasts a run. */
export interface Conversation {
  readonly agent: Agent
  readonly tools: Toolset
  /** The name of the host function that every tool calls. */
  readonly callName: string
  /** The arguments of the calls that wait, by call id. */
  readonly held: Map<number, Arguments>
}

export class Run {
  readonly calls: ToolCall[] = []
  /** The pause that the feed is at, unless it is running. */
  step: Snapshot | undefined
  readonly #tasks = new Tasks<string>()
  readonly #running = new Set<number>()

  constructor(
    private readonly conversation: Conversation,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.#tasks.interrupt())
  }

  /** Goes on to the end of the feed, or to a pause at which nothing is left but to wait for approval. */
  async advance(first: Promise<Snapshot> | Snapshot): Promise<void> {
    for (let following: typeof first | undefined = first; following;) {
      this.step = undefined
      const step: Snapshot = (this.step = await following)
      if (step.kind === 'complete') return
      const resume = await this.#consider(step)
      this.signal.throwIfAborted()
      following = resume?.()
    }
  }

  /** How to go on from a pause, or `undefined` if the program has to wait there. */
  async #consider(step: Exclude<Snapshot, { kind: 'complete' }>): Promise<(() => Promise<Snapshot>) | undefined> {
    if (step.kind === 'future') return this.#settle(step)
    if (step.kind === 'nameLookup') return () => step.resume()
    const isATool = step.functionName === this.conversation.callName && !step.isOsFunction
    return isATool ? this.#call(step) : () => step.resumeAuto()
  }

  async #call(step: FunctionSnapshot): Promise<(() => Promise<Snapshot>) | undefined> {
    const { agent, tools } = this.conversation
    const [tool, given] = [tools.find(step.args[0]), step.args[1]]
    if (!tool || typeof given !== 'string') {
      return () => step.resume({ exception: new PythonError('NameError', 'the sandbox no longer has this tool') })
    }
    const started = () => step.resumeStarted()
    const input = await this.#unlessAborted(this.#admit(step.callId, tool, given))
    if (input === undefined) {
      if (tool.isAsync) return started
      agent.ask('keep', await step.pendingCallIds())
      return undefined
    }
    if (tool.isAsync) {
      this.#start(step.callId, typeof input === 'string' ? Promise.resolve(input) : this.#execute(tool, input))
      return started
    }
    const returnValue = typeof input === 'string' ? input : await this.#unlessAborted(this.#execute(tool, input))
    return () => step.resume({ returnValue })
  }

  /** The arguments of a call that may start, the answer to one that fails, or `undefined` for one that now waits. */
  async #admit(callId: number, tool: HostTool, given: string): Promise<Arguments | string | undefined> {
    const { agent, tools, held } = this.conversation
    try {
      const input = await tool.validate(given)
      if (!(await tool.needsApproval(input))) return input
      this.signal.throwIfAborted()
      const summary = Object.entries(structuredClone(input)).map(([name, value]) => `${name}=${toJson(value)}`)
      agent.ask('hold', callId, tool.name, tool.isAsync, given, toJson(input), summary.join(', '))
      held.set(callId, input)
      return undefined
    } catch (error) {
      return tools.failure(error)
    }
  }

  /** It never rejects. */
  async #execute(tool: HostTool, input: Arguments): Promise<string> {
    const call: ToolCall = { tool: tool.name, arguments: input }
    this.calls.push(call)
    try {
      return await tool.call(input, { signal: this.signal })
    } catch (error) {
      call.error = error
      return this.conversation.tools.failure(error)
    }
  }

  async #unlessAborted<T>(work: Promise<T>): Promise<T> {
    this.signal.throwIfAborted()
    let stop!: () => void
    const stopped = new Promise<void>((resolve) => (stop = () => resolve()))
    this.signal.addEventListener('abort', stop)
    const result = await Promise.race([work, stopped])
    this.signal.removeEventListener('abort', stop)
    this.signal.throwIfAborted()
    return result as T
  }

  #start(callId: number, answer: Promise<string>): void {
    this.#running.add(callId)
    this.#tasks.start(callId, answer)
  }

  /** The answers of those of these running calls that are done, once there is one. */
  async #collect(callIds: number[], timeout: number): Promise<[number, string][]> {
    const answers = await this.#tasks.wait(callIds, timeout)
    this.signal.throwIfAborted()
    for (const callId of answers.keys()) this.#running.delete(callId)
    return [...answers]
  }

  async #settle(step: FutureSnapshot): Promise<(() => Promise<Snapshot>) | undefined> {
    const { agent } = this.conversation
    const waiting = agent.ask('keep', step.pendingCallIds)
    let answers = agent.ask('takeAnswers')
    if (answers.length === 0) {
      const awaited = step.pendingCallIds.filter((callId) => this.#running.has(callId))
      if (awaited.length === 0) return waiting > 0 ? undefined : () => step.resumeAuto()
      answers = await this.#collect(awaited, step.timeout ?? Infinity)
    }
    return () => step.resume(Object.fromEntries(answers.map(([callId, returnValue]) => [callId, { returnValue }])))
  }

  /** Starts or refuses the calls that were decided on, and goes on unless the program still waits at a blocking one. */
  async decide(step: Snapshot, decided: Waiting[], decisions: ReadonlyMap<string, Decision>): Promise<void> {
    const { tools, held } = this.conversation
    this.step = step
    for (const [id, callId, name, isAsync] of decided) {
      const [decision, input] = [decisions.get(id), held.get(callId)!]
      held.delete(callId)
      const refusal = () =>
        new PythonError('PermissionError', `${name}() was not approved${decision ? `: ${decision}` : ''}`)
      const answer =
        decision === true ? this.#execute(tools.find(name)!, input) : Promise.resolve(tools.failure(refusal()))
      if (isAsync) {
        this.#start(callId, answer)
      } else {
        // The program is paused at this call, so it is the latest.
        return this.advance((step as FunctionSnapshot).resume({ returnValue: await this.#unlessAborted(answer) }))
      }
    }
    if (step.kind === 'future') await this.advance(step)
  }

  /** Calls that are under way end before the outcome, so that no dump holds half of one. */
  async finishCalls(): Promise<void> {
    for (const callId of this.#running) {
      for (const answer of await this.#collect([callId], Infinity)) this.conversation.agent.ask('keepAnswer', ...answer)
    }
  }
}
