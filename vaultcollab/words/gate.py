"""The gate, and the files that reviews leave out."""

WORDS = {
    "passed.staged": ("Every staged change ({count}) is approved and signed: {ids}", "已暂存的 {count} 项改动都已批准并签字：{ids}"),
    "nothing.staged": ("Nothing is staged that needs a signature.", "暂存区里没有需要签字的改动。"),
    "passed.pushed": ("Every file that the new commits change ({count}) is approved and signed: {ids}", "新提交改动的 {count} 个文件都已批准并签字：{ids}"),
    "nothing.pushed": ("Nothing in this push needs a signature.", "这次推送里没有需要签字的改动。"),
    # Why a file is not covered
    "unreviewed": ("{path}: not reviewed", "{path}：没有审查过"),
    "deleted": ("{path}: its deletion was not reviewed", "{path}：删除它没有经过审查"),
    "differs": ("{path}: what is staged is not the version that {id} approved, in its content or its mode", "{path}：暂存的不是 {id} 批准的版本（内容或权限不同）"),
    "outdated": ("{path}: {id} approved this version, but the file has changed since, and going back needs a new review", "{path}：{id} 批准过这个版本，但文件后来又改过，改回去需要重新审查"),
    "not_added": ("{path}: what is staged is not the version in {id}; that is the working file, so `git add` it", "{path}：暂存的不是 {id} 审查的版本；工作区里的才是，请 `git add` 它"),
    "set_back": ("{path}: {id} did not pass, or was declined; mend that, and run `vaultcollab review again {id}`", "{path}：{id} 没有通过或被驳回，改好后请运行 `vaultcollab review again {id}`"),
    "no_verdict": ("{path}: {id} is not decided yet; see `vaultcollab task show {id}`", "{path}：{id} 还没有结论，可看 `vaultcollab task show {id}`"),
    "unsigned": ("{path}: approved, and waits for the person's `vaultcollab review signoff {id}`", "{path}：已批准，等用户运行 `vaultcollab review signoff {id}`"),
    "mail": ("{path}: --changed leaves the space out, so name it in `vaultcollab review request FILE`", "{path}：--changed 不含协作空间，请在 `vaultcollab review request 文件` 里直接指定它"),
    "secret": ("{path}: it may hold secrets; if it is harmless, name it in `vaultcollab review request FILE`, which shows its text to nobody", "{path}：可能含有密钥；如果无害，请在 `vaultcollab review request 文件` 里指定它，内容不会给任何人看"),
    "our_secret": ("{path}: it holds vaultcollab's secrets, which no review covers", "{path}：里面是 vaultcollab 的密钥，不能送审"),
    "connected": ("{path}: `connect` wrote this machine's paths into it; leave it out, or name it in `vaultcollab review request FILE`", "{path}：`connect` 在里面写了本机的路径；请不要提交它，或在 `vaultcollab review request 文件` 里指定它"),
    "committed": ("{path}: changed without a signature in commit {id}", "{path}：提交 {id} 对它的改动没有签字"),
    "taken_back": ("{path}: the commits up to {id} change it and take that back, without a signature; undo them", "{path}：到 {id} 为止的提交改了它又改了回去，没有签字；请撤销这些提交"),
    # Installing
    "broken": ("vaultcollab could not check this commit or push, so it is stopped. Run `vaultcollab review gate` here again, or add --remove to that.", "vaultcollab 无法检查这次提交或推送，因此拦下了它。请在这里重新运行 `vaultcollab review gate`，或加上 --remove 移除关卡。"),
    "installed": ("From now on, git commits and pushes here only what was approved and signed:{hooks}", "从现在起，这个仓库只能提交和推送已批准并签字的改动：{hooks}"),
    "kept": ("The hook that was there runs first: {file}", "原有的钩子会先运行：{file}"),
    "kept.push": ("The hook that was there runs once a push has passed: {file}", "原有的钩子会在推送通过检查后运行：{file}"),
    "removed": ("The gate is taken out.", "关卡已移除。"),
    "absent": ("There is no gate here.", "这里没有关卡。"),
    "restored": ("{file} is as it was before.", "{file} 已恢复原样。"),
    # Files that a review does not show
    "sealed": ("(may hold secrets; nobody was shown its text)", "（可能含有密钥，内容没有给任何人看）"),
    "not_ignored": ("git could not be told to ignore the files of `connect`. {why}", "没能让 git 忽略 `connect` 写入的文件。{why}"),
}  # fmt: skip
