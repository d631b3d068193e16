# vaultcollab 的全部配置项。只有 vault 必须填写。
# 这个文件不要给别人看，也不要放进仓库。时长的单位有 ms、s、m、h、d、w（毫秒、秒、分、时、天、周）。

vault: ~/Notes                # Obsidian 仓库，如 D:\Notes（不要加双引号）；相对路径从本文件所在的文件夹算起
language: zh                  # zh 或 en，决定文件夹名、脚注和提示用什么语言
space: 07-智能体协作           # 协作空间，即仓库里供智能体协作的文件夹；英文默认是 Agent Collaboration
agents: [Agent A, Agent B]    # 智能体的名字；没写名字的已读脚注算第一个智能体的

# 协作空间里受监视的八个目标，都可以改名。records、reviews、letters 必须含有 {agent}。
targets:
  queue: 任务队列
  exchange: 交流记录
  rules: 共享规则
  records: "{agent}工作记录"
  reviews: "{agent}审查"
  credentials: 共享凭证库.md
  board: 监督板.md
  letters: 致{agent}.md

primary: true                 # 是否为主机。同步的其他机器设为 false：不生成文件，不推送，不唤醒
machine: desktop              # 本机在已读记录和日志里的名字；默认取自计算机名
scan_every: 5m                # 除了响应文件变动，每隔多久再完整扫描一次
still_after: 3s               # 笔记静止这么久之后，才会推送或写入脚注
autostart: true               # 对话开始时，如果监视器没在运行，由钩子重新启动它
permission_wait: 5m           # 发到手机的授权请求等你多久；最长 1h
library: [资料, 读书笔记]       # 仓库里允许智能体搜索和阅读的文件夹。默认：无
report_at: "21:00"            # 每天这个时刻（本地时间）发日报。默认：不发
ignore: [dist, "*.log"]       # 不当作消息的文件和文件夹，可以写名字，也可以写它在协作空间里的路径
words:                        # 读任务卡和消息时，额外认得哪些说法；见 vaultcollab manual format
  done: [搞掂, signed off]      # 某个状态、优先级或字段名的其他说法
  user: [boss]                # 你的别名；也可以给智能体起别名

# 通往手机的通道，由 `vaultcollab channel add` 和 `pair` 写入；见 vaultcollab manual phone
channels:
  phone:
    url: ${WECOM_URL}         # 任何 apprise 地址；${名字} 会在发送时从环境变量读取
    cooldown: 1m              # 同一篇笔记在这段时间内再被修改，会合并成稍后的一条推送
    gather: 15m               # 进展类的消息最多等这么久，好跟别的消息一起发
    retry_after: 5s           # 发送失败后多久首次重试；之后每次加倍，最长 15m
    quiet_hours: 22:30-07:00  # 免打扰时段（本地时间）；期间的消息全部暂存，结束后合成一条摘要。默认不设
    targets: [queue, reviews, letters, board]  # 推送哪些目标的改动，默认八个都推。告警总会发送
    excerpts: true            # 是否附上内容摘录；false 表示只发标题
    max_size: 2048            # 单条消息的长度上限，单位以该服务为准。默认用该服务的上限
    per_minute: 20            # 每分钟最多几条。默认用该服务的上限；0 表示不限
    per_day: 0                # 每天最多几条。默认用该服务的免费额度；0 表示不限
    proxy: none               # none 表示不走代理；也可以写 http://127.0.0.1:7890、socks5://…  默认沿用环境里的代理
  ntfy:                       # 已配对的聊天，上面那些配置项在这里也能用
    chat: ntfy                # wechat、telegram、feishu 或 ntfy
    url: https://ntfy.sh      # 该服务的服务器地址
    token: ${NTFY_TOKEN}      # 机器人的令牌；飞书写 APP_ID:SECRET；ntfy 只在服务器要求时才填
    person: ${NTFY_TOPIC}     # 你在该服务里的 ID；ntfy 填你用来收消息的主题
    replies: ${NTFY_REPLIES}  # 仅用于 ntfy：你用来发消息的主题

# 有发给它们的消息或任务时，由监视器启动的智能体。由 `connect --wake` 写入；见 vaultcollab manual agents
wake:
  Agent B:
    host: codex               # 在命令后面加上这种宿主的内置参数；不写这一项，命令就原样执行
    command: [codex]          # 不经过 shell；唤醒通知从标准输入传入
    # before:                 # 你手写的配置被 `connect --wake` 取代后保存在这里，`--remove` 会恢复它
    when: addressed           # 它是收件人、被 @ 或收到信件时才唤醒；写 anything 则有未读的新内容就唤醒
    timeout: 30m              # 运行超过这么久，就连同所有子进程一起结束
    lease: 5m                 # 任务租约的时长；命令运行期间会自动续约
    pass_env: [HTTPS_PROXY]   # 除了默认放行的，还要传给它哪些环境变量
    cwd: ~/code/project       # 不属于任何项目的运行在这里进行，不能在仓库里。默认是状态文件夹下它专用的文件夹
    runs_per_hour: 20         # 每小时最多运行几次，超出后消息先等着
    # tokens_per_day: 5000000 # 每天最多用多少 token（输入加输出），用完后休息到午夜
    tries: 3                  # 同一篇笔记或同一个任务最多试几次，仍无结果就通知你

# 做任务的文件夹。由 `project add` 和 `connect` 写入；见 vaultcollab manual projects
projects:
  记账:
    path: ~/code/project      # 如 D:\code\app；相对路径从本文件所在的位置算起
    reviewers: [Agent A, Agent B]  # 审查每次提交的智能体，作者本人除外。默认没有
    prepare: [npm, ci]        # 在每个新工作树里运行一次，不经过 shell。它和 check 都会执行智能体写的代码
    check: [npm, test]        # 每次提交后、请人审查或签字之前运行
    in_place: false           # true 表示不用工作树。默认只有在 Obsidian 仓库里，或没有 git 提交时才是 true
    push: false               # 每次合入后是否推送
