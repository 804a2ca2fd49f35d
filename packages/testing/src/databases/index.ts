import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { promisify } from 'node:util'

/** A real database server of a test's own, on loopback and in a temporary folder. */
export interface DatabaseServer {
  /** Makes an empty database, and gives its URL. */
  create(): Promise<string>
  /** Shuts it down, keeping its data. */
  stop(): Promise<void>
  /** Starts it again, on the same port. */
  start(): Promise<void>
  /** Shuts it down, and removes its data. */
  close(): Promise<void>
}

/** The servers that can be started. MySQL's programs are in the folder `$MYSQL_BIN`, since MariaDB's go by their names too. */
export type DatabaseKind = 'postgres' | 'mariadb' | 'mysql'

/** The servers refuse to run as root, so root runs them as `nobody`. */
const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined
const run = (program: string, args: string[]) => promisify(execFile)(program, args, { ...user, cwd: '/' })

/** Debian keeps the servers off the path. */
function locate(name: string): string | undefined {
  const debian = '/usr/lib/postgresql'
  const versions = existsSync(debian)
    ? readdirSync(debian).map((version) => join(debian, version, 'bin'))
    : []
  const folders = [...versions.reverse(), ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  return folders.map((folder) => resolve(folder, name)).find((path) => existsSync(path))
}

const mysqlProgram = (name: string) => resolve(process.env.MYSQL_BIN ?? '/usr/local/mysql/bin', name)

/** What MySQL and MariaDB have in common. */
const mysqlLike = (data: string, port: number, server: string, client: string) => ({
  url: `mysql://root@127.0.0.1:${port}/`,
  serve: [
    server,
    '--no-defaults',
    `--datadir=${data}`,
    '--bind-address=127.0.0.1',
    `--port=${port}`,
    `--socket=${data}/socket`,
    '--loose-mysqlx=0',
  ],
  ask: [client, '--no-defaults', '-h', '127.0.0.1', '-P', String(port), '-u', 'root', '-e'],
  signal: 'SIGTERM' as const,
})

const recipes = {
  postgres: (data: string, port: number) => ({
    url: `postgres://hutch@127.0.0.1:${port}/`,
    init: ['initdb', '-D', data, '-U', 'hutch', '-A', 'trust', '-E', 'UTF8', '--no-sync'],
    serve: ['postgres', '-D', data, '-h', '127.0.0.1', '-p', String(port), '-k', data],
    ask: ['psql', '-h', '127.0.0.1', '-p', String(port), '-U', 'hutch', '-d', 'postgres', '-c'],
    signal: 'SIGINT' as const,
  }),
  mariadb: (data: string, port: number) => ({
    ...mysqlLike(data, port, 'mariadbd', 'mariadb'),
    init: [
      'mariadb-install-db',
      '--no-defaults',
      `--datadir=${data}`,
      '--auth-root-authentication-method=normal',
      '--skip-test-db',
    ],
  }),
  mysql: (data: string, port: number) => ({
    ...mysqlLike(data, port, mysqlProgram('mysqld'), mysqlProgram('mysql')),
    init: [mysqlProgram('mysqld'), '--no-defaults', `--datadir=${data}`, '--initialize-insecure'],
  }),
}

/** Why tests on this kind of server must be skipped, if they must. Under CI=true that is an error. */
export function missingDatabase(kind: DatabaseKind): string | undefined {
  if (locate(String(recipes[kind]('', 0).serve[0]))) return undefined
  if (process.env.CI === 'true') throw new Error(`${kind} is not installed`)
  return `${kind} is not installed`
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/** Starts PostgreSQL, MariaDB or MySQL. */
export async function startDatabase(kind: DatabaseKind): Promise<DatabaseServer> {
  const folder = mkdtempSync(join(tmpdir(), `hutch-${kind}-`))
  if (user) chownSync(folder, user.uid, user.gid)
  const recipe = recipes[kind](join(folder, 'data'), await freePort())
  const command = ([name = '', ...args]: string[]): [string, string[]] => [locate(name) ?? name, args]
  const ask = (sql: string) => run(...command([...recipe.ask, sql]))
  let child: ChildProcess | undefined
  let databases = 0
  const kill = () => child?.kill(recipe.signal)

  async function start() {
    const started = spawn(...command(recipe.serve), { ...user, cwd: '/', stdio: 'ignore' })
    child = started
    process.once('exit', kill)
    while (!(await ask('select 1').catch(() => false))) {
      if (started.exitCode !== null) throw new Error(`${kind} exited with ${started.exitCode}.`)
      await delay(100)
    }
  }
  async function stop() {
    process.off('exit', kill)
    if (child?.exitCode === null && kill()) await once(child, 'exit')
  }

  await run(...command(recipe.init))
  await start()
  return {
    start,
    stop,
    async create() {
      const name = `hutch${++databases}`
      await ask(`create database ${name}`)
      return recipe.url + name
    },
    async close() {
      await stop()
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
