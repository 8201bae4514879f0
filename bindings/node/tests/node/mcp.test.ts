/** `montane mcp`, as the package's command starts it, between the official TypeScript client and two other servers. */

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, onTestFinished, test } from 'vitest'

const COMMAND = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url))
const UPSTREAM = fileURLToPath(new URL('../../../python/tests/mcp_upstream.py', import.meta.url))
const PYTHON = process.env.PYTHON ?? 'python3'

/** Starts a server that ends with the test, and gives the first line that it prints. */
async function start(program: string, args: string[], stream: 'stdout' | 'stderr'): Promise<string> {
  const server = spawn(program, args)
  onTestFinished(() => void server.kill())
  const [line] = (await once(createInterface(server[stream]), 'line')) as [string]
  return line
}

async function transport(kind: string, config: string) {
  const args = [COMMAND, 'mcp', '--config', config]
  if (kind === 'stdio') return new StdioClientTransport({ command: process.execPath, args })
  const { url } = JSON.parse(await start(process.execPath, [...args, '--listen', '127.0.0.1:0'], 'stderr')) as {
    url: string
  }
  return new StreamableHTTPClientTransport(new URL(url))
}

test.for(['stdio', 'http'])('over %s, code chains two servers and outlives the death of one', async (kind) => {
  const folder = mkdtempSync(join(tmpdir(), 'montane-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const shop = { command: PYTHON, args: [UPSTREAM], needsApproval: ['refund'] }
  const far = { url: await start(PYTHON, [UPSTREAM, '0'], 'stdout') }
  writeFileSync(join(folder, 'servers.json'), JSON.stringify({ mcpServers: { shop, far } }))

  const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: { form: {} } } })
  client.setRequestHandler('elicitation/create', ({ params }) =>
    params.message.includes('7') ? { action: 'accept', content: {} } : { action: 'decline' },
  )
  await client.connect(await transport(kind, join(folder, 'servers.json')))
  onTestFinished(() => client.close())
  const run = async (code: string) => {
    const [block] = (await client.callTool({ name: 'run_python', arguments: { code } })).content
    return block?.type === 'text' ? block.text : undefined
  }

  expect((await client.listTools()).tools[0]?.description).toContain('async def find_orders')
  const chain = "import shop, far\norders = await shop.find_orders(3)\nawait far.greet(str(orders[-1]['total']))"
  expect(await run(chain)).toBe("'hello 3.0'")
  expect(await run('await shop.refund(8)')).toContain('PermissionError')
  expect(await run('await shop.refund(7)')).toBe('[7]')

  const first = await run('await shop.pid()')
  expect(await run('await shop.die()')).toContain('ConnectionError')
  expect(await run(`await shop.pid() != ${first}, await far.greet(str(len(orders)))`)).toBe("(True, 'hello 3')")

  await run("open('note.txt', 'w').write('kept')")
  const [note] = (await client.listResources()).resources
  expect((await client.readResource({ uri: note!.uri })).contents).toMatchObject([{ text: 'kept' }])
})
