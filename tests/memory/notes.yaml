# Model-written and model-labelled: fictional notes of one person and three agents, for testing search.

- id: t-csv-export
  kind: task
  title: 记账加 CSV 导出
  text: 想把一段时间的流水导出成 CSV，可以按账户和分类筛选。日期默认本月。
  result: 加了 export 子命令，支持 --from、--to、--account 和 --category。三万条流水约两秒。
- id: t-xlsx-export
  kind: task
  title: 年度汇总导出到 Excel
  text: 每个月一个工作表，最后一页放全年合计。金额要能直接求和。
  result: 用 openpyxl 生成，表头冻结，金额是数字格式，合计页用公式。
- id: t-pdf-statement
  kind: task
  title: Export a monthly statement as PDF
  text: I want one printable page per month with income, spending and closing balances.
  result: Rendered from an HTML template with WeasyPrint. Long months continue on a second page with the header repeated.
- id: t-json-export
  kind: task
  title: Full JSON export and restore
  text: Dump the whole ledger so that I can move it to another laptop and load it again.
  result: Added dump and load commands. A round trip keeps accounts, tags and rates; load refuses a non-empty database.
- id: t-alipay
  kind: task
  title: 导入支付宝账单
  text: 下载的账单放在 inbox 里了，帮我写个导入器。交易关闭的不要记。
  result: 文件是 GBK 编码，前面二十多行是说明，已跳过。导入 812 笔，忽略 37 笔。
- id: t-wechat
  kind: task
  title: 导入微信账单
  text: 和支付宝那个一样，不过红包和零钱提现要单独处理。
  result: 红包归入人情往来，提现记成账户间转账，手续费另记一笔支出。
- id: t-ofx
  kind: task
  title: Import OFX files from the bank
  text: The dollar account only offers OFX downloads. Read those and skip anything still pending.
  result: The importer reads both OFX versions. Six months loaded and the closing balance matches the statement.
- id: t-rates-fetch
  kind: task
  title: Fetch daily exchange rates
  text: Pull USD, EUR and JPY against CNY once a day. The app must still work offline.
  result: Rates are cached in a table. With no network it uses the latest stored rate and prints a warning.
- id: t-yen
  kind: task
  title: 日元金额显示不对
  text: 旅行时记的 1200 日元显示成了 12.00，查一下。
  result: 格式化时默认所有货币都有两位小数。现在按币种查小数位数，日元和韩元是零位。
- id: t-multi-currency
  kind: task
  title: 总资产支持多币种
  text: 首页把美元和人民币直接加在一起了。请分开列，再给一个折算后的总数。
  result: 每个币种一行，最下面是折合人民币的合计，并标出所用汇率的日期。
- id: t-recurring
  kind: task
  title: Recurring transactions
  text: Rent and subscriptions should be entered automatically every month.
  result: Added schedules that catch up at startup. One set for the 31st falls on the last day in shorter months.
- id: t-budget
  kind: task
  title: 预算超支提醒
  text: 给每个分类设月度预算，花到八成时提醒我。
  result: 到 80% 显示黄色，超过显示红色。没花完的额度不结转到下个月。
- id: t-slow-report
  kind: task
  title: The yearly report takes eleven seconds
  text: It was instant in spring. Find out why it is so slow now.
  result: It ran one query per category per day. A single GROUP BY and an index on the date bring it to 0.2 seconds.
- id: t-auto-category
  kind: task
  title: 按商户名自动分类
  text: 每次导入都要手动选分类，太费事。常去的店应该自动认出来。
  result: 规则写在 rules.toml，支持正则，先匹配的优先。上个月的流水有八成能自动归类。
- id: t-split
  kind: task
  title: Split one receipt across categories
  text: A supermarket trip is often half groceries and half household goods. Let me divide it.
  result: A transaction can now have several lines. Saving fails unless they add up to the total.
- id: t-deploy-ci
  kind: task
  title: Deploy the blog on push
  text: I am tired of uploading by hand. Build and publish whenever main changes.
  result: A GitHub Actions workflow builds with Hugo and copies the output to the VPS with rsync. It takes 70 seconds.
- id: t-preview
  kind: task
  title: Preview deployments for drafts
  text: I want to read unfinished posts on my phone before they go out.
  result: Each branch is deployed under the preview subdomain, behind basic auth and marked noindex.
- id: t-rollback
  kind: task
  title: 博客部署要能回滚
  text: 昨天发布后首页白屏了十分钟，我想一条命令退回上一版。
  result: 每次部署放进带时间戳的目录，用软链接切换，保留最近五版。运行 make rollback 即可。
- id: t-cert
  kind: task
  title: Browser says the blog is not secure
  text: There has been a warning since this morning. Please fix it.
  result: The TLS certificate had expired. I renewed it with certbot and it is valid for another 90 days.
- id: t-rss
  kind: task
  title: Full articles in the RSS feed
  text: The feed only carries the first paragraph, and pictures do not load in my reader.
  result: It now has the complete text of the latest twenty posts, with absolute image URLs.
- id: t-dark
  kind: task
  title: Dark mode for the blog
  text: Follow the system setting, but give me a toggle too.
  result: Colours are CSS variables now. A small inline script applies the saved choice before paint, so there is no white flash.
- id: t-images
  kind: task
  title: Shrink the photos in posts
  text: The travel post weighs 28 MB and crawls on mobile.
  result: The build makes WebP copies in three widths and loads them lazily. That page is now 1.9 MB.
- id: t-font
  kind: task
  title: 博客中文字体加载太慢
  text: 打开文章要等好几秒才出字，字体文件有 9 MB。
  result: 用 fonttools 做了子集化，只留站内用到的字，剩 420 KB，并加了 font-display swap。
- id: t-site-search
  kind: task
  title: 给博客加站内搜索
  text: 不要后端，中文也得搜得到。
  result: 用了 Pagefind，构建完生成索引，输入时才加载。标签页不参与索引。
- id: t-links
  kind: task
  title: Check the blog for broken links
  text: Go through all old posts and list the links that no longer work.
  result: Of 340 links, 23 were dead. I replaced 17 with archived copies and removed the rest.
- id: t-sitemap
  kind: task
  title: Sitemap and sharing cards
  text: Shared posts show no picture or summary, and search engines miss the older ones.
  result: Added Open Graph tags, sitemap.xml and robots.txt. Posts without a cover use the site logo.
- id: t-wuyi
  kind: task
  title: 武夷山一章初稿
  text: 按我的游记写岩茶，从走进山涧写起，重点是焙火。四千字左右。
  result: 初稿《火候》4200 字。岩韵没有下定义，借三泡茶的变化来写。
- id: t-longjing
  kind: task
  title: 修改龙井那一篇
  text: 开头太像说明书，明前和雨前的比较也太长。
  result: 改成从清明前的一场雨写起，比较压到一段，全文少了六百字。
- id: t-puer
  kind: task
  title: 整理云南普洱茶山资料
  text: 易武、布朗山、景迈各有什么特点？列个表，我写云南一章时用。
  result: 已按位置、海拔、口感列表。易武柔，布朗山苦重回甘快，景迈香高。树龄的说法不一，都标了存疑。
- id: t-anxi
  kind: task
  title: 安溪铁观音一篇的提纲
  text: 想写清香型和浓香型的变迁，别和武夷山那章重复。
  result: 分摇青、空调房、回到炭火三节。焙火只带一句，篇幅留给口味的变化。
- id: t-fuding
  kind: task
  title: 核对福鼎白茶一篇的事实
  text: 看看工艺和等级有没有写错。
  result: 改了两处：白茶不杀青，主要靠萎凋和干燥；白毫银针和白牡丹的采摘标准写反了。
- id: t-epub
  kind: task
  title: 把书稿导出成 EPUB
  text: 想在电子书阅读器上通读一遍，目录要能点。
  result: 用 pandoc 合并了十二篇，加了目录和临时封面，双链已转成普通文字。
- id: t-book-print
  kind: task
  title: 书稿排一份打印用的 PDF
  text: A5 大小，页边留宽一点，我要用笔改。
  result: 用 XeLaTeX 排了 148 页，正文宋体，引文楷体，每篇另起一页。
- id: t-book-order
  kind: task
  title: 调整全书目录
  text: 现在按六大茶类排，读着像教材。试试别的顺序。
  result: 改按春夏秋冬分四辑，龙井开篇，围炉煮茶收尾。秋天一辑还缺一篇。
- id: t-tea-sample
  kind: task
  title: English sample of the Wuyi essay
  text: Translate the first two pages so that I can see whether the voice survives.
  result: About 900 words. I kept the short sentences and flagged two puns that do not carry over.
- id: t-tea-map
  kind: task
  title: Draw a map of the tea regions
  text: One black and white page for the front of the book, with only the places that I write about.
  result: An SVG with seven places marked. The three in Fujian were crowded, so they have an inset.
- id: t-kyoto
  kind: task
  title: Plan five days in Kyoto
  text: Slow pace, no more than two sights a day, and one day in Uji for tea.
  result: The itinerary is grouped by district, with Uji on Wednesday and a museum in reserve for rain.
- id: t-vault-tidy
  kind: task
  title: Tidy the vault attachments
  text: Pasted screenshots are scattered everywhere. Gather them in one folder.
  result: Moved 214 files and updated the embeds. Another 31 are used by no note and are listed for you.
- id: t-moving
  kind: task
  title: 列一份搬家清单
  text: 下个月中旬搬，按时间倒排，别漏了宽带和水电。
  result: 分成提前两周、前三天和当天。宽带移机要提前一周约，茶具单独装箱自己带。
- id: t-monitor
  kind: task
  title: Compare three monitors
  text: Mostly for reading and code, 27 inches, and it should charge the laptop over one cable.
  result: The table is in the shopping note. The second is the only 4K one with 90 W USB-C and an adjustable stand.

- id: r-bom
  kind: record
  title: Excel 打开 CSV 乱码
  text: 导出的文件在编辑器里正常，Excel 双击打开中文全是乱码。原因是没有 BOM。以后给人看的 CSV 一律用 utf-8-sig 写。
- id: r-float
  kind: record
  title: Never hold money in floats
  text: The March total was off by one cent because a parser went through float. Parse amounts with Decimal and store integer minor units. When dividing, give the remainder to the last part.
- id: r-dedupe
  kind: record
  title: 同一笔消费被记了两次
  text: 用支付宝刷银行卡，两边的账单里都有这一笔，单号却不同。导入时除了按单号去重，还要比对金额和卡尾号，时间差在一天内的标成疑似重复。
- id: r-migration
  kind: record
  title: SQLite migration lost the tags
  text: Rebuilding the transactions table to change a column triggered a cascading delete. Switch foreign keys off before the transaction starts, and compare row counts afterwards. Try each schema change on a copy first.
- id: r-timezone
  kind: record
  title: 月初的流水跑到了上个月
  text: 时间按 UTC 存，统计时直接截了日期，早上八点前的消费都算到前一天。按日、周、月汇总之前，必须先转成本地时区。
- id: r-weekend-rates
  kind: record
  title: No exchange rates on weekends
  text: The provider returns an empty list on weekends and holidays, and we stored that as zero. Use the previous business day's rate instead, and treat zero as an error.
- id: r-wal
  kind: record
  title: 直接复制数据库文件不算备份
  text: SQLite 开着 WAL 时，最近的写入还不在主文件里，cp 出来的副本少了两天的账。要用 backup API，做完再跑 integrity_check。
- id: r-flaky
  kind: record
  title: Tests that fail at the end of the month
  text: Three budget tests read the real clock and broke on the 31st. Pass today's date in as an argument instead of calling date.today() inside the logic.
- id: r-rsync
  kind: record
  title: rsync wiped the live site
  text: The build failed, the output folder was empty, and rsync --delete faithfully mirrored that. Any deploy script must stop on errors and check that index.html exists before syncing.
- id: r-cdn
  kind: record
  title: 部署后还是旧样式
  text: CDN 把 CSS 缓存了七天，新页面配旧样式，排版全乱。改样式或脚本时文件名要带内容 hash，HTML 只缓存五分钟。
- id: r-hugo-pin
  kind: record
  title: Pin the Hugo version
  text: CI installed the latest Hugo and a removed template function broke the theme, while local builds passed. The version is now fixed in both the workflow and the Makefile. Change them together, and use the extended edition for SCSS.
- id: r-acme
  kind: record
  title: Why certificate renewal failed silently
  text: An nginx rule that blocks dotfiles also blocked /.well-known/acme-challenge. Keep that location above the deny rule. After any nginx change, run certbot renew --dry-run.
- id: r-exif
  kind: record
  title: Photos carried GPS coordinates
  text: The resized copies were clean, but the originals were published too, with the home location in EXIF. Strip metadata before adding a picture to the blog. Apply the rotation first or portraits end up sideways.
- id: r-quotes
  kind: record
  title: 古籍引文不能凭记忆写
  text: 我把一句后人的话安到了《茶经》头上，核对时才发现。引用古书必须对照原文，记下版本和卷次；查不到的标“待核”，不加引号。
- id: r-voice
  kind: record
  title: 润色过头被退回
  text: 龙井一篇我加了不少成语和排比，用户说不像自己写的。改散文只动病句和重复，保留口语和短句，结尾不要替作者升华。
- id: r-footnotes
  kind: record
  title: pandoc 合并章节时脚注串了
  text: 每篇的脚注都从 1 编号，合并后互相覆盖。加 --file-scope 就好了，生成 EPUB 和 PDF 都要加。
- id: r-rare-glyph
  kind: record
  title: 生僻字在 PDF 里变成方框
  text: 正文字体缺几个古字，XeLaTeX 只给警告不报错。已配后备字体，每次排版后要在日志里搜 Missing character。
- id: r-rename
  kind: record
  title: Renaming notes from the shell breaks wikilinks
  text: Obsidian only updates links when the rename happens inside the app. After using mv, search for the old name and fix the links, including embeds and those with aliases.
- id: r-units
  kind: record
  title: 茶山资料里的单位不统一
  text: 产量有的按斤，有的按公斤或担，还有的把鲜叶和干茶混着算。摘数字时连单位、年份和口径一起记，换算后再比较。
- id: r-log-0314
  kind: record
  title: 3 月 14 日工作记录
  text: >-
    上午主要在对账。用户说信用卡的余额和银行 App 差了三百多，我把二月的流水一笔笔过了一遍，发现是分期手续费没有记：账单里它不在消费明细，而在最后的费用一栏，导入器读到小计就停了。补上以后两边一致。顺便看到有两笔外卖的分类是空的，已经手动补好，规则没有动。
    中午 Codex 说导出的测试跑得慢，我看了一下，是每个用例都重新建库，改成共用一份内存数据库以后，从四十秒降到九秒。
    下午转到书稿。武夷山那章用户批了十几处，多数是嫌解释太多。我删掉了介绍山场等级的一整段，只留下走到涧底忽然变凉的那几句。小文建议把焙火的气味提到开头，我试了一版，两个版本都放在草稿目录里等用户挑。龙井那篇今天没有碰。
    傍晚博客部署失败了一次，日志显示是连接服务器超时，重跑就过了，暂时没有深究。另外发现归档页的年份顺序是反的，改了模板里的一行，手机和电脑上都看过。
    明天先把信用卡账单的费用一栏写进导入器，再补一个带分期的测试样例。如果还有时间，就把云南的资料按茶山重新归一下，现在全堆在一篇笔记里，很难找。一月的账还没有对过，估计也有同样的问题，到时候一起查。
- id: r-log-0422
  kind: record
  title: Work log, 22 April
  text: >-
    Started with the blog, because the morning deploy stopped halfway with a write error. The disk on
    the VPS was full. I suspected the old releases, but they only take 600 MB; the real cause was the
    nginx access log, which had grown to 14 GB because nothing ever rotated it. I set up logrotate to
    keep two compressed weeks and ran the deploy again. The site stayed up throughout.
    Then back to the bookkeeping app. Claude had left two comments on the PDF statement, one about
    negative amounts being hard to see in print and one about the missing currency symbol in the
    totals row. Both are fixed. While there I noticed that the export command accepts an end date
    earlier than the start date and quietly writes an empty file, so it now complains instead.
    After lunch I tried to speed up the import of large files. Most of the time goes on matching
    category rules, and compiling the patterns once saved about a third. I did not go further, since
    a year of data already loads in four seconds.
    Last, 小文 asked for a script that counts the characters in each essay, leaving out front matter
    and footnotes. It is in the tools folder of the book. Tomorrow I will look at the feed, which
    still shows the wrong date for edited posts.
- id: r-log-0509
  kind: record
  title: 5 月 9 日工作记录
  text: >-
    今天把已有的十二篇从头到尾通读了一遍，主要看前后有没有打架的地方。最明显的是那只缺了口的盖碗，在龙井一篇里说是在杭州买的，到了潮州一篇又成了家里的旧物。问过用户，是杭州买的，后一处已经改掉。另外“回甘”全书出现了三十一次，光云南一章就有九次，我只标了出来，没有替换。
    潮州工夫茶那篇的结构还是松，前半写炭炉和橄榄炭，后半突然转到凤凰单丛的香型，中间缺一个过渡。我在旁边写了两种接法，一种从等水开的那几分钟接，一种干脆拆成两篇。如果拆开，正好可以补上秋天一辑的空缺。
    下午帮 Claude 看了记账的中文界面，把“交易对手”改成“商户”，把几条太生硬的报错改得像人话。预算页面有一句提示太长，在窄窗口里会折成三行，也缩短了。导出按钮的文字没有改。
    博客那边，用户想先发一段白茶的节选，我挑了晒青架的那一节，配图还没有定。Codex 说预览地址晚上才能用，所以今天没有发布。
    明天打算整理书后的参考书目，再把每篇末尾的写作日期补齐。有三篇找不到日期，可能要翻用户的游记才知道。通读时随手记的小问题还有二十来条，都不急，等这一轮改完再一并处理。
- id: r-log-0603
  kind: record
  title: Work log, 3 June
  text: >-
    Spent the morning on packaging, since the user wants to run the bookkeeping app on the new laptop
    without cloning anything. It installs with pipx now. The first wheel crashed on start because the
    HTML templates were not included as package data, which no test caught, as the tests run from the
    source tree. I added a smoke check that installs the wheel in a clean environment and prints one
    report. The settings file also moved to the usual config directory.
    Around noon I reviewed the recurring transactions change from Codex. The logic is sound, but
    opening the app twice in quick succession could enter the rent twice, so I asked for a unique
    constraint on schedule and date. Codex added it within the hour.
    In the afternoon I worked on the blog. Wide tables were pushing the whole page sideways on small
    screens, and they now scroll within their own box. I checked the result in both the light and the
    dark theme and deployed it. The tag list still has near duplicates such as tea and teas; I listed
    them but merged nothing.
    I finished by reading the English sample of the Wuyi essay against the original. One paragraph
    about roasting had been dropped, and I put it back. Still open for tomorrow are the currency
    column in the yearly report and the labels on the map.
- id: r-log-0618
  kind: record
  title: 6 月 18 日工作记录
  text: >-
    早上用户说博客在家里打不开，用手机流量却正常。服务器和证书都没有问题，最后查到是 DNS 里留着一条旧的 AAAA 记录，指向早就退掉的那台机器，家里的宽带优先走 IPv6，所以一直连不上。删掉那条记录，等了十来分钟就恢复了。我把现有的解析都过了一遍，其余几条是对的。
    接着做记账的图表。分类饼图在项目超过十个以后标签挤成一团，我改成了横向条形图，占比不到百分之二的并入“其他”。matplotlib 默认的字体显示不了中文，指定了系统里的黑体。用户看过以后说颜色太艳，又换成了灰蓝色的一组。
    下午导入了五月的微信和支付宝账单，一共二百六十笔，有十一笔没有自动分类，大多是旅行时的小店。日元现金的几笔是用户手记的，金额和币种我都核对过，没有发现问题。
    书稿方面只做了一件小事：重新生成 EPUB，把小文昨天改的三篇放进去。阅读器上封面被拉长了，是图片比例不对，裁过以后正常。打印版这次没有重排。
    还没做完的有两件，一是条形图导出成图片时右边会被切掉一点，二是博客的预览环境积了十几个旧分支，明天问过用户再清理。图表的改动已经交给 Codex 复查，等它看完再合并，今晚不会有新的版本。
- id: r-log-0707
  kind: record
  title: Work log, 7 July
  text: >-
    The user reported that a post written last night never appeared, although the deploy was green.
    Its date had no offset, so the build machine took it to be eight hours in the future and Hugo
    left it out. I added the time zone to the site configuration and rebuilt. The post is up and the
    feed has it too. No other post was affected.
    Next I went through the dependency updates for the bookkeeping app. Nine of the eleven were
    uneventful. The new WeasyPrint changes the page margins slightly, so I compared three statements
    by eye and accepted it. I held back the command line library because it reorders the help text,
    and I would rather do that on its own.
    In the afternoon I did the quarterly restore drill. I fetched last Sunday's backup from the
    external drive, opened it in a temporary folder and compared the balances of all accounts with
    the live ledger as of that day. Everything matched, and the whole exercise took twelve minutes.
    The written steps named an old folder, which I corrected.
    For the book, 小文 wanted the map in a form that the print layout accepts, so I converted it to
    PDF with the labels as outlines. The thin river lines may vanish on paper and need a test print.
    Tomorrow is for the open review comments on split transactions.

- id: d-rate-date
  kind: decision
  title: 外币消费按哪一天的汇率折算？
  text: 按交易当天的，存下来就不再变。我不想过去的报表跟着汇率天天动。只有账户余额用最新汇率。
- id: d-refund
  kind: decision
  title: 退款算收入还是冲减支出？
  text: 冲减原来那个分类的支出，并关联原交易。算成收入的话，收支两边都虚高。
- id: d-sqlite
  kind: decision
  title: Stay on SQLite or move to Postgres?
  text: Stay on SQLite. I am the only one using it and I do not want to look after a database server.
- id: d-no-cloud
  kind: decision
  title: May I send transactions to an online service to categorise them?
  text: No. Financial data, receipts included, never leaves my own machines. I prefer a less accurate local tool to uploading what I buy.
- id: d-soft-delete
  kind: decision
  title: 删除流水时要不要真的删掉？
  text: 不要，只标记为已删除，放进回收站留九十天。我经常手滑，批量操作更得能撤销。
- id: d-export-format
  kind: decision
  title: Which date and number format should exports use?
  text: ISO dates, a dot for decimals, no thousands separators, and the currency code in its own column. I feed these files to scripts, so they must not depend on locale.
- id: d-hosting
  kind: decision
  title: Keep the blog on the VPS or switch to a hosted platform?
  text: Keep the VPS. It is paid for until next spring, and the hosted ones I tried were slow from mainland China.
- id: d-tracking
  kind: decision
  title: Shall I add analytics to the blog?
  text: No third-party scripts and no cookies, for this or anything else. I dislike being tracked myself. Counting from the server logs is enough.
- id: d-urls
  kind: decision
  title: Can I change the URLs of old posts?
  text: Only with a permanent redirect from every old address. They are bookmarked and linked, and I hate dead links.
- id: d-comments
  kind: decision
  title: 博客要不要开评论？
  text: 不开。我没有精力清理垃圾留言，文末放个邮箱就够了。
- id: d-health
  kind: decision
  title: 书里要不要写茶的保健功效？
  text: 不写。降脂、养胃这些我没法证实，写了就像卖茶的。只写味道和自己的感受。
- id: d-brands
  kind: decision
  title: 文章里能不能出现茶叶品牌和价格？
  text: 品牌和店名都不提，免得像广告。价格过两年就不准了，说贵或便宜就行。
- id: d-notes-place
  kind: decision
  title: 注释放页脚还是篇末？
  text: 放每篇末尾，一篇不超过五条。随笔不是论文，页脚一堆小字会打断阅读。
- id: d-excerpts
  kind: decision
  title: 书稿可以先发在博客上吗？
  text: 只发节选，每篇不超过三分之一，注明是未定稿。全文都发了，书就没有新东西了。
- id: d-romanise
  kind: decision
  title: How should tea names be spelled in English?
  text: Pinyin without tone marks, with a short gloss the first time. Oolong is the one exception, since it is already an English word. Literal names sound like a menu.

- id: m-export-review
  kind: message
  title: Codex → Claude：导出分支请看一下
  text: CSV 导出写完了，筛选条件那段有点绕，麻烦重点看。Excel 的还没开始。
- id: m-export-columns
  kind: message
  title: Claude to Codex, export columns
  text: The CSV has the payee before the amount and the spreadsheet has it after. Can both read one shared column list?
- id: m-rate-limit
  kind: message
  title: Codex to Claude, 429 from the rates API
  text: Backfilling two years one day at a time got us throttled. I am switching to the range endpoint, so please do not run the fetcher until tonight.
- id: m-hkd
  kind: message
  title: Claude → Codex：港币被认成了美元
  text: 解析时只看了 $ 符号，HK$ 开头的四笔都错了。数据我已改正，解析器你来修好吗？
- id: m-freeze
  kind: message
  title: Codex to Claude, hold your deploys
  text: I am rebooting the VPS for a kernel update at nine. Do not push to the blog until I say it is back.
- id: m-deploy-done
  kind: message
  title: Codex → 小文：已经部署好了
  text: 白茶节选上线了，手机上也看过。要是还看到旧页面，刷新一下。
- id: m-alt-text
  kind: message
  title: Claude to 小文, image descriptions
  text: Fourteen photos in the travel post have no alt text. Could you write a plain sentence for each, for screen readers?
- id: m-altitude
  kind: message
  title: 小文 → Claude：景迈山的海拔对不上
  text: 表里写一千四，正文写一千六。可能一个是平均值，一个是最高处，你能查一下出处吗？
- id: m-overlap
  kind: message
  title: 小文 → Claude：两篇开头撞了
  text: 武夷山和安溪都从坐车进山写起。我想把安溪改成从半夜摇青的声音开始，你先别动那篇。
- id: m-book-title
  kind: message
  title: 小文 → Claude：书名候选
  text: 我想了三个：《等水开》《一盏之间》《山里的叶子》。我偏向第一个，你看过再一起交给用户。
- id: m-conflict
  kind: message
  title: Claude to Codex, merge conflict in models.py
  text: Your split transactions branch and my budget branch both touch the same class. Merge yours first and I will rebase.
- id: m-fixtures
  kind: message
  title: Codex to Claude, sample ledger
  text: There is a generator for fake transactions in the tests folder now. It is seeded and covers three currencies, so use it for screenshots too.
- id: m-punctuation
  kind: message
  title: 小文 → Codex：标点批量替换
  text: 书稿里混了不少半角逗号和直引号，能写个脚本换成全角吗？front matter 和网址不要动。
- id: m-mermaid
  kind: message
  title: Claude → Codex：流程图没渲染
  text: 那篇讲记账的文章里，mermaid 图在 Obsidian 里正常，到博客上只剩代码块。能不能构建时转成 SVG？
- id: m-ci-minutes
  kind: message
  title: Codex to Claude, CI minutes
  text: We have used most of this month's allowance, mainly on resizing the same images in every build. I will cache the generated folder between runs.
- id: m-handover
  kind: message
  title: Claude to Codex, handing over the OFX importer
  text: Parsing works and the tests pass. What remains is mapping bank account numbers to our accounts.
- id: m-wording
  kind: message
  title: 小文 → Claude：预算提醒的措辞
  text: “您已严重超支”太吓人了，建议改成“本月餐饮比预算多了 120 元”。
- id: m-cover
  kind: message
  title: 小文 → Codex：封面图太小
  text: 现在这张只有 800 像素宽，印出来会糊。相册里应该有原图，印刷至少要 300 dpi。
- id: m-map-labels
  kind: message
  title: Claude to Codex, labels on the map
  text: Anxi and Fuding are swapped in the inset. Fuding is the northern one, on the coast.
- id: m-lint
  kind: message
  title: Codex to Claude, switching to ruff
  text: I replaced flake8 and black with ruff. The reformatting is a single commit, so pull before you start anything.

- id: l-brewing
  kind: library
  title: 泡茶水温和时间
  text: 绿茶八十度上下，不加盖。岩茶用沸水，八克，前三泡即冲即出。熟普先润一遍。老白茶泡过五道还可以煮。
- id: l-storage
  kind: library
  title: 家里的茶怎么存
  text: 绿茶和清香铁观音密封放冰箱，取出来回温再开。普洱放纸箱，避光，远离厨房。梅雨天湿度过七十就开除湿机，防止发霉。
- id: l-teapot
  kind: library
  title: 紫砂壶的清洗和保养
  text: 用完马上倒掉叶底，热水冲净，开盖晾干。不用洗洁精。小的那把只泡岩茶，大的泡熟普。
- id: l-regions
  kind: library
  title: 四大茶区速记
  text: 江南多绿茶，龙井、碧螺春都在这里。华南出乌龙。西南有普洱和滇红。江北天冷，发芽晚，有信阳毛尖。
- id: l-categories
  kind: library
  title: 我的记账分类
  text: 餐饮、居住、交通、日用、医疗、书和茶、人情往来、旅行。茶具算书和茶，不算日用。还信用卡是转账，不是支出。
- id: l-tax
  kind: library
  title: 个税年度汇算备忘
  text: 每年三月到六月办。先确认租金的专项附加扣除，再核对稿酬有没有漏。去年退税一周到账。
- id: l-pork
  kind: library
  title: 红烧肉
  text: 五花肉一斤，冷水下锅焯过。冰糖炒色，加黄酒和生抽，小火炖一小时，最后收汁。上次老抽放多了。
- id: l-checkup
  kind: library
  title: 体检前注意
  text: 前一晚十点后不吃东西，早上空腹，也别喝茶。带身份证和去年的报告。今年加查维生素 D。
- id: l-wuyi-trip
  kind: library
  title: 武夷山游记
  text: >-
    到的那天下小雨，住处的走廊里全是炭火和茶叶混在一起的气味，衣服挂了一夜也染上了。第二天一早进山，沿着石阶往涧里走，两边的岩壁越靠越近，太阳只在中午照进来一会儿。茶树种在石头垒的小台子上，一处只有几行，叶子上一直是湿的。走到涧底忽然凉下来，我把外套又穿上了。
    大红袍母树比想象中小得多，长在半壁上，我抬头看了两分钟就走了。倒是后来迷路时撞见的一片老丛水仙让我站了很久，树比我高，枝干上全是青苔。下午喝到的那一泡，真有一点湿木头和粽叶的味道，也不知道是不是因为先看见了树。
    第三天去看焙间。门一开热气就扑到脸上，焙笼排成两行，炭上盖着灰，看不见一点明火。我待了不到十分钟，后背就湿透了。原先以为焙火是很猛的事，其实安静得很，大部分时间只是等。
    最后一天坐竹筏，水浅，能听见筏底擦过石头。鞋全湿了，下次要多带一双。买了半斤肉桂，火气还重，得放到秋天再喝。回程的火车上想，这一章也许不该从茶写起，应该从那阵凉意写起。车票和住宿一共花了两千出头，还没有记账。照片拍得不多，倒是录了一段涧里的水声，写不下去的时候可以放来听听。
- id: l-water
  kind: library
  title: 试水笔记
  text: >-
    周末在家做了一次比较，想知道水到底有多大关系。用了三种：烧开的自来水，滤水壶滤过的水，还有瓶装的矿泉水。茶选了龙井和一款中火的水仙，每杯三克，泡四分钟，杯底贴上纸条，打乱以后再喝，免得自己骗自己。
    龙井的差别最大。自来水那杯颜色发暗，豆香几乎没有了，放凉以后表面还浮着一层薄膜。滤过的水最清爽，甜味出来得早。矿泉水出乎意料地不好，汤色偏黄，喝着发闷，看了瓶子上的标签，钙和镁都不低，大概是太硬了。水仙的差别小得多，三杯里我只认出了自来水，另外两杯猜反了。
    第二天又试了壶。铁壶烧的水泡水仙似乎厚一点，泡龙井就不合适；玻璃壶和不锈钢壶我分不出来。反复烧开三次的水也试了，说实话没有喝出不同，以前那么讲究，多半是心理作用。
    结论是平时用滤过的水就够了，滤芯两个月换一次，不必再成箱地买水。这件事可以写成一篇，重点不放在哪种水好，而放在我猜错的那两杯上。古人排过那么多泉水的名次，不知道有没有把纸条贴在杯底试过。下次进山记得带个空瓶，装一点当地的水回来再比一回。另外一下午连喝六杯实在太多，夜里两点还醒着，以后要放在上午做。
- id: l-git
  kind: library
  title: Git commands I keep forgetting
  text: Undo the last commit but keep the changes with git reset --soft HEAD~1. Find a lost commit with git reflog. Use git stash -u to include untracked files.
- id: l-domain
  kind: library
  title: Domain and server renewals
  text: The domain renews automatically on 12 November. The VPS is paid yearly in April, by hand. Both are on the dollar card, which expires next August.
- id: l-post-checklist
  kind: library
  title: Before publishing a post
  text: Read it aloud once. Write the summary, choose at most three tags, turn off the draft flag and look at the preview on the phone.
- id: l-double-entry
  kind: library
  title: Double-entry in my own words
  text: Money always comes from one account and goes to another, so each entry sums to zero. Debits increase assets and expenses. Credits increase income and liabilities.
- id: l-cards-abroad
  kind: library
  title: Paying abroad
  text: Always choose the local currency at the terminal, since the offered conversion is worse. The blue card has no foreign transaction fee. Carry some cash for small shops.
- id: l-running
  kind: library
  title: Running plan for 10 km
  text: Three runs a week, two easy and one long. Add no more than a kilometre each week. If the left knee hurts, stop and cycle instead.
- id: l-wifi
  kind: library
  title: Home network
  text: The router is in the hall cupboard and the NAS has a fixed address. The printer only joins the 2.4 GHz network. After a power cut, start the modem first.
- id: l-japanese-tea
  kind: library
  title: Japanese green teas
  text: Most are steamed rather than pan-fired. Gyokuro and the leaf for matcha are shaded before picking, while sencha grows in the sun. Hojicha is roasted and suits the evening.
- id: l-backup-plan
  kind: library
  title: How my things are backed up
  text: >-
    There are three things that I could not bear to lose, namely the vault, the ledger and the photos.
    Everything else can be downloaded or rebuilt. The blog lives in git and the server holds nothing
    that a fresh deploy would not put back, so I do not back up the server at all.
    The laptop copies all three to the NAS every night at two with restic. It keeps seven daily, five
    weekly and twelve monthly snapshots. On Sundays I plug in the grey external drive and run the same
    job against that. A second drive stays in my locker at work, and I swap the two at the start of
    each month, so a fire or a burglary would cost me a few weeks at most. Both drives are encrypted.
    Syncing is not a backup. I learned this when I emptied a chapter on the phone by accident and the
    empty version reached every device within seconds. The snapshot from the night before saved it.
    If the laptop dies, restore the vault first, because the instructions for everything else are in
    it. Then the ledger, then the photos, which take most of a day. A printed copy of this page is in
    the folder with the rental contract. Things still to sort out are the voice memos from the tea
    trips, which exist only on the phone, and the NAS fan, which has begun to rattle.
- id: l-half-year
  kind: library
  title: Looking back at the first half of the year
  text: >-
    The bookkeeping app is the first one that I have kept using for more than a month, and I think the
    reason is the importers. I never minded looking at the numbers, only typing them. The surprise was
    not tea, which I had expected to be embarrassing, but takeaway food, at nearly twice my guess.
    I cancelled four subscriptions that I had forgotten about. The emergency fund now covers five
    months and I would like it to reach six by December.
    The blog got far more work on its machinery than on its contents. It has previews, rollback, search
    and a dark theme, and I published seven posts. For the rest of the year I want no new features
    until there are ten more. Short ones count.
    The book stands at twelve essays out of a planned sixteen. The good ones all began with something
    that happened to me, and the weak ones began with research. I write best before breakfast, with
    the phone in another room, and hardly at all after dinner. Forty minutes a day has produced more
    than any of the weekends that I set aside for it.
    Working with the agents goes well when I say what I want the thing for, and badly when I hand out
    five tasks at midnight and read none of the results. I should also sleep more, and take up the
    running again now that the knee has settled.
