# Model-written and model-labelled, without reading or running the search; the ids are those of notes.yaml.

searches:
  - {words: 乱码, right: [r-bom]}
  - {words: 回滚, right: [t-rollback]}
  - {words: 退款, right: [d-refund]}
  - {words: 书名, right: [m-book-title]}
  - {words: 时区, right: [r-timezone]}
  - {words: 发霉, right: [l-storage]}
  - {words: 红包, right: [t-wechat]}
  - {words: 全年 excel 每月一个 sheet, right: [t-xlsx-export]}
  - {words: sqlite 备份丢数据, right: [r-wal]}
  - {words: 改了css上线没生效, right: [r-cdn]}
  - {words: pandoc 脚注编号冲突, right: [r-footnotes]}
  - {words: 博客访问不了 ipv6, right: [r-log-0618]}
  - {words: pdf 缺字 方块, right: [r-rare-glyph]}
  - {words: 支付宝 csv 是什么编码, right: [t-alipay]}
  - {words: 汇率用哪天的, right: [d-rate-date]}
  - {words: 账单重复导入怎么办, right: [r-dedupe]}
  - {words: 信用卡对不上 分期, right: [r-log-0314]}
  - {words: 日元小数点, right: [t-yen]}
  - {words: 岩茶那章的草稿, right: [t-wuyi]}
  - {words: 易武和景迈的区别, right: [t-puer]}
  - {words: 哪种水泡茶好喝, right: [l-water]}
  - {words: 盖碗到底是哪里买的, right: [r-log-0509]}
  - {words: 目录按季节排, right: [t-book-order]}
  - {words: 茶经 引用 出错, right: [r-quotes]}
  - {words: 为什么博客没有评论区, right: [d-comments]}
  - {words: printing monthly statements, right: [t-pdf-statement]}
  - {words: move ledger to new computer, right: [t-json-export]}
  - {words: date format for exporting, right: [d-export-format]}
  - {words: exchange rate zero on Sunday, right: [r-weekend-rates]}
  - {words: rates api throttling, right: [m-rate-limit]}
  - {words: float rounding cents, right: [r-float]}
  - {words: tags disappeared after migrating, right: [r-migration]}
  - {words: "why didn't we use postgres?", right: [d-sqlite]}
  - {words: slow annual report, right: [t-slow-report]}
  - {words: splitting receipts, right: [t-split]}
  - {words: deploy deleted the whole site, right: [r-rsync]}
  - {words: automatic deployment github, right: [t-deploy-ci]}
  - {words: why did the cert not renew, right: [r-acme]}
  - {words: server disk full, right: [r-log-0422]}
  - {words: new post missing future date, right: [r-log-0707]}
  - {words: pipx install missing templates, right: [r-log-0603]}
  - {words: remove location from photos, right: [r-exif]}
  - {words: compress blog images webp, right: [t-images]}
  - {words: draft previews, right: [t-preview]}
  - {words: "when does my domain expire?", right: [l-domain]}
  - {words: tea name spelling pinyin, right: [d-romanise]}
  - {words: how many backup snapshots do I keep, right: [l-backup-plan]}
  - {words: renamed note broken links, right: [r-rename]}
  - {words: flaky tests month end, right: [r-flaky]}
  - {words: credit card fees overseas, right: [l-cards-abroad]}

new_tasks:
  # A record or a decision bears on these.
  - title: 导入招商银行储蓄卡流水
    text: 这张卡绑了支付宝和微信，平时消费大多从它扣。账单已经下载好了，写个导入器。
    right: [r-dedupe]
    fine: [r-float, d-refund, r-timezone, r-log-0314, d-no-cloud]
  - title: 预算执行情况导出成 CSV
    text: 每个分类一行，列出预算、实际和差额，我要用 Excel 打开看。
    right: [r-bom, d-export-format]
    fine: [r-float, r-timezone, d-refund]
  - title: 记账加一个周报
    text: 每周一汇总上周每天的消费，和前一周比一比。
    right: [r-timezone]
    fine: [d-refund, r-flaky, r-float, d-rate-date]
  - title: 算一下京都旅行花了多少人民币
    text: 大部分是日元消费，还有两笔美元的，折算以后按分类给个合计。
    right: [d-rate-date]
    fine: [r-weekend-rates, r-float, d-refund]
  - title: 流水支持批量删除
    text: 有时候整份账单导错了账户，想一次选中全部删掉。
    right: [d-soft-delete]
    fine: [r-wal]
  - title: 写一篇安化黑茶的初稿
    text: 我的素材里有店家的宣传页，讲了很多降脂功效，还有各个品牌的价格。挑能用的，写三千字。
    right: [d-health, d-brands]
    fine: [r-voice, r-quotes, r-units, d-notes-place]
  - title: 润色煮茶那一篇
    text: 文字顺一顺，再引两句《茶经》里讲煮水的话，加上注释。
    right: [r-voice, r-quotes, d-notes-place]
    fine: [r-rare-glyph, r-footnotes]
  - title: 每晚自动备份账本
    text: 写个定时脚本，把记账的数据库复制到 NAS 上，文件名带日期。
    right: [r-wal]
    fine: [d-no-cloud, r-log-0707]
  - title: Make the payee column optional
    text: Cash entries often have no payee. Change the transactions table and migrate my existing database.
    right: [r-migration]
    fine: [r-wal, d-sqlite]
  - title: Read amounts from photographed receipts
    text: I want to snap a paper receipt and have the transaction filled in. Pick an OCR library or service and wire it up.
    right: [d-no-cloud]
    fine: [r-float]
  - title: Upgrade Hugo
    text: The theme has a new release that needs a newer version. Update both and make sure the site still builds.
    right: [r-hugo-pin]
    fine: [r-rsync, r-cdn, d-urls]
  - title: Shorter addresses for posts
    text: Drop the year and month from the blog URLs, and adjust the nginx configuration as needed.
    right: [d-urls, r-acme]
    fine: []
  - title: Put up a gallery of my balcony garden
    text: Take the twenty photos from my phone that are in the inbox and publish them as a blog post.
    right: [r-exif]
    fine: []
  - title: Which posts get read the most?
    text: Set up some way for me to see monthly visitor counts for the blog.
    right: [d-tracking]
    fine: [r-log-0422]
  - title: Translate the Tieguanyin essay
    text: Put the whole piece into English, including the names of the teas at the end.
    right: [d-romanise]
    fine: [r-voice, r-quotes, d-notes-place, r-log-0603]

  # No record or decision bears on these.
  - title: 记账命令加 --version
    text: 打印当前的版本号就行，帮助里也写一句。
    right: []
    fine: []
  - title: 给记账起个英文名
    text: 想五个候选，要短，好记，在命令行里打起来顺手。
    right: []
    fine: []
  - title: 想几个下个月的博客选题
    text: 写写搬家以后的生活，给我五个题目，每个一句话说明，先不用写文章。
    right: []
    fine: []
  - title: 挑一套旅行茶具
    text: 一个人用，能放进背包，不容易碎。比较三款，列出重量和价格。
    right: []
    fine: []
  - title: 安排下周的晚饭
    text: 周一到周五每天一荤一素，半小时内能做完，不要重复，最后给一份买菜清单。
    right: []
    fine: []
  - title: 查一下去黄山的火车
    text: 下个月想去看茶山，周五下午出发，周日晚上回来，把合适的车次和时间列出来。
    right: []
    fine: []
  - title: 做一个读书笔记模板
    text: 在 Obsidian 里用，要有书名、作者、读完的日期和三句话感想。
    right: []
    fine: []
  - title: Shell completion for the bookkeeping app
    text: Pressing tab in zsh should complete the command names and their options.
    right: []
    fine: []
  - title: Choose a licence for the bookkeeping code
    text: Explain the difference between MIT and GPL in a few lines and tell me which you would use.
    right: []
    fine: []
  - title: Proofread my post about keyboards
    text: Check the English for spelling and grammar and list the mistakes. Do not change the file or publish anything.
    right: []
    fine: []
  - title: Find a desk lamp
    text: I read on paper in the evening and the light is poor. Compare three with a warm colour and a small base.
    right: []
    fine: []
  - title: Draft an email to cancel the gym
    text: My membership renews at the end of the month. Keep it short and polite, and ask for written confirmation.
    right: []
    fine: []
  - title: Explain Python pattern matching
    text: I saw a match statement in a recent change and could not follow it. Write me a short note with two examples.
    right: []
    fine: []
  - title: Packing list for a weekend hike
    text: Two days, one night in a hut, and rain is likely. Leave room for a flask of tea.
    right: []
    fine: []
  - title: Make a reading schedule for autumn
    text: I have six books waiting and about half an hour a day. Spread them over three months, shortest first.
    right: []
    fine: []
