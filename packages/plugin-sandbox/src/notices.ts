import type { Locale } from '@hutch/core'

const en = {
  destructive: 'It deletes or overwrites data.',
  network: "It uses the network, which includes this machine's own services.",
  unlock: "It may change prompt files, skills, or git's config and hooks.",
  covers: { network: 'the network', lasting: 'commands that cannot be undone', and: ' and ' },
  jobInput: 'This is input for a running command.',
  disabled: 'It runs with no sandbox, because sandbox.enabled is false for this agent.',
  missing: 'There is no sandbox, because bubblewrap is not installed.',
  install: 'Install it with `sudo apt install bubblewrap`, or with dnf or pacman.',
  broken: (detail: string) => `There is no sandbox, because its self-test failed (${detail}).`,
  allowNamespaces:
    'bubblewrap needs user namespaces. On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows `userns`. Start Docker with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.',
  leaveSandbox: 'sandbox-exec does not work inside another sandbox. Start Hutch from a plain terminal.',
  unsupported: 'There is no sandbox for this system.',
  useLinux: 'Run Hutch on Linux, macOS or WSL2.',
}

const zh: typeof en = {
  destructive: '它会删除或覆盖数据。',
  network: '它会使用网络，包括本机上的服务。',
  unlock: '它可能修改提示词文件、技能，或 git 的配置和钩子。',
  covers: { network: '网络', lasting: '无法撤销的命令', and: '和' },
  jobInput: '这是发给运行中命令的输入。',
  disabled: '此智能体的 sandbox.enabled 为 false，命令将在沙箱之外运行。',
  missing: '没有可用的沙箱，因为未安装 bubblewrap。',
  install: '请用 `sudo apt install bubblewrap`（或 dnf、pacman）安装。',
  broken: (detail) => `没有可用的沙箱，因为自检失败（${detail}）。`,
  allowNamespaces:
    'bubblewrap 需要用户命名空间。在 Ubuntu 24.04 及以上版本，请为 bwrap 添加允许 `userns` 的 AppArmor 配置。启动 Docker 时请加上 `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`。',
  leaveSandbox: 'sandbox-exec 无法在另一个沙箱内使用。请从普通终端启动 Hutch。',
  unsupported: '此系统没有可用的沙箱。',
  useLinux: '请在 Linux、macOS 或 WSL2 上运行 Hutch。',
}

/** What the plugin tells people, in one language. */
export type Notices = typeof en

/** What the plugin tells people, in each language. */
export const notices: Record<Locale, Notices> = { en, zh }
