import * as montane from 'montane'
import { expect, test } from 'vitest'

import { as, checkout, rejection, run } from '../support/index.js'

const { MontyDate, MontyDateTime, MontyTime, MontyTimeDelta, MontyTimeZone, MontyZoneInfo } = montane

const IMPORTS = 'import collections, datetime, decimal, fractions, pathlib, uuid, zoneinfo\n'

test.for<[string, unknown]>([
  ['None', null],
  ['...', montane.ELLIPSIS],
  ['True', true],
  ['-7', -7],
  ['2**31', 2 ** 31],
  ['-2**52 - 1', -(2 ** 52) - 1],
  ['2**53 - 1', Number.MAX_SAFE_INTEGER],
  ['2**53', 2n ** 53n],
  ['-2**63', -(2n ** 63n)],
  ['-7**200', -(7n ** 200n)],
  ['0.5', 0.5],
  ['-0.0', -0],
  ['1e300', 1e300],
  ["float('inf')", Infinity],
  ["float('nan')", NaN],
  ['complex(1, -2)', new montane.MontyComplex(1, -2)],
  ["''", ''],
  ["'\\ufeffé😀\\0'", '\ufeffé😀\0'],
  ["'a\\udc80😀\\ud800'", 'a\udc80😀\ud800'],
  ["'long é' * 5000", 'long é'.repeat(5000)],
  ["b'\\0\\xff'", Uint8Array.of(0, 255)],
  ["[1, ['a', []]]", [1, ['a', []]]],
  ["{'a': {'b': None}, '': {}}", { a: { b: null }, '': {} }],
  [
    "{'a': 1, 2: 3, (4, 5): 6}",
    new Map<unknown, number>([
      ['a', 1],
      [2, 3],
      [[4, 5], 6],
    ]),
  ],
  ['{(1, frozenset({2}))}', new Set([[1, new Set([2])]])],
  ["decimal.Decimal('1.10')", new montane.MontyDecimal('1.10')],
  ['fractions.Fraction(1, 3)', new montane.MontyFraction(1, 3)],
  ['range(1, 10, 2)', new montane.MontyRange(1, 10, 2)],
  ['datetime.date(2026, 2, 3)', new MontyDate(2026, 2, 3)],
  ['datetime.time(1, 2, 3, 4)', new MontyTime(1, 2, 3, 4)],
  ['datetime.timedelta(-1, 2, 3)', new MontyTimeDelta(-1, 2, 3)],
  [
    "datetime.datetime(2026, 2, 3, 4, 5, 6, 7, datetime.timezone(datetime.timedelta(hours=1), 'CET'))",
    new MontyDateTime(2026, 2, 3, 4, 5, 6, 7, new MontyTimeZone(new MontyTimeDelta(0, 3600), 'CET')),
  ],
  ["zoneinfo.ZoneInfo('Asia/Tokyo')", new MontyZoneInfo('Asia/Tokyo')],
  ["collections.namedtuple('Pair', 'a length')(1, 2)", new montane.MontyNamedTuple('Pair', ['a', 'length'], [1, 2])],
  ["ValueError('no')", new montane.PythonError('ValueError', 'no')],
  ['len', new montane.MontyStdTypeProxy('function', 'len')],
])('%s crosses both ways', async ([source, value]) => {
  const session = await checkout()
  expect(await session.feedRun(IMPORTS + source)).toEqual(value)
  const [given, made] = (await session.feedRun(`repr(value), repr(${source})`, { inputs: { value } })) as string[]
  expect(given).toBe(made)
})

test.for<[string, unknown]>([
  ['(1, 2)', [1, 2]],
  ['2.0', 2],
  ["bytearray(b'a')", Uint8Array.of(97)],
  ['frozenset({1})', new Set([1])],
  ["pathlib.Path('/a/b')", '/a/b'],
  ['uuid.UUID(int=255)', '00000000-0000-0000-0000-0000000000ff'],
])('%s arrives as the nearest JavaScript value', async ([source, value]) => {
  expect(await run(IMPORTS + source)).toEqual(value)
})

test.for<[string, unknown]>([
  ['None', undefined],
  ['5', 5n],
  ['(1, [2])', montane.tuple([1, [2]])],
  ["{'a': 1}", new Map([['a', 1]])],
  ["{'a': 1}", Object.assign(Object.create(null), { a: 1 })],
  ["b'\\x00'", new ArrayBuffer(1)],
  ["b'\\x02'", Uint8Array.of(1, 2, 3).subarray(1, 2)],
  ['datetime.datetime(2026, 1, 2, 3, 4, 5, 6000, tzinfo=datetime.timezone.utc)', new Date('2026-01-02T03:04:05.006Z')],
])('%s is made from a JavaScript value', async ([repr, value]) => {
  expect(await run('repr(value)', { inputs: { value } })).toBe(repr)
})

test('a MontyPath is a path inside', async () => {
  expect(await run('path.suffix', { inputs: { path: new montane.MontyPath('/a/b.txt') } })).toBe('.txt')
})

test.for(['2026-03-08T02:30', '2026-03-08T03:30', '2026-11-01T01:30', '2026-11-01T02:30', '0050-07-01T12:00'])(
  'toDate agrees with Python about %s in New York',
  async (text) => {
    const code = `${IMPORTS}
moment = datetime.datetime.fromisoformat(text)
zones = [zoneinfo.ZoneInfo('America/New_York'), datetime.timezone(datetime.timedelta(hours=-3))]
moments = [moment.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1)]
[(it, it.timestamp()) for it in moments]`
    for (const [moment, timestamp] of (await run(code, { inputs: { text } })) as [unknown, number][]) {
      expect(as(MontyDateTime, moment).toDate().getTime()).toBe(1000 * timestamp)
    }
  },
)

test('keys such as __proto__ stay data', async () => {
  const source = "{'__proto__': {'admin': True}, 'constructor': 1, 'then': 2}"
  const value = (await run(source)) as Record<string, unknown>
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype)
  expect(Object.entries(value)).toEqual([
    ['__proto__', { admin: true }],
    ['constructor', 1],
    ['then', 2],
  ])
  expect(value.admin).toBeUndefined()
  expect(await run('repr(value)', { inputs: { value } })).toBe(source)
  const keywords = await run("f(**{'__proto__': {'admin': True}})", { externalLookup: { f: Object.keys } })
  expect(keywords).toEqual(['__proto__'])
})

test('a host class under the key `then` is never called', async () => {
  const value = await run("{'then': cls}", { inputs: { cls: new montane.ClassType(Date) } })
  expect(value).toEqual(new Map([['then', Date]]))
})

test('dictsAsMaps keeps the order of keys that look like numbers', async () => {
  const value = await run(
    "{'2': f(a=1), '1': {}}",
    { externalLookup: { f: ({ a }: { a: number }) => a } },
    { dictsAsMaps: true },
  )
  expect([...as(Map, value)]).toEqual([
    ['2', 1],
    ['1', new Map()],
  ])
})

test('aliases are kept both ways, and cycles on the way out', async () => {
  const shared = [1]
  expect(await run('a is b[0] and (1,) in c', { inputs: { a: shared, b: [shared], c: new Set([shared]) } })).toBe(true)
  const [first, second] = (await run('x = []\n[x, x]')) as unknown[]
  expect(first).toBe(second)
  const map = as(Map, await run("d = {}\nd['self'] = d\nd['list'] = [d]\nd[1] = d['list']\nd"))
  expect(map.get('self')).toBe(map)
  expect(map.get(1)).toBe(map.get('list'))
  expect(map.get(1)[0]).toBe(map)
})

test('what cannot cross is refused by its place, and the session lives on', async () => {
  const session = await checkout()
  const cycle: unknown[] = []
  cycle.push(cycle)
  const deep = Array.from({ length: 600 }).reduce((inner) => [inner], [])
  const refused: [unknown, string][] = [
    [{ a: [1, new WeakMap()] }, 'inputs["value"]["a"][1] to the sandbox: its class is WeakMap'],
    [class Point {}, 'it is the class Point'],
    [Symbol(), 'it is a symbol'],
    [Promise.resolve(), 'it is a promise'],
    [new Date(NaN), 'invalid date'],
    [cycle, 'it contains itself'],
    [deep, 'nested more than 500 levels deep'],
  ]
  for (const [value, message] of refused) {
    const error = await rejection(session.feedRun('1', { inputs: { value } }))
    expect(as(montane.MontyConversionError, error).message).toContain(message)
  }
  await expect(session.feedRun('x = []\nfor _ in range(600): x = [x]\nx')).rejects.toThrow(montane.MontyError)
  expect(await session.feedRun('6 * 7')).toBe(42)
})

test('an instance of a sandbox class comes back as the original', async () => {
  const session = await checkout()
  const code = 'from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: int\npoint = Point(1)\npoint'
  const proxy = as(montane.MontyClassProxy, await session.feedRun(code))
  expect(proxy).toMatchObject({ name: 'Point', isDataclass: true, attributes: { x: 1 } })
  expect(await session.feedRun('back is point', { inputs: { back: proxy } })).toBe(true)
})

test('seeded random values survive a round trip', async () => {
  let state = 1
  const below = (limit: number) => (state = (state * 48271) % 0x7fffffff) % limit
  const many = <T>(make: () => T) => Array.from({ length: below(5) }, make)
  const text = () =>
    Array.from({ length: below(70) }, () => String.fromCharCode(below(below(9) ? 128 : 0x10000))).join('')
  const makers = [
    text,
    () => (below(1000) - 500) * 2 ** below(44),
    () => (below(1000) + 0.5) * 2 ** (below(200) - 200),
    () => (2n ** 53n + BigInt(below(1000))) << BigInt(below(80)),
    () => Uint8Array.from(many(() => below(256))),
    (depth: number) => many(() => value(depth + 1)),
    (depth: number) => Object.fromEntries(many(() => [text(), value(depth + 1)])),
    (depth: number) =>
      new Map<unknown, unknown>([
        [text(), value(depth + 1)],
        [below(9), value(depth + 1)],
      ]),
  ]
  const value = (depth: number): unknown => makers[below(depth < 4 ? 8 : 5)]!(depth)
  const values = Array.from({ length: 500 }, () => value(0))
  expect(await run('values', { inputs: { values } })).toEqual(values)
})
