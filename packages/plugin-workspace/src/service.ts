import type { Dirent } from 'node:fs'
import type { FileHandle } from 'node:fs/promises'
import type { Agent, Scope, Turn, Undo } from '@hutch/core'

/** What may be done with a path. `protected` can be read, and written only with approval. */
export type Access = 'write' | 'protected' | 'read' | 'hidden'

/** The access to a real path and to all below it, unless a deeper mount says otherwise. */
export interface Mount {
  path: string
  access: Access
  /** What is there now. Only a `protected` or `hidden` path can be `missing`. */
  kind: 'folder' | 'file' | 'missing'
}

/** A git repository that reaches beyond the terminal's current folder. */
export interface Repository {
  /** The top of its work tree. What lies outside the current folder is read-only. */
  top: string
  /** Its git folder, and for a linked work tree, the shared one before it. They are protected. */
  gitFolders: string[]
}

/** What a scope can reach. A path under no mount is out of reach. */
export interface Folders {
  /** Where relative paths start and commands run: the terminal's current folder, or else `own`. */
  working: string
  /** The audience's own folder. For the owner's private chats, it is the agent's workspace. */
  own: string
  /**
   * Parents first, to be mounted in this order. The folders above a hidden or protected path are mounts of their
   * own, since a command could otherwise rename one and find that path uncovered the next time.
   */
  mounts: Mount[]
  repository?: Repository
  /** The one folder that can be written, for a turn with the tag `writeOnlyIn`. */
  onlyWritable?: string
}

/** A path that passed the check. */
export interface CheckedPath {
  /** Absolute, with no symbolic link in it. */
  path: string
  /** Writing to it is `external`. */
  protected: boolean
}

/** A regular file, open for reading. The caller closes `handle`. */
export interface OpenFile {
  path: string
  size: number
  handle: FileHandle
}

/** What can be written to a file. */
export type Content = string | Uint8Array | AsyncIterable<Uint8Array>

/** Whether a command's changes to the working folder can be undone. `reason` is in the turn's locale. */
export type Checkpoint = { covered: true } | { covered: false; reason: string }

/** A folder that a scope may read, or a path in one that stays hidden. */
export type ReadOnlyPath = string | { except: string }

/** Names more folders that a scope may read. */
export type ReadOnlySource = (scope: Scope) => readonly ReadOnlyPath[] | Promise<readonly ReadOnlyPath[]>

/** The folders of each audience, and the one check on paths. */
export interface Workspace {
  /** The agent's workspace, which holds its prompt files, memory and skills. It may not exist yet. */
  folderOf(agent: Pick<Agent, 'name'>): string
  /** What a scope can reach now. The audience's own folder is made if it is missing. */
  folders(scope: Scope): Promise<Folders>
  /** Resolves a path, or rejects with `path_denied`. To use the file, call `open` or `write`, which cannot be raced. */
  check(scope: Scope, path: string, purpose: 'read' | 'write'): Promise<CheckedPath>
  /** Checks a path and opens its file for reading. */
  open(scope: Scope, path: string): Promise<OpenFile>
  /** Checks a folder's path, and gives those of its entries that are within reach. */
  list(scope: Scope, path: string): Promise<Dirent[]>
  /** The real paths of the files below a folder, in batches, as `glob` finds them. */
  find(scope: Scope, path: string): AsyncIterable<string[]>
  /**
   * Checks a path and writes its file whole, making folders as needed, and gives the real path. A protected path is
   * refused. With `unique`, a name that is taken or protected gets a number instead.
   */
  write(scope: Scope, path: string, content: Content, options?: { unique?: boolean }): Promise<string>
  /** Writes a file for a tool, as `write` does, so that `/undo` can take it back. */
  save(turn: Turn, path: string, content: Content): Promise<string>
  /** Adds folders that scopes may read. Pass what it returns to `ctx.onClose`. */
  addReadOnly(source: ReadOnlySource): Undo
  /** Saves the working folder so that `/undo` can bring it back. Call it before each command. */
  checkpoint(turn: Turn): Promise<Checkpoint>
}

/** What an agent's commands and file tools may reach besides the audience's folders. */
export interface SandboxSettings {
  enabled?: boolean
  /** Absolute, from `~`, or relative to the agent's workspace. */
  readOnlyPaths?: string[]
  readWritePaths?: string[]
  /** More variables for commands: names to pass on, or names with values. */
  env?: string[] | Record<string, string>
}

declare module '@hutch/core' {
  interface Services {
    workspace: Workspace
  }
  interface Tags {
    /**
     * The turn may write only in `folder`, which is given from the audience's own. All else in reach is read-only.
     * The folder is made for the turn of `session`, and removed after it if nothing is left there.
     */
    writeOnlyIn?: { folder: string; session: string }
    /** The agent whose prompt files, but for `USER.md`, stand in for those of the turn's own. */
    promptOf?: string
    /** The project is being judged, so its own instructions stay out of the prompt. */
    underReview?: boolean
  }
  interface Agent {
    sandbox?: SandboxSettings
    /** An IANA name, such as `Asia/Shanghai`. The system's by default. */
    timeZone?: string
  }
}
