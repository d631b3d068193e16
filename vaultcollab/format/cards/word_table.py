"""Every word that the reader knows: in Simplified Chinese, Traditional Chinese and English.

Case, width, spaces and punctuation do not count. A word that ends in `?` has other uses too. Such a key
yields to a certain one, and such a status needs a key, brackets or a folder of its own.
"""

from vaultcollab.format.cards.meanings import Field, Meaning, Progress, Term, Urgency

TABLE: dict[Meaning, tuple[str, str, str]] = {
    Field.TO: (
        "收件人 收信人 接收人 接收者 接收方 执行人 执行者 执行方 处理人 承办人 经办人 受理人 指派给 指派 分配给 派给 发给 交给"
        " 负责人? 负责? 认领人? 执行? 收件? 给? 致? 智能体?",
        "收件者 執行人 執行者 執行方 處理人 承辦人 經辦人 指派給 分配給 派給 發給 交給 負責人? 負責? 認領人? 執行? 給? 智能體?",
        "to assignee assignees assigned assigned-to assign-to recipient recipients addressee executor to-agent"
        " target-agent assigned-agent owner? owners? responsible? claimed-by? worker? agent? for?",
    ),
    Field.COPY: ("抄送 审查人 审核人 验收人", "副本 審查人 審核人 驗收人", "cc reviewer reviewers"),
    Field.SENDER: (
        "发件人 发信人 发送人 发送者 发送方 发起人? 发起方? 发起? 派发人? 发布者? 提出人? 创建人? 创建者? 委托人? 来自? 作者?",
        "寄件人 寄件者 發件人 發信人 發送人 發送者 發起人? 發起? 建立者? 創建者? 委託人? 來自?",
        "from sender from-agent author? created-by? creator? requester? requested-by? reporter? assigned-by?",
    ),
    Field.STATUS: (
        "状态 任务状态 当前状态 最终状态 执行状态 处理状态 完成状态 完成情况 进度?",
        "狀態 任務狀態 當前狀態 目前狀態 最終狀態 執行狀態 處理狀態 完成狀態 完成情況 進度?",
        "status task-status current-status final-status state? stage? progress?",
    ),
    Field.PRIORITY: ("优先级 优先度 紧急程度 紧急度", "優先級 優先度 優先順序 優先權 緊急程度 緊急度", "priority prio urgency"),
    Field.AFTER: (
        "依赖 依赖于 依赖任务 前置 前置任务 前置依赖",
        "依賴 依賴於 依賴任務 相依 前置任務 前置依賴",
        "after dependencies dependency depends depends-on deps blocked-by",
    ),
    Field.TITLE: ("标题 主题 任务名 任务名称", "標題 主題 主旨 任務名 任務名稱", "title subject"),
    Field.DATE: (
        "创建时间 创建日期 创建于 发送时间 发布时间 创建? 日期? 时间?",
        "建立時間 建立日期 創建時間 創建日期 發送時間 建立? 時間?",
        "created created-at created-on created-date creation-date date-created sent? sent-at? date? timestamp? time?",
    ),
    Field.ID: ("编号 任务编号 任务ID", "編號 任務編號 任務ID", "id task-id"),
    Field.KIND: ("类型", "類型", "type kind"),
    Field.PROJECT: ("项目 所属项目", "項目 所屬項目 專案 所屬專案", "project projects"),
    Field.START: (
        "开始 开始日期 开始时间 计划日期 计划时间 执行日期 执行时间 不早于",
        "開始 開始日期 開始時間 計劃日期 計劃時間 執行日期 執行時間 不早於",
        "start start-date start-time scheduled not-before",
    ),
    Field.DUE: ("截止 截止日期 截止时间 期限", "截止時間", "due due-date deadline"),
    Field.REPEAT: ("重复 重复规则", "重複 重複規則", "repeat repeats recurrence recurring rrule"),
    Progress.OPEN: (
        "待办 待处理 待认领 待领取 待执行 待开始 待分配 待完成 未开始 还没开始 没开始 未完成 未处理 未认领 没完成 没做 新建 新 就绪 已分配 已指派 重新打开",
        "待辦 待處理 待認領 待領取 待執行 待開始 未開始 未處理 未認領 沒完成 就緒",
        "open todo pending new ready queued backlog planned assigned unassigned unclaimed unread not-started"
        " not-done undone incomplete unfinished reopened ⬜ ☐",
    ),
    Progress.STARTED: (
        "进行中 处理中 执行中 开发中 正在进行 正在处理 已开始 已认领 已领取 部分完成",
        "進行中 處理中 執行中 開發中 正在進行 正在處理 已開始 已認領 已領取",
        "in-progress wip doing ongoing started? claimed? active? working? running? processing? partial? 🚧 🔄",
    ),
    Progress.WAITING: (
        "已阻塞 受阻 等待中 已暂停 已搁置 待审查 待审核 审查中 审核中 待验收 待确认 待定 已提交 暂缓 阻塞? 等待? 暂停? 搁置? 挂起? 草稿?",
        "已暫停 已擱置 待審查 待審核 審查中 審核中 待驗收 待確認 暫緩 暫停? 擱置? 掛起?",
        "blocked on-hold in-review needs-review pending-review ready-for-review waiting? paused? deferred?"
        " postponed? icebox? someday? submitted? review? draft? drafts? ⏸",
    ),
    Progress.DONE: (
        "已完成 已完结 已解决 已处理 已修复 已关闭 已结束 已验收 已合并 已交付 已办 已办结 做完了 搞定了 已搞定 完成了 完成? 完结? 做完? 搞定? 关闭?",
        "已完結 已解決 已處理 已修復 已關閉 已結束 已驗收 已合併 已結案 已辦 已辦結 完結? 結案? 關閉?",
        "done completed finished resolved closed? complete? fixed? merged? shipped? delivered? processed? ✅ ✔ ✓ ☑",
    ),
    Progress.CANCELLED: (
        "已取消 已作废 已废弃 已放弃 已撤销 已拒绝 已过期 不做了 取消了 取消? 作废? 废弃? 放弃? 撤销? 不做? 失败? 回收站?",
        "已作廢 已廢棄 已放棄 已撤銷 已拒絕 已過期 作廢? 廢棄? 放棄? 撤銷? 失敗?",
        "cancelled canceled abandoned wontfix wont-do superseded cancel? dropped? obsolete? rejected? withdrawn?"
        " duplicate? expired? failed? trash? 🚫",
    ),
    Progress.ARCHIVED: (
        "已归档 归档? 存档? 历史? 历史任务?",
        "已歸檔 已封存 歸檔? 封存? 存檔? 歷史? 歷史任務?",
        "archived archive? archives? history? old? task-history? old-tasks?",
    ),
    Urgency.URGENT: ("紧急 最高 特急 加急 非常高", "緊急", "urgent highest critical blocker asap very-high 🔺 🔥"),
    Urgency.HIGH: ("高 较高 重要 急", "較高", "high important major ⏫ 🔴"),
    Urgency.NORMAL: ("中 中等 普通 一般 正常", "", "normal medium med moderate standard 🔼 🟡"),
    Urgency.LOW: ("低 较低 最低 不急", "較低", "low lowest minor trivial 🔽 ⏬ 🟢"),
    Term.ANYONE: (
        "任何人 任意 不限 全部 全员 未分配 未指派 待分配 待认领",
        "全員 待認領",
        "any anyone anybody everybody both all-agents any-agent broadcast unassigned unclaimed",
    ),
    Term.NOTHING: ("无 暂无 没有 无依赖 待定", "無 暫無 沒有 無依賴", "none null nil no n/a nobody tbd"),
    Term.REFERENCE: (
        "说明 目录 总览 看板 列表 清单 检查清单 核对清单 一览 总表 汇总 规范 规则",
        "說明 目錄 總覽 清單 檢查清單 核對清單 一覽 總表 彙總 規範 規則",
        "overview dashboard board kanban toc list checklist queue protocol conventions changelog contributing agents"
        " claude gemini",
    ),
    Term.PATTERN: (
        "模板 模版 示例 样例 索引",
        "範本 範例",
        "template templates example examples readme index moc",
    ),
    Term.FILLER: (
        "任务 任务卡 事项 卡片 队列 消息 留言 交接 回复 通知 请求 使用 信",
        "任務 任務卡 事項 佇列 隊列 訊息 回覆 請求",
        "task tasks card cards ticket issue bug feature message messages msg note letter handoff reply re request"
        " zh cn tw en",
    ),
    Term.SECTION: (
        "背景 目标 目的 描述 任务 任务描述 任务内容 任务目标 说明 需求 要求 内容 正文 概述 摘要 问题 问题描述 步骤 上下文 验收标准",
        "目標 任務 任務描述 任務內容 任務目標 說明 內容 問題 問題描述 步驟 驗收標準",
        "context background goal goals objective purpose description task summary overview problem requirements"
        " request instructions steps scope why what notes acceptance-criteria",
    ),
    Term.SUMMARY: (
        "信息 元数据 属性 概要 详情",
        "資訊 元數據 屬性 詳情",
        "metadata meta info information details properties header",
    ),
    Term.INBOX: ("收件箱 信箱", "收件匣", "inbox inboxes mailbox"),
    Term.OUTCOME: ("结果 执行结果 处理结果 完成记录 完成报告", "結果 執行結果 處理結果 完成記錄 完成報告", "result results outcome resolution completion"),
    Term.COMPANION: (
        "原因 理由 备注 说明 结果 提交 完成时间 更新时间",
        "備註 說明 結果 完成時間 更新時間",
        "reason why note notes comment result commit pr updated",
    ),
    Term.ROLE: ("负责人 负责 智能体", "負責人 負責 智能體", "agent owner owners responsible worker"),
    Term.RECORD: (
        "通过 测试通过 测试全部通过 验收通过 审查通过 全部 已上线 已部署 已发布 已验证 已测试 已实现 已推送 见 详见 下文 于 由 到 并",
        "通過 測試通過 驗收通過 審查通過 已上線 已發布 已驗證 已測試 已實現 見 詳見 於 並",
        "tests-pass tests-passed tests-passing ci-green verified tested reviewed approved accepted implemented pushed"
        " committed deployed released successfully thanks see below pr commit main master all and as at in into on to via",
    ),
    Term.TOPIC: ("历史", "歷史", "history old"),
    Term.HOLD: ("先别 先不 暂不 不要 重复 忽略", "先別 暫不 重複", "do-not don't until wait ignore duplicate"),
    Term.HANDED_IN: ("审查 审核 验收 确认 提交", "審查 審核 驗收 確認", "review submitted"),
    Term.PERIOD: (
        "上半年 下半年 季度 本周 上周 去年 旧 备份",
        "本週 上週 舊 備份",
        "january february march april may june july august september october november december jan feb mar apr jun"
        " jul aug sep oct nov dec q h w week sprint phase old backup",
    ),
}  # fmt: skip
