// Left alone, esbuild makes a chunk for each `import()` and for each set of them that shares a module: dozens of
// tiny files on the start-up path, each dearer to load than to run. This puts all that is light into one chunk.
import { readFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { transform } from 'esbuild'
import { root } from '../workspaces.mjs'

/** An `import()` that adds more minified bytes than this keeps a chunk of its own. */
const lightBytes = 16_000

/**
 * The files that a file loads before it runs, and itself.
 * @param {import('esbuild').Metafile} graph
 * @param {string} start
 */
function staticClosure(graph, start) {
  const files = new Set([start])
  for (const file of files) {
    for (const { path, kind } of graph.inputs[file]?.imports ?? [])
      if (kind !== 'dynamic-import') files.add(path)
  }
  return files
}

/**
 * For each of Hutch's own files, the specifiers of its light `import()`s.
 * @param {import('esbuild').Metafile} graph
 * @param {string} entry
 */
function lightImports(graph, entry) {
  const sizes = new Map(Object.values(graph.outputs).flatMap((output) => Object.entries(output.inputs)))
  const loaded = staticClosure(graph, entry)
  const addedBytes = (/** @type {string} */ target) =>
    [...staticClosure(graph, target)]
      .filter((file) => !loaded.has(file))
      .reduce((sum, file) => sum + (sizes.get(file)?.bytesInOutput ?? 0), 0)
  // The starter plugins tap hooks, so every turn needs the part of core that a library may do without.
  const isLight = (/** @type {string} */ target) =>
    target.startsWith('packages/core/') || addedBytes(target) <= lightBytes
  return new Map(
    Object.entries(graph.inputs).map(([file, { imports }]) => [
      file,
      imports
        .filter(({ kind, external, path }) => kind === 'dynamic-import' && !external && isLight(path))
        .map(({ original }) => original),
    ]),
  )
}

/**
 * @param {import('esbuild').Metafile} graph that of a build without this plugin
 * @param {string} entry
 * @returns {import('esbuild').Plugin}
 */
export function startUpChunk(graph, entry) {
  return {
    name: 'start-up-chunk',
    setup({ initialOptions, onResolve, onLoad }) {
      // esbuild keeps a required module in its importer's chunk, and still runs it only at first use.
      const light = lightImports(graph, entry)
      onLoad({ filter: /\.tsx?$/ }, async ({ path }) => {
        const specifiers = light.get(relative(root, path))
        if (!specifiers?.length) return undefined
        // Types go first, since they may hold an `import()` too.
        const { code } = await transform(await readFile(path), {
          loader: path.endsWith('x') ? 'tsx' : 'ts',
          jsx: 'automatic',
          tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
        })
        const contents = code.replace(/\bimport\("([^"]+)"\)/g, (call, specifier) =>
          specifiers.includes(specifier) ? `Promise.resolve().then(() => require("${specifier}"))` : call,
        )
        return { contents }
      })

      // Files share a chunk when the same entries reach them. Through this module, which runs none, all entries do.
      initialOptions.inject = ['start-up']
      onResolve({ filter: /^start-up$/ }, ({ path }) => ({ path, namespace: 'start-up' }))
      onLoad({ filter: /./, namespace: 'start-up' }, () => {
        const imports = (graph.inputs[entry]?.imports ?? []).filter(({ path }) =>
          path.startsWith('packages/'),
        )
        const requires = imports.map(({ path }) => `require(${JSON.stringify(join(root, path))})`)
        return { contents: `void String(() => [${requires}])`, resolveDir: root }
      })
    },
  }
}
