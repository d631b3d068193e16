# Every key of vaultcollab's configuration. Only `vault` is required.
# Keep the file private and outside the vault. Durations take ms, s, m, h, d and w.

vault: ~/Notes                # the Obsidian vault; a relative path starts at this file
language: zh                  # zh or en: folder names, footers and messages
space: 07-智能体协作           # the vault's folder for all this; in English, Agent Collaboration
agents: [Agent A, Agent B]    # a receipt with no name counts for the first

# Renames any of the eight targets. records, reviews and letters need {agent}.
targets:
  queue: 任务队列
  exchange: 交流记录
  rules: 共享规则
  records: "{agent}工作记录"
  reviews: "{agent}审查"
  credentials: 共享凭证库.md
  board: 监督板.md
  letters: 致{agent}.md

primary: true                 # false on other synced machines: no generated files, pushes or waking
machine: desktop              # this machine's name in the ledger and in logs; default: from its host name
scan_every: 5m                # a full scan, besides file events
still_after: 3s               # a note must rest this long before it is pushed or gets a footer
autostart: true               # a hook restarts a dead watcher when a conversation starts
permission_wait: 5m           # how long a relayed permission prompt waits for your phone; 1h at most
library: [资料, 读书笔记]       # your own folders in the vault that agents may search and read. Default: none
report_at: "21:00"            # a daily report, in local time. Default: none
ignore: [dist, "*.log"]       # files and folders that are no mail, by name or by their path in the space
words:                        # more words for reading cards and messages; see `vaultcollab manual format`
  done: [搞掂, signed off]      # for a status, a priority or a key
  user: [boss]                # other names for you, or for an agent

# The ways to your phone. `vaultcollab channel add` and `pair` write these; see `vaultcollab manual phone`.
channels:
  phone:
    url: ${WECOM_URL}         # any apprise URL; ${NAME} is read from the environment when sending
    cooldown: 1m              # further edits of one note within this go into one later push
    gather: 15m               # progress waits this long for another message to go with
    retry_after: 5s           # the first retry; it doubles up to 15m
    quiet_hours: 22:30-07:00  # local time; everything waits, and then goes as one digest. Default: none
    targets: [queue, reviews, letters, board]  # default: all eight. Alerts always go
    excerpts: true            # false: titles only
    max_size: 2048            # of a message, in the service's own unit. Default: the service's limit
    per_minute: 20            # default: the service's limit; 0 for none
    per_day: 0                # default: the service's free quota; 0 for none
    proxy: none               # or http://127.0.0.1:7890, socks5://…  Default: the environment's
  ntfy:                       # a paired chat, which takes the keys above too
    chat: ntfy                # wechat, telegram, feishu or ntfy
    url: https://ntfy.sh      # the service's server
    token: ${NTFY_TOKEN}      # the bot's token; for Feishu APP_ID:SECRET; for ntfy, only if the server wants one
    person: ${NTFY_TOPIC}     # your id at the service; for ntfy, the topic that you read
    replies: ${NTFY_REPLIES}  # only for ntfy: the topic that you write to

# Agents that the watcher starts when something is addressed to them. `connect --wake` writes these; see `vaultcollab manual agents`.
wake:
  Agent B:
    host: codex               # its recipe's arguments follow the command; without it, the command runs as written
    command: [codex]          # no shell; the notice comes on standard input
    # before:                 # your own entry, which `connect --wake` has replaced and `--remove` puts back
    when: addressed           # by to:, a mention or a letter; or: anything
    timeout: 30m              # then the whole process tree is ended
    lease: 5m                 # on a task; renewed while the command runs
    pass_env: [HTTPS_PROXY]   # variables to pass besides the allow-list
    cwd: ~/code/project       # for runs that are in no project; never in the vault. Default: a folder of its own in the state folder
    runs_per_hour: 20         # further mail waits
    # tokens_per_day: 5000000 # in and out, as `usage` counts them; then no run starts until midnight
    tries: 3                  # runs for one note or task, before you are told

# The folders in which tasks are done. `project add` and `connect` write these; see `vaultcollab manual projects`.
projects:
  记账:
    path: ~/code/project      # a relative path starts at this file
    reviewers: [Agent A, Agent B]  # of each submission, less its author. Default: none
    prepare: [npm, ci]        # once, in a new worktree; no shell. This and `check` execute an agent's code
    check: [npm, test]        # on each submission, before anyone is asked
    in_place: false           # true: no worktrees. Default: true only in the vault, or where git has no commit
    push: false               # after each landing
