import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { extname } from 'node:path'

import { chromium, type Page } from 'playwright'
import { afterAll, expect, onTestFinished, test } from 'vitest'

import { CHROMIUM } from '../support/chromium.js'

const TYPES: Record<string, string> = { '.css': 'text/css', '.html': 'text/html', '.js': 'text/javascript' }
const [DESKTOP, PHONE] = [
  { width: 1180, height: 620 },
  { width: 375, height: 667 },
]

// As plain a server as any: no ranges, no isolation, and no type for WebAssembly.
const server = createServer((request, response) => {
  const { pathname } = new URL(request.url!, 'http://localhost')
  readFile(new URL(`../../../..${pathname}`, import.meta.url)).then(
    (body) => response.setHeader('content-type', TYPES[extname(pathname)] ?? 'application/octet-stream').end(body),
    () => response.writeHead(404).end(),
  )
}).listen(0, '127.0.0.1')
await once(server, 'listening')
const browser = await chromium.launch(CHROMIUM)

afterAll(async () => {
  server.close()
  await browser.close()
})

async function open(prepare?: (page: Page) => Promise<unknown>, viewport = DESKTOP) {
  const page = await browser.newPage({ viewport })
  onTestFinished(() => page.close())
  await prepare?.(page)
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/examples/playground/index.html`)
  const type = (code: string) => page.fill('.cm-content', code)
  return {
    page,
    type,
    reaches: (status: string) => page.locator('#status', { hasText: status }).waitFor({ timeout: 50_000 }),
    output: () => page.innerText('#output'),
    look: async (name: string) =>
      process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` }),
    async run(code: string) {
      await type(code)
      await page.click('#run')
    },
    async runExample(name: string) {
      await page.waitForSelector('.cm-content')
      await page.selectOption('#example', name)
      await page.click('#run')
    },
    async answer(text: string) {
      await page.fill('#calls input', text)
      await page.click('#calls .main')
    },
  }
}

test('a program calls tools, and what it prints stays text', async () => {
  const { run, runExample, reaches, output } = await open()
  await runExample('tools')
  await reaches('Finished')
  expect(await output()).toContain("12 x coffee   38.40\n  1 x cocoa     2.90\n[('coffee', 12)]")
  await run("print('<b>text</b>')\nlist_ordres()")
  await reaches('Failed')
  expect(await output()).toMatch(/^<b>text<\/b>\nTraceback.*line 2.*NameError.*list_orders/s)
})

test('a dump goes on after a reload with its own source, and the editor keeps its text', async () => {
  const { page, type, runExample, reaches, output, look } = await open()
  await runExample('approval')
  await reaches('Waiting')
  await look('approval')
  await type('edited = True')
  await page.click('#save')
  await reaches('Saved')
  await page.reload()
  await page.click('#load')
  await page.locator('#calls .main:enabled').dblclick()
  await page.locator('#calls pre', { hasText: 'order_id=3' }).waitFor()
  await page.getByText('Refuse', { exact: true }).click()
  await reaches('Finished')
  expect(await output()).toMatch(/^order 2 is refunded\s+refund\(\) was not approved/)
  expect(await page.innerText('.cm-content')).toBe('edited = True')
})

test('questions and answers keep their Python values, and fit a phone', async () => {
  const { page, run, answer, reaches, output, look } = await open(undefined, PHONE)
  await run("print('before')\nask(1.0, float('inf'), long='x' * 999)")
  await reaches('Waiting')
  expect(await page.innerText('#calls pre')).toMatch(/^ask\(1.0, inf, long='x+'\)$/)
  await answer('two')
  await page.locator('.problem', { hasText: 'Text needs quotes' }).waitFor()
  await look('phone')
  for (const selector of ['#output', '.problem', '#calls .main']) {
    const box = (await page.locator(selector).boundingBox())!
    expect([box.height > 20, box.y + box.height <= PHONE.height, box.x + box.width <= PHONE.width]).not.toContain(false)
  }
  await answer('[2.0, 123456789012345678901]')
  await reaches('Finished')
  expect(await output()).toContain('[2.0, 123456789012345678901]')
})

test('floods do not freeze the page, and stopping or exiting is no failure', async () => {
  const { page, run, reaches, output } = await open()
  for (const code of ['import sys\nwhile True: print(1); print(2, file=sys.stderr)', 'ask()']) {
    await run(code)
    await page.waitForTimeout(700)
    await page.click('#stop')
    await reaches('Stopped')
  }
  await run('list(range(10**6))')
  await reaches('Finished')
  expect((await output()).length).toBeLessThanOrEqual(50_000)
  await run('exit()')
  await reaches('Finished')
})

test('a file that is added becomes a chart', async () => {
  const { page, runExample, reaches, output, look } = await open()
  await page.waitForSelector('.cm-content')
  await page.setInputFiles('#upload', {
    name: 'rain.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from('day,rain\n1,4\n2,7\n3,1'),
  })
  await runExample('chart')
  await reaches('Finished')
  expect(await output()).toMatch(/rain\s+count\s+3.0\s+mean\s+4.0/)
  expect(
    await page
      .locator('#output img')
      .evaluate((image: HTMLImageElement) => image.decode().then(() => image.naturalWidth)),
  ).toBeGreaterThan(400)
  await look('chart')
})

test('a missing build and denied storage are explained', async () => {
  await (await open((page) => page.route('**/dist/main.js', (route) => route.abort()))).reaches('npm run build')
  const deny = () => Object.defineProperty(window, 'localStorage', { get: () => JSON.parse('denied') })
  const { run, reaches } = await open((page) => page.addInitScript(deny))
  await reaches('denies this page storage')
  await run('1')
  await reaches('Finished')
})
