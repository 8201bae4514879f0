import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

const onThePath = ['chromium', 'google-chrome'].flatMap((name) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
)

/** Launch options. `CHROMIUM` names the browser; otherwise it is the one on the PATH, or else Playwright's own. */
export const CHROMIUM = {
  executablePath: process.env.CHROMIUM ?? onThePath.find((path) => existsSync(path)),
  args: ['--disable-gpu', '--disable-quic'],
}
