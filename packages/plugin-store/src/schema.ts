import { HutchError } from '@hutch/core'
import { type Dialect, onConflict } from '@hutch/sql'
import type { Connection } from './sqlite.js'

const formatVersion = 1

export const dialect: Dialect = {
  members: '(select value from json_each(?))',
  recordsBy: (index) => `records indexed by records_by_${index}`,
  overwriting: onConflict,
}

// Long values stay out of `without rowid` tables, where each comparison of keys would read them whole.
const tables = `
create table logs (name text primary key, length integer not null) without rowid;
create table entries (log text not null, place integer not null, value text not null, unique (log, place));

create table records (
  collection text not null, name text not null, grouped text not null, place real not null,
  version integer not null, value text not null
);
create unique index records_by_key on records (collection, name);
create index records_by_order on records (collection, place, name);
create index records_by_group on records (collection, grouped, place, name);

create table search_blocks (
  id integer primary key, collection text not null, scope text not null,
  slots integer not null, items integer not null, terms integer not null
);
create index search_blocks_by_scope on search_blocks (collection, scope);
create table search_items (
  id integer primary key, collection text not null, name text not null, terms text not null,
  unique (collection, name)
);
create table search_postings (block integer not null, term text not null, list text not null, unique (block, term));

create table leases (name text primary key, holder text not null) without rowid;
create table notices (id integer primary key autoincrement, topic text not null, time integer not null, body text not null);
create table erasures (id integer primary key autoincrement);
pragma user_version = ${formatVersion};
`

/** The version of the database's format, 0 if it is new. It throws if this code is too old for it. */
export function checkFormat(connection: Connection, path: string): number {
  const version = connection.select<{ user_version: number }>('pragma user_version')[0]?.user_version ?? 0
  if (version <= formatVersion) return version
  const message = `${path} was written by a newer Hutch: its format is ${version}, and this one reads ${formatVersion}.`
  throw new HutchError('store_newer', message, {
    hint: 'Upgrade Hutch, or set HUTCH_HOME to another folder.',
  })
}

/** Sets a connection up, and makes the tables unless another process has. It is safe to repeat. */
export function prepare(connection: Connection, path: string) {
  const isNew = checkFormat(connection, path) === 0
  // `normal` leaves the sync after a commit to `Writer`, which does it off the main thread.
  connection.script(`
    pragma synchronous = normal; pragma journal_mode = wal; pragma secure_delete = on;
    pragma temp_store = memory; pragma cache_size = -16000; pragma checkpoint_fullfsync = on`)
  if (!isNew) return
  connection.transaction('immediate', () => {
    if (checkFormat(connection, path) === 0) connection.script(tables)
  })
}
