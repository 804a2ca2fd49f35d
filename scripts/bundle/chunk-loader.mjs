// Ships at the top of the bundle's entries, and runs its chunks: see cached-scripts.mjs.
const { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } =
  process.getBuiltinModule('node:fs')
const { join } = process.getBuiltinModule('node:path')
const { Script } = process.getBuiltinModule('node:vm')
const debug = process.getBuiltinModule('node:util').debuglog('hutch')

/** @type {string | undefined} */
let cacheFolder
/** A cache holds the functions that one run called, so a talk with the agent has its own. */
const purpose = /^(agent|-m|--message)$/.test(process.argv[2] ?? '') ? 'agent' : 'other'

/** @type {Map<string, Promise<object>>} */
const loaded = new Map()

/** Compiled code is run unchecked, so it is kept only in a folder that no other user could have written to. */
// biome-ignore lint/correctness/noUnusedVariables: the command's entry calls it
function switchCacheOn() {
  if (process.env.NODE_DISABLE_COMPILE_CACHE) return
  // Windows has no user ids, and gives each user a temporary folder of their own.
  const user = process.getuid?.()
  const folder = join(process.getBuiltinModule('node:os').tmpdir(), `hutch-cache-${user ?? 'user'}`)
  try {
    if (!lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { mode: 0o700 })
    const found = lstatSync(folder)
    if (!found.isDirectory() || (user !== undefined && (found.uid !== user || found.mode & 0o077))) return
  } catch {
    return
  }
  cacheFolder = folder
  // For plugins, which Node loads.
  const modules = /** @type {{ enableCompileCache?(folder: string): unknown }} */ (
    process.getBuiltinModule('node:module')
  )
  modules.enableCompileCache?.(folder)
}

/** @param {string} path */
function readCache(path) {
  try {
    return readFileSync(path)
  } catch {
    return undefined
  }
}

/** @param {string} path @param {Buffer} data */
function writeCache(path, data) {
  const partial = `${path}.${process.pid}`
  try {
    writeFileSync(partial, data, { mode: 0o600, flag: 'wx' })
    renameSync(partial, path)
  } catch {
    // A full or read-only disk costs only time.
    try {
      rmSync(partial)
    } catch {}
  }
}

/** V8 drops code that has not run for a while, so a long run stores its cache early, and not at its end. */
const earlyMs = 2000

/** @param {string} path @param {import('node:vm').Script} script */
function storeLater(path, script) {
  let stored = 0
  function store() {
    const data = script.createCachedData()
    if (data.length > stored) writeCache(path, data)
    stored = data.length
  }
  setTimeout(store, earlyMs).unref()
  atExit.push(() => performance.now() < 10 * earlyMs && store())
}

/** @type {(() => unknown)[]} */
const atExit = []
process.on('exit', (code) => {
  // A run that failed may have called little of what the next one needs.
  if (code === 0) for (const store of atExit) store()
})

/** @param {string} name */
async function run(name) {
  const filename = join(import.meta.dirname, `${name}.script`)
  // The name has a hash of the content in it.
  const cache = cacheFolder && join(cacheFolder, `${process.version}-${process.arch}-${purpose}-${name}`)
  const cachedData = cache ? readCache(cache) : undefined
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData })
  const cached = script.cachedDataRejected === false
  if (cache && !cached) storeLater(cache, script)
  debug('%s %s', cached ? 'cached' : 'compiled', filename)
  const meta = { url: new URL(`${name}.js`, import.meta.url).href, filename, dirname: import.meta.dirname }
  return script.runInThisContext()(load, (/** @type {string} */ specifier) => import(specifier), meta)
}

/** Runs a chunk once, and gives its exports. @param {string} name */
function load(name) {
  if (!loaded.has(name)) loaded.set(name, run(name))
  return loaded.get(name)
}
