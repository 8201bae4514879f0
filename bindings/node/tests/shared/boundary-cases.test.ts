/** The cases in `tests/boundary`, which every binding runs against the same host. */

import { ClassInstance, ClassType, ExternalModule, PythonError } from 'montane'
import { test } from 'vitest'

import { checkout, hasSharedMemory, readFiles } from '../support/index.js'

const files = await readFiles('tests/boundary', '.py')
const programs = new Map(files.map(([name, bytes]) => [name, new TextDecoder().decode(bytes)]))
const cases = [...programs].flatMap(([file, source]) =>
  [...source.matchAll(/^(async )?def (test_\w+)/gm)].map(([, isAsync, name]) => {
    return { file, name, source, call: `${isAsync ? 'await ' : ''}${name}()` }
  }),
)

class Account {
  static CURRENCY = 'EUR'
  balance = 10
  pin = 1234
  _secret = 'hidden'

  constructor(readonly owner: string) {}

  deposit(amount: number) {
    if (amount < 0) throw new PythonError('ValueError', 'negative deposit')
    return (this.balance += amount)
  }

  statement() {
    return Promise.resolve(`${this.owner}: ${this.balance}`)
  }

  twin() {
    return [new Account(this.owner)]
  }

  close() {}

  static bank() {
    return 'Alpine'
  }
}
Object.assign(Reflect.get(Account.prototype, 'deposit'), { description: 'Add to the balance.' })

class Vault {}

function numbered(value: number) {
  return function number() {
    return value
  }
}

function ring() {
  const items: unknown[] = []
  items.push(items)
  return items
}

function lookup() {
  const account = new Account('Noor')
  const allowedMethods = ['deposit', 'statement', 'twin']
  return {
    echo: Object.assign((value: unknown) => value, { description: 'Give the value back.' }),
    later: (value: unknown) => Promise.resolve(value),
    ring,
    keywords: (keywords: unknown) => keywords,
    adder: (first: number) => (second: number) => first + second,
    numbered: [numbered(1), numbered(2)],
    number: numbered(9),
    format: (text: string) => `host ${text}`,
    id: 7,
    LIMIT: 3,
    account: new ClassInstance(account, { eagerAttrs: ['owner'], lazyAttrs: ['balance'], allowedMethods }),
    mislisted: new ClassInstance(account, { lazyAttrs: ['close'], allowedMethods: ['absent', 'pin'] }),
    is_the_account: (value: unknown) => value === account,
    Account: new ClassType(Account, {
      init: true,
      eagerAttrs: ['CURRENCY'],
      allowedMethods: 'all',
      instanceEagerAttrs: ['owner'],
      instanceAllowedMethods: ['deposit'],
    }),
    Vault: new ClassType(Vault),
  }
}

test.for(cases)('$file: $name', async ({ name, source, call }, { skip }) => {
  skip(!hasSharedMemory && name?.endsWith('_in_place') === true)
  const text = new ExternalModule({ shout: (words: string) => words.toUpperCase() })
  const externalModules = { kit: new ExternalModule({ LIMIT: 3, _token: 'hidden', text }), broken: () => 1 as never }
  const session = await checkout({ externalModules })
  await session.feedRun(programs.get('support.py')!)
  await session.feedRun(source)
  await session.feedRun(call, { externalLookup: lookup() })
})
