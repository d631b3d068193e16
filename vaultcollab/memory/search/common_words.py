"""Words that say little of what a text is about. A young vault is too small to tell by counting."""

# ruff: noqa: E501

FUNCTION_PHRASES = (
    *("为什么", "是不是", "有没有", "怎么样", "怎么", "怎样", "如何", "什么", "哪个", "哪里", "哪些", "多少"),
    *("这个", "那个", "这些", "那些", "一个", "一下", "我们", "你们", "当时", "上次", "之前", "关于", "为啥"),
)
FUNCTION_CHARACTERS = frozenset(
    "的了吗呢吧啊呀嘛是在和与及或把被给让用要我你他她它这那都也就还又很谁请帮个着过得"
)
FUNCTION_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by can could
    d did do does doing don for from had has have how i if in into is it its just ll m me more most my no nor
    not of off on once only or other our out over please s shall should so some such t than that the their
    them then there these they this those to too under until up us ve very was we were what when where which
    while who whom why will with would you your
    """.split()  # noqa: SIM905
)
# Of work in general: two tasks that share only these have nothing to do with each other.
EVERYDAY_WORDS = frozenset(
    """
    add agent always answer app ask avoid back bad better big broken bug build call card case change check
    clean code create current data day default different done each easy end error every example fail feature
    file find finish first fix get give go good handle help implement important improve instead issue keep
    know last later learn lesson let like line list little long look make many may mean missing month must
    need never new next note now number old one open option page part people person place problem project put
    question quick read really reason record remember remove report request result review right run same see
    send set short show simple small start step still support sure system take task tell test thing think
    time today tomorrow try turn two update use user version want way week well without work write wrong yes
    yesterday
    一些 一份 一律 一定 一条 一次 一点 一直 一篇 一起 一致 上面 下次 下面 不会 不再 不到 不同 不对 不然 不能 不行
    不足 东西 主要 今天 今年 介绍 代码 以前 以后 任务 优化 但是 作为 使用 保持 信息 修复 修改 做法 全部 其他 具体
    内容 决定 准备 出来 出现 分析 列表 创建 删除 办法 功能 加上 加入 即可 原因 发现 发送 另外 只有 可以 可能 同时
    同意 名字 后面 否则 回复 回答 因为 地方 处理 如果 完成 实现 审查 容易 对应 小时 工作 已经 希望 应该 建议 开始
    当前 必须 总结 情况 所以 所有 执行 找到 报告 报错 按照 接受 提交 提供 支持 改为 改成 改动 教训 数据 整理 文件
    新增 方式 方案 方法 时候 时间 明天 昨天 显示 更新 最后 最好 最近 本周 检查 正常 每个 每天 每次 比如 比较 没有
    注意 测试 添加 然后 版本 现在 理由 生成 用户 目前 直接 相关 看看 知道 确认 简单 系统 经验 结果 继续 而且 能够
    自动 自己 觉得 记录 设置 说明 调整 运行 进行 选择 通过 遇到 避免 部分 里面 重新 错误 问题 需求 需要 页面 项目
    驳回 默认 不是 不用 不要 还是 只是 就是 增加 去掉 改好 做好 写好 一样 以及 之后 之间 成功 失败 无法 格式 统一
    """.split()  # noqa: SIM905
)
