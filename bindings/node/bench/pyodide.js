// Start-up and a numpy program, beside Pyodide: `node bench/pyodide.js MONTANE FOLDER`.
//
// FOLDER has `npm install pyodide` and a numpy wheel for it. A time is the best of five new processes, by the clock.

import { execFileSync } from 'node:child_process'
import { readFileSync, readdirSync } from 'node:fs'
import { resolve } from 'node:path'

const [montane = '', folder = ''] = process.argv.slice(2)
const wheel = resolve(folder, readdirSync(folder).find((name) => name.endsWith('.whl')) ?? 'numpy.whl')

const PROGRAMS = {
  'A first result': 'print(1 + 2)',
  '`import numpy`': 'import numpy',
  '`numpy_kmeans.py`': readFileSync(new URL('../../../bench/numpy_programs/numpy_kmeans.py', import.meta.url), 'utf8'),
}

const IN_PYODIDE = `
  const [code, wheel] = process.argv.slice(1)
  const pyodide = await (await import('pyodide')).loadPyodide()
  if (code.includes('numpy')) await pyodide.loadPackage(wheel)
  pyodide.runPython(code)`

/** @param {string} program @param {string[]} args */
function best(program, args) {
  const times = Array.from({ length: 5 }, () => {
    const start = performance.now()
    execFileSync(program, args, { cwd: folder })
    return performance.now() - start
  })
  return `${Math.min(...times).toFixed(0)} ms`
}

for (const [name, code] of Object.entries(PROGRAMS)) {
  const theirs = best(process.execPath, ['--input-type=module', '-e', IN_PYODIDE, code, wheel])
  console.log(`| ${name} | ${best(resolve(montane), ['-c', code])} | ${theirs} |`)
}
