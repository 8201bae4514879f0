import { playwright } from '@vitest/browser-playwright'
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config'

import { CHROMIUM } from './tests/support/chromium.js'
import * as commands from './tests/support/other-hosts.js'

const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' }

const common = { testTimeout: 60_000, hookTimeout: 60_000, isolate: false, fileParallelism: false }

function inChromium(name: string, include: string[], headers = {}): TestProjectInlineConfiguration {
  const browser = {
    enabled: true,
    headless: true,
    screenshotFailures: false,
    provider: playwright({ launchOptions: CHROMIUM }),
    instances: [{ browser: 'chromium' as const }],
    commands,
  }
  // A dependency that Vite only finds during a run makes it reload the page.
  return { server: { headers }, optimizeDeps: { include: ['zod'] }, test: { ...common, name, include, browser } }
}

export default defineConfig({
  test: {
    projects: [
      { test: { ...common, name: 'node', include: ['tests/{shared,node}/*.test.ts'] } },
      inChromium('wasm', ['tests/{shared,browser}/*.test.ts']),
      // With shared memory, interrupts and host calls inside hooks take another way.
      inChromium('wasm-isolated', ['tests/shared/{control,calls}.test.ts', 'tests/browser/*.test.ts'], ISOLATION),
    ],
  },
})
