import type { Action, Context } from '@hutch/core'
import type { Desk } from './desk.js'
import { inputs } from './inputs.js'
import { printAnswer, printFacts, printList, printOutcome, printPersonas, printStatus } from './print.js'

const manage = () => import('./manage.js')
const questions = () => import('./questions.js')
const inspect = () => import('./inspect.js')

/** Registers `hutch forecast …`. They reach any file of the owner's, so all are for owners, and none is in chats. */
export function addActions(ctx: Pick<Context, 'action'>, desk: Desk) {
  const verb = (name: string, description: string, ...words: string[]) =>
    ({
      name: `forecast.${name}`,
      description,
      offer: ['cli', 'rpc', 'mcp'],
      command: words.length > 0 ? { words } : undefined,
    }) satisfies Partial<Action>

  ctx.action({
    ...verb('init', 'Start a forecast from a seed document and a question'),
    input: inputs.init,
    run: async (input, caller) => (await manage()).init(desk, input, caller),
    print: printStatus,
  })
  for (const named of [verb('run', 'Run a forecast'), verb('resume', 'Go on with a forecast')]) {
    ctx.action({
      ...named,
      input: inputs.advance,
      run: async (input, caller) => (await manage()).resume(desk, input, caller),
      print: printOutcome,
    })
  }
  ctx.action({
    ...verb('status', 'Show how a forecast stands'),
    input: inputs.run,
    run: async (input, caller) => (await manage()).status(desk, input, caller),
    print: printStatus,
  })
  ctx.action({
    ...verb('approve', 'Approve the stage that waits, and go on', 'stage'),
    input: inputs.approve,
    run: async (input, caller) => (await manage()).approve(desk, input, caller),
    print: printOutcome,
  })
  ctx.action({
    ...verb('rerun', 'Do a stage again, and mark the later ones stale', 'stage'),
    input: inputs.rerun,
    run: async (input, caller) => (await manage()).rerun(desk, input, caller),
    print: printOutcome,
  })
  ctx.action({
    ...verb('list', 'List forecasts'),
    run: async (_, caller) => (await manage()).list(desk, caller),
    print: printList,
  })
  ctx.action({
    ...verb('delete', 'Delete a forecast from the store, and leave its folder'),
    offer: ['cli', 'rpc'],
    input: inputs.run,
    run: async (input, caller) => (await manage()).remove(desk, input, caller),
    print: ({ run }) => `Deleted the forecast. Its files are still in ${run}.`,
  })

  ctx.action({
    ...verb('followup.ask', 'Ask a further question of a finished forecast', 'question...'),
    input: inputs.question,
    run: async (input, caller) => (await questions()).ask(desk, 'followup', input, caller),
    print: printAnswer,
  })
  ctx.action({
    ...verb('report-question.ask', "Ask about a forecast's report", 'question...'),
    input: inputs.question,
    run: async (input, caller) => (await questions()).ask(desk, 'report', input, caller),
    print: printAnswer,
  })
  ctx.action({
    ...verb('agents.list', "List a forecast's personas"),
    input: inputs.run,
    run: async (input, caller) => (await inspect()).personas(desk, input, caller),
    print: printPersonas,
  })
  ctx.action({
    ...verb('agents.ask', 'Ask one persona a question', 'persona', 'question...'),
    input: inputs.interview,
    run: async (input, caller) => (await questions()).ask(desk, 'persona', input, caller),
    print: printAnswer,
  })
  ctx.action({
    ...verb('questionnaire.send', 'Put the same questions to the personas'),
    input: inputs.questionnaire,
    run: async (input, caller) => (await questions()).send(desk, input, caller),
    print: printAnswer,
  })
  ctx.action({
    ...verb('questionnaire.show', "Show a questionnaire's answers", 'id'),
    input: inputs.questionnaireId,
    run: async (input, caller) => (await questions()).show(desk, input, caller),
    print: printAnswer,
  })

  ctx.action({
    ...verb('graph.search', "Search a forecast's facts", 'query...'),
    input: inputs.search,
    run: async (input, caller) => (await inspect()).search(desk, input, caller),
    print: printFacts,
  })
  ctx.action({
    ...verb('graph.export', "Print a forecast's graph as Cypher, for Neo4j"),
    input: inputs.run,
    run: async (input, caller) => (await inspect()).cypher(desk, input, caller),
  })
  ctx.action({
    ...verb('web', 'Write a forecast as one self-contained page'),
    input: inputs.run,
    run: async (input, caller) => (await inspect()).web(desk, input, caller),
    print: ({ file }) => `Wrote ${file}`,
  })
  ctx.action({
    ...verb('view', "A forecast's page, as data for the console"),
    offer: ['rpc'],
    input: inputs.run,
    run: async (input, caller) => (await inspect()).view(desk, input, caller),
  })
}
