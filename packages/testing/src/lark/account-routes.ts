import type { LongConnection } from './long-connection.js'
import { pageOf } from './payload.js'
import { Refusal } from './refusal.js'
import type { Route } from './route.js'
import type { World } from './world.js'

const tokenSeconds = 7200

/** Credentials, the address of the long connection, and what the app knows of itself and of people. */
export function accountRoutes(world: World, connection: LongConnection): Route[] {
  const chatOf = (id = '') => {
    const chat = world.chats.get(id)
    if (!chat) throw new Refusal(232006, 'Your request specifies a chat_id which is invalid.')
    return chat
  }
  return [
    {
      name: 'token',
      path: 'POST /open-apis/auth/v3/tenant_access_token/internal',
      open: true,
      flat: true,
      answer({ body }) {
        if (body.app_id !== world.appId) throw new Refusal(10003, 'invalid param', 200)
        if (body.app_secret !== world.appSecret) throw new Refusal(10014, 'app secret invalid', 200)
        const token = world.newId('t-fake-tenant-token')
        world.tokens.set(token, world.options.now() + tokenSeconds * 1000)
        return { tenant_access_token: token, expire: tokenSeconds }
      },
    },
    {
      name: 'endpoint',
      path: 'POST /callback/ws/endpoint',
      open: true,
      answer({ body, host }) {
        const known = body.AppID === world.appId && body.AppSecret === world.appSecret
        if (!known) throw new Refusal(1000040345, 'app_id or app_secret is invalid', 200)
        const query = `access_key=fake-socket-ticket&device_id=${world.newId('device')}&service_id=1`
        return { URL: `ws://${host}/ws?${query}`, ClientConfig: connection.clientConfig }
      },
    },
    {
      name: 'bot',
      path: 'GET /open-apis/bot/v3/info',
      flat: true,
      answer: () => ({ bot: { open_id: world.bot.id, app_name: world.bot.name, activate_status: 2 } }),
    },
    {
      name: 'names',
      path: 'POST /open-apis/contact/v3/users/basic_batch',
      scope: 'contact:user.basic_profile:readonly',
      answer: ({ body }) => ({
        users: (body.user_ids as string[]).flatMap((id) => {
          const person = world.people.get(id)
          return person?.tenant === world.tenant ? { user_id: id, name: person.name } : []
        }),
      }),
    },
    {
      name: 'chat',
      path: 'GET /open-apis/im/v1/chats/*',
      scope: 'im:chat:read',
      answer: ({ ids }) => ({ chat_mode: chatOf(ids[0]).mode }),
    },
    {
      name: 'members',
      path: 'GET /open-apis/im/v1/chats/*/members',
      scope: 'im:chat.members:read',
      answer: ({ ids, query }) =>
        pageOf(
          [...chatOf(ids[0]).members].map((id) => ({ member_id: id, name: world.people.get(id)?.name })),
          query,
        ),
    },
    {
      name: 'chat',
      path: 'GET /open-apis/im/v1/chats',
      scope: 'im:chat:read',
      answer({ query }) {
        const groups = [...world.chats.values()].filter(({ mode }) => mode !== 'p2p')
        return pageOf(
          groups.map(({ id }) => ({ chat_id: id, name: id.slice('oc_'.length) })),
          query,
        )
      },
    },
    {
      name: 'names',
      path: 'GET /open-apis/contact/v3/users/*',
      scope: 'contact:contact.base:readonly',
      answer({ ids: [id = ''] }) {
        if (world.people.get(id)?.tenant !== world.tenant) throw new Refusal(41050, 'no user authority error')
        return { user: { open_id: id } }
      },
    },
  ]
}

/** The list of the app's permissions: those that `routes` need, and those for receiving. */
export function scopesRoute(world: World, routes: Route[]): Route {
  const receiving = [
    'im:message.p2p_msg:readonly',
    'im:message.group_at_msg:readonly',
    'im:message.group_msg',
  ]
  const names = [...new Set([...receiving, ...routes.flatMap(({ scope }) => scope ?? [])])]
  return {
    name: 'scopes',
    path: 'GET /open-apis/application/v6/scopes',
    answer: () => ({
      scopes: names.map((name) => ({ scope_name: name, grant_status: world.withheld.has(name) ? 2 : 1 })),
    }),
  }
}
