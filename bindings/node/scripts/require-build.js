// Without this, packing before a build would make an empty package and say nothing.

import { existsSync } from 'node:fs'

const missing = ['dist/node/index.js', 'dist/wasm/montane.wasm', 'native'].filter((path) => !existsSync(path))
if (missing.length > 0) throw new Error(`the package lacks ${missing.join(', ')}: run \`npm run build\` first`)
