import { CollectString } from 'montane'
import { expect, test } from 'vitest'

import { checkout, readFiles } from '../support/index.js'

/** Those whose host is only `pause`. Between them they hold every opcode, and most states of builtins and the library. */
const NAMES = ['builtins_paused', 'library_objects', 'library_paused', 'opcodes', 'seeded']

test.for(NAMES)('the golden dump %s loads, dumps again and finishes', async (name) => {
  const files = new Map([
    ...(await readFiles('tests/dumps', `${name}.0.dump`)),
    ...(await readFiles('tests/dumps', `${name}.out`)),
  ])
  const first = await checkout()
  await first.loadSnapshot(files.get(`${name}.0.dump`)!)
  const options = { printCallback: new CollectString(), externalLookup: { pause: (value: unknown) => value } }
  let step = await (await checkout()).loadSnapshot(await first.dump(), options)
  while (step.kind !== 'complete') step = await step.resumeAuto()
  expect(options.printCallback.output).toBe(new TextDecoder().decode(files.get(`${name}.out`)))
})
