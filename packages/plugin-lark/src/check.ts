import { type Finding, isHutchError } from '@hutch/core'
import * as z from 'zod'
import type { Api } from './api.js'
import { permissions } from './permissions.js'

const granted = 1
const scopeList = z.object({
  scopes: z
    .array(z.object({ scope_name: z.string(), grant_status: z.number(), scope_type: z.string().optional() }))
    .default([]),
})

/** The page of the developer console that asks for these permissions. */
export function grantLink(api: Api, scopes: string[]): string {
  return `${api.baseUrl}/app/${api.appId}/auth?q=${scopes.join(',')}&token_type=tenant`
}

async function missingPermissions(api: Api, signal: AbortSignal): Promise<Finding[]> {
  const { scopes } = await api.call('GET', 'application/v6/scopes', { signal, data: scopeList })
  const held = scopes.filter(
    ({ grant_status, scope_type }) => grant_status === granted && scope_type !== 'user',
  )
  const missing = permissions.filter(
    ({ scope, within = [] }) =>
      !held.some(({ scope_name }) => scope_name === scope || within.includes(scope_name)),
  )
  if (missing.length === 0) return [{ level: 'ok', text: 'The app has every permission that Hutch uses.' }]
  return missing.map(({ scope, purpose, required }) => ({
    level: required ? 'failure' : 'warning',
    text: `Without ${scope}, the bot cannot ${purpose}.`,
    fix: `Grant it at ${grantLink(api, [scope])} and publish a version.`,
  }))
}

/** Tries the credentials on REST and on the long connection's host, without taking events from a running gateway. */
export async function signIn(api: Api, signal?: AbortSignal): Promise<string> {
  await api.endpoint(signal)
  const { app_name = api.appId } = await api.bot(signal)
  return `Signed in to ${new URL(api.baseUrl).host} as ${app_name}.`
}

/** Which permissions the app lacks. */
export function checkPermissions(api: Api, signal: AbortSignal): Promise<Finding[]> {
  return missingPermissions(api, signal).catch((error) => {
    if (!isHutchError(error)) throw error
    const text = `The app's permissions could not be listed. ${error.message}`
    return [{ level: 'warning', text, fix: error.hint }]
  })
}
