// Builds the package in place: `node scripts/build.js [typescript] [native] [wasm] [playground]`, by default all.
//
// MONTANE_WORKER names a `montane` executable to ship, in place of building the one that the wheel has.

import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

const PACKAGE = fileURLToPath(new URL('..', import.meta.url))
const ROOT = join(PACKAGE, '../..')
const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target')
const WASM = 'wasm32-unknown-unknown'

/** @param {string} program @param {string[]} args @param {NodeJS.ProcessEnv} env */
function run(program, args, env = {}) {
  execFileSync(program, args, { cwd: PACKAGE, stdio: 'inherit', env: { ...process.env, ...env } })
}

/**
 * Removing first keeps a running worker or Node on its old file.
 * @param {string} source @param {string} place
 */
function install(source, place) {
  const destination = join(PACKAGE, place)
  mkdirSync(dirname(destination), { recursive: true })
  rmSync(destination, { force: true })
  copyFileSync(source, destination)
}

function typescript() {
  run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'])
  for (const name of ['LICENSE', 'THIRD-PARTY-NOTICES.txt']) install(join(ROOT, name), name)
}

function native() {
  const folder = `native/${process.platform}-${process.arch}`
  const worker = process.platform === 'win32' ? 'montane.exe' : 'montane'
  if (!process.env.MONTANE_WORKER) {
    run('cargo', ['build', '--locked', '--release', '-p', 'montane-cli', '--all-features'])
  }
  install(process.env.MONTANE_WORKER ?? join(TARGET, 'release', worker), `${folder}/${worker}`)

  run('cargo', ['build', '--locked', '--profile', 'extension', '-p', 'montane-node'])
  const library = process.platform === 'darwin' ? 'libmontane_node.dylib' : 'libmontane_node.so'
  install(
    join(TARGET, 'extension', process.platform === 'win32' ? 'montane_node.dll' : library),
    `${folder}/montane.node`,
  )
}

/** The Rust on the PATH if it has the target. Otherwise conda-forge's, which micromamba installs under `target`. */
function wasmToolchain() {
  const libraries = execFileSync('rustc', ['--print', 'target-libdir', '--target', WASM], { encoding: 'utf8' })
  if (existsSync(libraries.trim())) return {}
  const prefix = join(TARGET, 'wasm-toolchain')
  if (!existsSync(join(prefix, 'bin/cargo'))) {
    try {
      run('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'rust=1.96.0', `rust-std-${WASM}`])
    } catch (cause) {
      throw new Error(`Rust lacks its WebAssembly target: run \`rustup target add ${WASM}\``, { cause })
    }
  }
  return { PATH: `${join(prefix, 'bin')}${delimiter}${process.env.PATH}` }
}

function wasm() {
  // A folder of its own, so that two toolchains do not rebuild each other's work.
  const folder = join(TARGET, 'wasm')
  const args = ['--locked', '--release', '-p', 'montane-node', '--target', WASM, '--target-dir', folder]
  // Without link-time optimisation, this target's linker leaves out the modules that only register themselves.
  const env = { ...wasmToolchain(), CARGO_PROFILE_RELEASE_LTO: 'thin' }
  for (const [name, features] of Object.entries({ montane: '', 'montane-data': 'data' })) {
    run('cargo', ['rustc', ...args, '--features', features, '--', '-Cstrip=symbols'], env)
    install(join(folder, WASM, 'release/montane_node.wasm'), `dist/wasm/${name}.wasm`)
  }
}

/** The page's script, and the standard set for it to import. */
async function playground() {
  const folder = join(ROOT, 'examples/playground')
  const { build } = await import('esbuild')
  await build({
    entryPoints: [join(folder, 'src/main.ts')],
    outdir: join(folder, 'dist'),
    bundle: true,
    minify: true,
    format: 'esm',
    loader: { '.py': 'text' },
    external: ['montane/wasm'],
    tsconfigRaw: {},
    nodePaths: [join(PACKAGE, 'node_modules')],
  })
  run(process.execPath, ['dist/node/cli.js', 'bundle', '--standard', join(folder, 'dist/standard.bundle')])
}

const PARTS = new Map(Object.entries({ typescript, native, wasm, playground }))

for (const name of process.argv.length > 2 ? process.argv.slice(2) : PARTS.keys()) {
  const build = PARTS.get(name)
  if (!build) throw new Error(`there is no part '${name}': the parts are ${[...PARTS.keys()].join(', ')}`)
  await build()
}
