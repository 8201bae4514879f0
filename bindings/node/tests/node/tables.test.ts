import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

import { Monty, MontyArray, MontyDataFrame, MontySeries, type MontySession, Sandbox, tool } from 'montane'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { z } from 'zod'

import { as } from '../support/index.js'

const folder = mkdtempSync(join(tmpdir(), 'tables-'))
let pool: Monty
let session: MontySession

beforeAll(async () => {
  const bundle = process.env.STANDARD_BUNDLE ?? join(folder, 'standard.bundle')
  const worker = `native/${process.platform}-${process.arch}/montane`
  if (!process.env.STANDARD_BUNDLE) execFileSync(worker, ['bundle', '--standard', bundle], { stdio: 'ignore' })
  pool = await Monty.create({ packages: [bundle] })
  session = await pool.checkout()
  await session.feedRun('import numpy as np, pandas as pd')
}, 300_000)

afterAll(async () => {
  await pool.close()
  rmSync(folder, { recursive: true })
})

const evaluate = (code: string, value?: unknown) => session.feedRun(code, { inputs: { value } })

test('an array is a typed array with a shape, both ways', async () => {
  const grid = new MontyArray(Float32Array.of(1, 2, 3, 4, 5, 6), [2, 3])
  expect(await evaluate('value.T', grid)).toEqual(new MontyArray(Float32Array.of(1, 4, 2, 5, 3, 6), [3, 2]))
  expect(await evaluate('str(value.dtype), value.sum()', Int16Array.of(1, 2, 3).subarray(1))).toEqual(['int16', 5])
  await expect(evaluate('value', new MontyArray(grid.data, [7]))).rejects.toThrow('reshape')
})

test.each([
  ["np.array(['a', '', 'é😀'])", ['a', '', 'é😀']],
  ['np.array([True, False])', [true, false]],
  ['np.array([1, 2**60])', [1, 2n ** 60n]],
  ['np.ma.array([1.5, 2], mask=[0, 1])', [1.5, null]],
  ["np.array(['1969-12-31T23:59:59.9999', 'NaT'], 'M8[us]')", [new Date(-1), null]],
  ["np.datetime64('2024-02')", [new Date('2024-02-01')]],
  ["np.array([{}, 'a'], object)", [{}, 'a']],
])('%s has plain items, and goes back as it came', async (code, items) => {
  const array = as(MontyArray, await evaluate(code))
  expect(array.toArray()).toEqual(items)
  expect(await evaluate(`repr(value) == repr(np.asanyarray(${code}))`, array)).toBe(true)
})

test('a DataFrame comes by columns, and goes back as it came', async () => {
  const code = `frame = pd.DataFrame({
    'text': ['a', None], 'count': pd.array([None, 2], 'Int64'), 'grade': pd.Categorical(['x', None]),
    'when': pd.date_range('2024-01-01', periods=2, tz='Asia/Tokyo'), 'bin': pd.interval_range(0, 2),
  }, index=pd.MultiIndex.from_tuples([('p', 1), ('q', 2)]))\nframe`
  const frame = as(MontyDataFrame, await evaluate(code))
  expect(frame.index.toArray().join(' ')).toBe('p,1 q,2')
  expect(frame.data.map((column) => column.toArray()[0])).toEqual([
    'a',
    null,
    'x',
    new Date('2023-12-31T15:00Z'),
    [0, 1],
  ])
  expect(frame.column('count')?.toArray()).toEqual([null, 2])
  await evaluate('pd.testing.assert_frame_equal(value, frame)', frame)
})

test('a table is made from plain columns', async () => {
  const frame = MontyDataFrame.from({
    a: [1, 2],
    b: [0.5, null],
    c: ['x', null],
    d: [true, false],
    e: [new Date(0), null],
  })
  const dtypes = ['int64', 'float64', 'str', 'bool', 'datetime64[ms, UTC]']
  expect(await evaluate('list(map(str, value.dtypes))', frame)).toEqual(dtypes)
  expect(as(MontySeries, await evaluate('value * 2', MontySeries.from([1, 2]))).toArray()).toEqual([2, 4])
})

test("a sandbox's tool gets rows and lists", async () => {
  const echo = tool({ inputSchema: z.object({ data: z.unknown() }), execute: (given) => JSON.stringify(given) })
  await using sandbox = await Sandbox.create({ pool, tools: { echo } })
  const code = "import pandas as pd\nframe = pd.DataFrame({'a': [1, None]})\necho([frame, frame.index, frame.a.sum()])"
  expect((await sandbox.run(code)).value).toBe('{"data":[[{"a":1},{"a":null}],[0,1],1]}')
})
