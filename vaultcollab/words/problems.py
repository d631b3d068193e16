"""Problems that `check`, `status` and `doctor` list. The last line of each is its remedy."""

WORDS = {
    "conflict": ("A sync conflict. It may hold the only copy of a reply.\nMerge what you need into the note, and then delete the copy or the markers.", "同步冲突，其中可能有仅此一份的回复。\n请把需要的内容并入原笔记，再删除副本或冲突标记。"),
    "encoding": ("It mixes encodings, as PowerShell 5.1's >> does.\nSave it again as UTF-8; append with Add-Content -Encoding UTF8.", "混用了多种编码，PowerShell 5.1 的 >> 会造成这种情况。\n请重新保存为 UTF-8；追加内容请用 Add-Content -Encoding UTF8。"),
    "header": ("Its frontmatter is over 64 KiB, nested past 20 or uses aliases, so the note counts as for everyone.\nSimplify the frontmatter.", "属性区超过 64 KiB、嵌套超过 20 层或使用了别名，因此按发给所有人处理。\n请简化属性区。"),
    "too_large": ("It is over 16 MiB, and is tracked like an attachment.\nSplit it.", "超过 16 MiB，按附件处理。\n请拆分这篇笔记。"),
    "unknown_addressee": ("Its `to:` names no known agent, so it counts as for everyone.\nCorrect the name, or add the agent to the configuration.", "`to:` 里的名字不是已知的智能体，因此按发给所有人处理。\n请改正名字，或把该智能体加入配置。"),
    "symlink": ("It is a link to a folder, to nothing, or out of the vault, and is not followed.\nPut the real thing there.", "这是指向文件夹、无效位置或仓库之外的链接，不会被读取。\n请换成真实的文件或文件夹。"),
    "unreadable": ("It cannot be read, so it is neither read nor taken for deleted.\nCheck its permissions, or let the sync tool download it.", "无法读取，因此既不算已读，也不算删除。\n请检查权限，或等同步工具下载完成。"),
    "claimed_twice": ("It was claimed on two machines. The earlier claim holds.\nSee its log, and stop the other agent.", "在两台机器上都被认领了，以较早的为准。\n请查看日志，并让另一个智能体停手。"),
    "missing_dependency": ('It waits for "{name}", which is no task in the queue.\nPut that task back, or correct `after` in this card.', "它在等待“{name}”，但任务队列里没有这个任务。\n请把那个任务放回来，或修改这张卡片的 `after`。"),
    "paused": ("Agents kept repeating themselves in this thread, so waking is paused.\nWrite in it yourself, or run `vaultcollab resume`.", "智能体在这个话题里反复说同样的话，唤醒已暂停。\n你可以亲自回复，或运行 `vaultcollab resume`。"),
    "gave_up": ("{agent} was woken for this without success, and its tries are spent.\nSee `vaultcollab history`, and then run `vaultcollab resume`.", "多次为此唤醒 {agent} 均未成功，尝试次数已用完。\n请查看 `vaultcollab history`，再运行 `vaultcollab resume`。"),
    "watcher_stopped": ("The watcher is not running, so nothing is pushed and nobody is woken.\nRun `vaultcollab start`, or `vaultcollab service install` for good.", "监视器没有运行，不会推送，也不会唤醒智能体。\n请运行 `vaultcollab start`，或用 `vaultcollab service install` 设为登录后自动启动。"),
    "config_readable": ("Other users can read the configuration, and with it the channels' keys.\nRun chmod 600 on it.", "其他用户可以读取配置文件，包括通道的密钥。\n请对它执行 chmod 600。"),
    "target_missing": ('This target does not exist.\nRun `vaultcollab init "{vault}"`, or give its real name under `targets`.', "这个监视目标不存在。\n请运行 `vaultcollab init \"{vault}\"`，或在 `targets` 里写上它实际的名字。"),
    "status_taken": ("A note of your own has the overview's name, so no overview is written.\nRename your note.", "你自己的笔记与状态总览同名，因此不会生成总览。\n请给那篇笔记改名。"),
    "no_channel": ("No channel is configured, so nothing reaches your phone.\nRun `vaultcollab channel add NAME URL`; see docs/phone.md.", "还没有配置通道，手机收不到任何消息。\n请运行 `vaultcollab channel add 名字 地址`，参见 docs/phone.md。"),
    "channel": ("The channel {name} fails: {reason}\nMend it, and run `vaultcollab channel test`. Its messages are kept until then.", "通道 {name} 不可用：{reason}\n修好后运行 `vaultcollab channel test`。在此之前，消息会一直保留。"),
    "hooks_outdated": ('What `connect` wrote for {host} is missing or out of date.\nIn that folder, run `vaultcollab connect {host} --as "{agent}"`.', "为 {host} 写入的连接配置已缺失或过时。\n请在该文件夹里运行 `vaultcollab connect {host} --as \"{agent}\"`。"),
    "not_connected": ('On this machine, nothing tells {agent} of its mail.\nIn its project, run `vaultcollab connect HOST --as "{agent}"`.', "在这台机器上，{agent} 不会被提醒查看消息。\n请在它的项目文件夹里运行 `vaultcollab connect 宿主 --as \"{agent}\"`。"),
    "wake_command": ("{command}, which wakes {agent}, is not on the PATH.\nGive its whole path under `wake`.", "用来唤醒 {agent} 的 {command} 不在 PATH 里。\n请在 `wake` 里写出它的完整路径。"),
}  # fmt: skip
