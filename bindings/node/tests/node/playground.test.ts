import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { extname } from 'node:path'

import { chromium } from 'playwright'
import { expect, onTestFinished, test } from 'vitest'

import { CHROMIUM } from '../support/chromium.js'

const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript' }

/** As plain a server as any: no bundler, no isolation, and no type for WebAssembly. */
async function serveTheRepository(): Promise<string> {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url!, 'http://localhost')
    readFile(new URL(`../../../..${pathname}`, import.meta.url)).then(
      (body) => response.setHeader('content-type', TYPES[extname(pathname)] ?? 'application/octet-stream').end(body),
      () => response.writeHead(404).end(),
    )
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

test('the playground runs, pauses, resumes after a reload, shows tracebacks and stops', async () => {
  await using browser = await chromium.launch(CHROMIUM)
  const page = await browser.newPage({ viewport: { width: 1180, height: 560 } })
  const reaches = (status: string) => page.locator('#status', { hasText: status }).waitFor()
  const run = async (code: string) => {
    await page.fill('#code', code)
    await page.click('#run')
  }
  await page.goto(`${await serveTheRepository()}/examples/playground/index.html`)
  await page.click('#run')
  await page.click('#save')
  await reaches('Saved')

  await page.reload()
  await page.click('#load')
  await reaches('Paused')
  expect(await page.textContent('#call')).toBe('price_of("coffee", currency="EUR")')
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT })
  await page.fill('#answer', '4')
  await page.click('#resume')
  await reaches('Finished')
  expect(await page.textContent('#output')).toMatch(/^ordered: .*\n12 x coffee = 48.00\n{"item":"coffee","total":48}$/)

  await run("print('<b>text</b>')\n1 / 0")
  await reaches('Failed')
  expect(await page.textContent('#output')).toMatch(/^<b>text<\/b>\nTraceback.*line 2.*ZeroDivisionError/s)

  await run("print('looping')\nwhile True: pass")
  await page.locator('#output', { hasText: 'looping' }).waitFor()
  await page.click('#stop')
  await reaches('Failed')
  expect(await page.textContent('#output')).toContain('KeyboardInterrupt')
})
