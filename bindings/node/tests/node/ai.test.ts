/** The adapter, under the real SDK and a scripted model. */

import { generateText, stepCountIs } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { Sandbox, tool } from 'montane'
import { sandboxTool, type SandboxToolOptions } from 'montane/ai'
import { expect, test } from 'vitest'
import { z } from 'zod'

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
}

/** In each step the model makes these calls together. It gives what the model was told of them, and of the tool. */
async function converse(steps: unknown[][], options?: SandboxToolOptions) {
  const paid: number[] = []
  const refund = tool({
    description: 'Pay an order back.',
    inputSchema: z.object({ amount: z.number() }),
    needsApproval: true,
    execute: ({ amount }) => paid.push(amount),
  })
  await using sandbox = await Sandbox.create({ tools: { refund } })
  const model: MockLanguageModelV3 = new MockLanguageModelV3({
    doGenerate: () => {
      const step = model.doGenerateCalls.length - 1
      const calls = (steps[step] ?? []).map((code, at) => {
        const input = JSON.stringify({ code })
        return { type: 'tool-call' as const, toolCallId: `${step}-${at}`, toolName: 'run_python', input }
      })
      const finishReason = { unified: calls.length > 0 ? ('tool-calls' as const) : ('stop' as const), raw: undefined }
      const content = calls.length > 0 ? calls : [{ type: 'text' as const, text: 'Done.' }]
      return Promise.resolve({ content, finishReason, usage, warnings: [] })
    },
  })
  const tools = { run_python: await sandboxTool(sandbox, options) }
  expect((await generateText({ model, tools, prompt: 'Help.', stopWhen: stepCountIs(5) })).text).toBe('Done.')
  const { prompt, tools: offered } = model.doGenerateCalls.at(-1)!
  const results = prompt.flatMap((message) => (message.role === 'tool' ? message.content : []))
  return {
    paid,
    offered,
    told: results.map((part) => part.type === 'tool-result' && 'value' in part.output && part.output.value),
  }
}

test('the model is told of the tools, and its calls run in turn in one session', async () => {
  const { offered, told } = await converse([['import time\ntime.sleep(0.05)\nn = 6', 'n * 7'], ['1 / 0'], [1]])
  expect(offered).toMatchObject([
    {
      name: 'run_python',
      description: expect.stringContaining('def refund(amount: float)') as string,
      inputSchema: { required: ['code'] },
    },
  ])
  expect(told).toEqual([
    'The code ran, and printed nothing.',
    '42',
    expect.stringContaining('ZeroDivisionError'),
    expect.stringContaining('code must be a string'),
  ])
})

test('approve decides on each call', async () => {
  const { paid, told } = await converse([['refund(5)\nrefund(500)']], {
    approve: ({ arguments: { amount } }) => Promise.resolve(amount === 5 || 'too much'),
  })
  expect([paid, told]).toEqual([[5], [expect.stringContaining('PermissionError: refund() was not approved: too much')]])
})

test('without it, such calls are refused', async () => {
  const { paid, told } = await converse([['refund(5)']])
  expect([paid, told]).toEqual([[], [expect.stringContaining('nobody is there to approve it')]])
})

test('if it throws, the call never runs and the sandbox goes on', async () => {
  const { paid, told } = await converse([['refund(5)'], ['2']], { approve: () => Promise.reject(new Error('offline')) })
  expect([paid, told]).toEqual([[], ['offline', '2']])
})
