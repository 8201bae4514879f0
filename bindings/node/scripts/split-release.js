// Packs a release into the folder that is its argument. Each folder of `native` becomes a package of its own, and an
// optional dependency of `montane`, so that npm installs only the one that fits.

import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

import manifest from '../package.json' with { type: 'json' }

const PACKAGE = fileURLToPath(new URL('..', import.meta.url))
const destination = resolve(process.argv[2] ?? 'release')

/** @param {object} fields @param {Record<string, string>} files Where each goes, by its place in this package. */
function pack(fields, files) {
  const folder = mkdtempSync(join(tmpdir(), 'montane-'))
  const all = { ...files, LICENSE: 'LICENSE', 'THIRD-PARTY-NOTICES.txt': 'THIRD-PARTY-NOTICES.txt' }
  for (const [from, to] of Object.entries(all)) cpSync(join(PACKAGE, from), join(folder, to), { recursive: true })
  // The artifacts of a workflow lose their modes.
  if (readdirSync(folder).includes('montane')) chmodSync(join(folder, 'montane'), 0o755)
  writeFileSync(join(folder, 'package.json'), JSON.stringify(fields, null, 2))
  execFileSync('npm', ['pack', '--silent', '--pack-destination', destination], { cwd: folder, stdio: 'inherit' })
  rmSync(folder, { recursive: true })
}

const { version, license } = manifest
const platforms = readdirSync(join(PACKAGE, 'native'))
mkdirSync(destination, { recursive: true })

for (const platform of platforms) {
  const [os, cpu] = platform.split('-')
  const fields = {
    name: `montane-${platform}`,
    version,
    license,
    description: `The native part of montane for ${platform}`,
  }
  pack({ ...fields, os: [os], cpu: [cpu], ...(os === 'linux' && { libc: ['glibc'] }) }, { [`native/${platform}`]: '.' })
}

const optionalDependencies = Object.fromEntries(platforms.map((platform) => [`montane-${platform}`, version]))
const forDevelopment = { scripts: undefined, devDependencies: undefined, prettier: undefined }
pack({ ...manifest, ...forDevelopment, optionalDependencies }, { dist: 'dist', 'README.md': 'README.md' })
