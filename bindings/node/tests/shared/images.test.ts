import { Sandbox } from 'montane'
import { expect, test } from 'vitest'

import { run } from '../support/index.js'

const SHOW = "from _host_os import show_image\nshow_image(b'\\xff\\xd8\\xff', 'image/jpeg')"
const JPEG = Uint8Array.of(255, 216, 255)

test('a picture goes to the callback, and the program learns whether there is one', async () => {
  const shown: unknown[] = []
  expect(await run(SHOW, { imageCallback: (...image) => Promise.resolve(shown.push(image)) })).toBe(true)
  expect(shown).toEqual([[JPEG, 'image/jpeg']])
  expect(await run(SHOW)).toBe(false)
})

test('an outcome has the pictures of its own run', async () => {
  await using sandbox = await Sandbox.create({})
  expect((await sandbox.run(SHOW)).images).toEqual([JPEG])
  expect((await sandbox.run('1')).images).toEqual([])
})
