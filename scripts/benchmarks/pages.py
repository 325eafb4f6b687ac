"""Web pages around an article, in the layouts that news sites use. Their furniture is model-written."""

import html
import random

MENU = "首页 新闻 财经 股票 科技 手机 体育 足球 健康 教育 高考 旅游 招聘 文化 读书 军事 汽车 房产 娱乐 视频".split()
TEASERS = [
    "央行公布最新贷款利率 多家银行股午后走强",
    "联赛收官战今晚打响 主教练谈球队首发阵容",
    "医生提醒：换季时节老人要注意血压和睡眠",
    "考研报名下周开始 考生要提前核对学历信息",
    "新款手机发布 芯片和电池都有明显升级",
    "假期景区门票预订火爆 游客可错峰出行",
    "海军舰艇编队完成远海训练返回军港",
    "毕业生求职季：简历这样写更受企业青睐",
    "博物馆新展开幕 百件文物讲述古城历史",
    "基金经理看好债券市场 建议投资者分散配置",
]
COMMENTS = [
    "这个球队的教练早该换了，球迷都看不下去。",
    "股票又跌了，基金也亏，还是存银行踏实。",
    "转给家里老人看看，医生说得有道理。",
]
NOTICE = "本网站所刊载的信息不代表本站观点，未经书面授权不得转载、摘编或建立镜像。违法和不良信息举报电话见联系页面。"
HEAD = """<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}_示例新闻网</title>
<style>body{{font:14px/1.6 宋体,微软雅黑}} .hide{{display:none}}</style>
<script>var tips={{login:"请先登录再发表评论",share:"分享给好友"}};if(a<b&&b>c){{track("用户 点击 广告")}}</script></head>"""
LAYOUTS = {
    "semantic": """<body><header><nav>{menu}</nav></header><main><article><h1>{title}</h1>{paragraphs}</article>
<section class="comments"><h3>网友评论</h3>{comments}</section></main><aside><h3>热门推荐</h3><ul>{teasers}</ul></aside>
<footer><p>{notice}</p></footer></body></html>""",
    "classes": """<body><div class="top-bar"><a href="/u">登录</a> <a href="/r">注册</a></div><div id="nav">{menu}</div>
<div class="wrap"><div class="main-left"><div class="crumbs"><a href="/">首页</a> &gt; 正文</div><h1>{title}</h1>
<div id="artibody">{paragraphs}</div><div class="share">分享到：微博 微信</div><div class="related"><ul>{teasers}</ul></div>
<div id="comment">{comments}</div></div><div class="sidebar"><ul>{teasers}</ul></div></div>
<div class="footer">{notice}</div></body></html>""",
    "opaque": """<body><div class="a1">{menu}</div><div class="b2"><div class="c3"><h1>{title}</h1><div class="zw">{paragraphs}
</div></div><div class="d4"><b>大家都在看</b><ul>{teasers}</ul></div></div><div class="e5">{notice}</div></body></html>""",
    "tables": """<body><table width="950"><tr><td colspan="2">{menu}</td></tr><tr><td width="650"><font size="4"><b>{title}
</b></font><br><font size="2">{breaks}</font></td><td width="300">{teasers}</td></tr>
<tr><td colspan="2" align="center">{notice}</td></tr></table></body></html>""",
    "form": """<body><form id="form1" method="post"><div class="header">{menu}</div><div class="content"><h2>{title}</h2>
<div class="TRS_Editor">{breaks}</div></div><div class="list"><ul>{teasers}</ul></div>
<div class="bottom">{notice}</div></form></body></html>""",
    "sections": """<body><div id="page"><h1 class="rich_title">{title}</h1><div class="rich_content">{sections}</div>
<div style="display:none">长按识别二维码 关注公众号</div><div class="more">{teasers}</div></div></body></html>""",
}


def page(article: str, layout: str, seed: int) -> str:
    """The article's first line is the title, if it is short enough for one."""
    chance = random.Random(seed)
    lines = [html.escape(line.strip()) for line in article.replace("&nbsp", " ").splitlines() if line.strip()]
    title = lines.pop(0) if len(lines) > 1 and len(lines[0]) < 40 else ""
    return (HEAD + LAYOUTS[layout]).format(
        title=title,
        menu=" | ".join(f'<a href="/{number}/">{name}</a>' for number, name in enumerate(MENU)),
        teasers="".join(f'<li><a href="/a.html">{line}</a> 03-12</li>' for line in chance.sample(TEASERS, 8)),
        comments="".join(f"<div><span>网友</span><p>{line}</p></div>" for line in chance.sample(COMMENTS, 2)),
        notice=NOTICE,
        paragraphs="".join(f"<p>{line}</p>" for line in lines),
        breaks="<br><br>".join(lines),
        sections="".join(f"<section><span>{line}</span></section>" for line in lines),
    )
