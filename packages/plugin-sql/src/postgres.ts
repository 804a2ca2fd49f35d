import { HutchError } from '@hutch/core'
import { onConflict } from '@hutch/sql'
import pg from 'pg'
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

const relistenMs = 1_000
/** Any number will do, as long as every Hutch uses the same. */
const schemaLock = 0x4875746368

const statements = new Map<string, { name: string; text: string }>()

function prepared(sql: string) {
  let count = 0
  const statement = statements.get(sql) ?? {
    name: `hutch${statements.size}`,
    text: sql.replaceAll(`in ${members}`, '= any(?)').replaceAll('?', () => `$${++count}`),
  }
  statements.set(sql, statement)
  return statement
}

/** PostgreSQL, with the tables in a schema of their own. */
export function postgres(url: string): Driver {
  const settings: pg.PoolConfig = {
    connectionString: url,
    connectionTimeoutMillis: connectMs,
    keepAlive: true,
    application_name: 'hutch',
    // A plan made while a table was empty would go on scanning it once it is large.
    options: `-c search_path=hutch -c enable_seqscan=off -c jit=off -c idle_in_transaction_session_timeout=${idleTransactionSeconds}s`,
    types: {
      getTypeParser: (type: number) =>
        type === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(type),
    },
  }
  // A connection that breaks while idle is replaced, and one in use fails its next statement.
  const ignore = () => {}
  const pool = new pg.Pool({ ...settings, max: poolSize, allowExitOnIdle: true })
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore))
  let listener: pg.Client | undefined

  function listen(heard: () => void) {
    if (pool.ending) return
    const client = new pg.Client(settings)
    listener = client
    client.on('notification', heard).on('error', ignore)
    client.once('end', () => setTimeout(listen, relistenMs, heard).unref())
    const start = async () => {
      await client.connect()
      await client.query('listen hutch')
      ;(client as pg.Client & { unref(): void }).unref()
      heard()
    }
    start().catch(() => client.end())
  }

  const name = 'text collate "C"'
  return {
    dialect: { members, recordsBy: () => 'records', overwriting: onConflict },
    types: { collection: name, name, group: name, text: 'text', real: 'double precision', options: '' },
    now: '(extract(epoch from clock_timestamp()) * 1000)::bigint',
    snapshot: ['begin isolation level repeatable read read only'],
    patient: 'set idle_in_transaction_session_timeout = 0',
    wake: { statement: 'notify hutch', listen },

    async exclusively(query, work) {
      const [{ server_encoding }] = (await query('show server_encoding')) as [{ server_encoding: string }]
      if (server_encoding !== 'UTF8') {
        const hint = "Use one made with: create database hutch encoding 'UTF8' template template0"
        throw new HutchError('store_unusable', `The database's encoding is ${server_encoding}.`, { hint })
      }
      // Taken before the transaction, so that this sees the tables of whoever held it last.
      await query(`select pg_advisory_lock(${schemaLock})`)
      await query('begin')
      await query('create schema if not exists hutch')
      await work()
      await query('commit')
      await query(`select pg_advisory_unlock(${schemaLock})`)
    },

    async borrow(work, options) {
      const client = await pool.connect()
      try {
        const result = await work(async (sql, parameters = []) => {
          const request =
            parameters.length > 0 ? { ...prepared(sql), values: bind(sql, parameters) } : { text: sql }
          return (await client.query(request)).rows
        })
        client.release(options?.last)
        return result
      } catch (error) {
        client.release(true)
        throw error
      }
    },

    troubleOf(error) {
      const code = codeOf(error)
      const dropped =
        error instanceof Error && /Connection terminated|not queryable|timeout exceeded/.test(error.message)
      if (dropped || isNetwork(error) || /^(08...|57P0[1-3]|25P03|53300)$/.test(code)) return 'connection'
      if (code === '40001' || code === '40P01') return 'race'
      return code === '54000' ? 'length' : 'other'
    },

    async close() {
      ;(listener as { ref?(): void } | undefined)?.ref?.()
      await Promise.all([pool.end(), listener?.end()])
    },
  }
}
