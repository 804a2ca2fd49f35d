import { createPool } from 'mysql2/promise'
import {
  bind,
  codeOf,
  connectMs,
  type Driver,
  idleTransactionSeconds,
  isNetwork,
  members,
  poolSize,
} from './driver.js'

const session = [
  // Names that are too long must fail, and the driver's escaping relies on backslashes.
  `set session sql_mode = 'STRICT_ALL_TABLES', wait_timeout = ${idleTransactionSeconds}, time_zone = '+00:00'`,
  'set session transaction isolation level read committed',
]

/** MySQL or MariaDB. Names are bytes there, since every collation folds or pads something. */
export function mysql(url: string): Driver {
  const pool = createPool({
    uri: url.replace(/^mariadb:/, 'mysql:'),
    charset: 'utf8mb4',
    connectionLimit: poolSize,
    connectTimeout: connectMs,
    typeCast: (field, next) => (field.type === 'VAR_STRING' ? field.string('utf8') : next()),
  })
  const prepared = new WeakSet<object>()

  return {
    dialect: {
      members,
      recordsBy: (index) => `records force index (${index === 'key' ? 'primary' : `records_by_${index}`})`,
      overwriting: (_, columns) =>
        `on duplicate key update ${columns.map((column) => `${column} = values(${column})`).join(', ')}`,
    },
    // Together they stay within InnoDB's 3,072 bytes for an index.
    types: {
      collection: 'varbinary(200)',
      name: 'varbinary(1600)',
      group: 'varbinary(1200)',
      text: 'longtext',
      real: 'double',
      options: 'engine InnoDB character set utf8mb4 row_format dynamic',
    },
    now: 'cast(unix_timestamp(sysdate(3)) * 1000 as signed)',
    patient: 'set session wait_timeout = 86400',
    snapshot: [
      'set transaction isolation level repeatable read',
      'start transaction with consistent snapshot, read only',
    ],

    async exclusively(query, work) {
      const name = "left(concat('hutch ', database()), 64)"
      const [{ got }] = (await query(`select get_lock(${name}, 60) as got`)) as [{ got: number | null }]
      if (got !== 1)
        throw new Error('the URL names no database, or another process is stuck making the tables')
      await work()
      await query(`select release_lock(${name})`)
    },

    async borrow(work, options) {
      const connection = await pool.getConnection()
      // An idle connection must not keep the process alive.
      const { stream } = connection.connection as unknown as { stream: { ref(): void; unref(): void } }
      stream.ref()
      try {
        if (!prepared.has(stream)) for (const statement of session) await connection.query(statement)
        prepared.add(stream)
        const result = await work(async (sql, parameters = []) => {
          const values = bind(sql, parameters).map((value) =>
            Array.isArray(value) && value.length === 0 ? null : value,
          )
          const [rows] = await connection.query(sql.replaceAll('?list', '?'), values)
          return Array.isArray(rows) ? rows : []
        })
        stream.unref()
        if (options?.last) connection.destroy()
        else connection.release()
        return result
      } catch (error) {
        connection.destroy()
        throw error
      }
    },

    troubleOf(error) {
      const code = codeOf(error)
      const dropped =
        /^(PROTOCOL_CONNECTION_LOST|ER_SERVER_SHUTDOWN|ER_CONNECTION_KILLED|ER_CON_COUNT_ERROR|ER_CLIENT_INTERACTION_TIMEOUT)$/
      const closed = error instanceof Error && /closed state|Connection was killed/.test(error.message)
      if (closed || isNetwork(error) || dropped.test(code)) return 'connection'
      if (code === 'ER_LOCK_DEADLOCK' || code === 'ER_LOCK_WAIT_TIMEOUT') return 'race'
      return code === 'ER_DATA_TOO_LONG' ? 'length' : 'other'
    },

    async close() {
      // The connections are idle, so nothing else would keep the process alive until they have ended.
      const alive = setInterval(() => {}, 1_000)
      await pool.end().finally(() => clearInterval(alive))
    },
  }
}
