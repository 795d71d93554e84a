"""Distinguish content words from function words. All entries are simplified and lower-case."""

import re

# A word of only these characters is one function word or two unsegmented ones: 这里, 我们, 也不, 佢哋.
_FUNCTION_CHARACTERS = (
    "我你妳您他她它牠祂咱俺们谁啥这那哪此其该各每某怎甚什么些个样般儿里边上下"
    "的得了着著过之所吗呢吧啊呀啦哦嗯哈哎唉呵嘛罢矣乎焉"
    "不没未是有在把被与及而且或但并却因以于为虽则即既仍乃皆"
    "也就都还又再才很只已要能来去到一"
    "嘅咗喺系佢哋啲唔嘢咁噉嗰𠮶冇嚟啰囖喇嚹㗎𡃉㖞"  # Cantonese
)
_NUMBER = r"[\d〇零一二两三四五六七八九十百千万亿几半数多余.,%]+"
# Excludes measure words that also end names: 七斤 and 九斤 are characters in a story by Lu Xun.
_MEASURE_WORD = (
    "[个位名次种只件条句点些下番样面边起块阵回遍年月日天时分秒岁号章节成倍]|年代|分钟|小时|点钟|世纪"
)
_FUNCTION_WORD_PATTERN = re.compile(
    rf"[{_FUNCTION_CHARACTERS}]+|[第这那哪每好头初]?{_NUMBER}(?:{_MEASURE_WORD})?[多半儿]?|[这那哪每各某此本上下](?:{_MEASURE_WORD})"
    rf"|{_NUMBER}分之{_NUMBER}"
)

_PRONOUNS = """
自己 自个 自个儿 自身 自家 自我 本身 本人 别人 他人 旁人 人家 大家 大伙 大伙儿 众人 人们 有人 某人 每人 各人
此人 何人 其他人 彼此 对方 双方 各自 别的 其中 其余 其次 其间 其后 其时 其实 任何 如何 为何 何以 何时 何处
何等 何事 何况 何必 何苦 何尝 何不 如此 多么 多少 多久 若干 一切 一应 全部 全都 此处 此地 此刻 此后 此外
此前 此事 此类 别处 各处 各地 各类 各级 各方 各色 之类 这类 那类 这等 那等 这厮 那厮 怎地 怎生 怎么办 恁地
恁般 洒家 寡人 诸位 列位 诸如 等等 种种 东西 时候 这时候 那时候 有时候 这会 这会儿 那会儿 这会子 这样子 样子
上述 下列 前者 后者 两者 二者
"""
_CONJUNCTIONS = """
可是 然而 然后 然则 虽然 虽说 如果 如若 若是 若非 倘若 倘使 假如 假若 假使 即使 即便 纵然 纵使 哪怕 既然
固然 尽管 不管 无论 不论 不仅 不仅仅 不光 不单 不独 非但 况且 否则 不然 要不然 除非 因此 从而 进而 继而 转而
反而 故而 故此 以便 以免 免得 省得 以致 以至 以至于 乃至 甚至 甚至于 及至 或者 或许 同时 与此同时 另外
另一方面 一方面 一则 二则 再说 再者 接着 跟着 随后 而后 总之 总而言之 总的来说 换句话说 就是说 也就是说 尚且
宁可 宁愿 不如 可见 由此 从此 自此 就此 对此 至此 据此 除此之外 比如 例如 譬如 比方 好比 正如 如同 犹如 好像
好象 好似 似的 似乎 仿佛 便是 正是 真是 总是 老是 凡是 算是 倒是 像是 同埋 而家 点解 所谓 的话 来说 来讲
而言 在内 也好 使得 首先 最后 接下来
"""
_PREPOSITIONS = """
通过 透过 经过 经由 对于 关于 至于 由于 基于 鉴于 用于 位于 处于 属于 根据 依据 按照 依照 除了 除咗 除去
自从 随着 随著 接著 跟著 随之 针对 向着 朝着 沿着 顺着 靠着 趁着 对着 凭借 每当 直到 直至 等到 待到 为止
作为 有关 来自 来自于 之后 之前 之间 之中 之内 之外 之际 之时 以后 以前 以内 以外 当中 中间 期间 前后 左右
底下 跟前 面前 旁边 附近 里面 外面 前面 后面 入面 里头 外头 前头 后头 上头 下头 外边 前边 后边 身上 身边
心里 心中 心下 手里 脸上 嘴里
"""
_ADVERBS = """
已经 已然 曾经 早已 早就 正在 正要 将要 即将 快要 刚刚 刚才 方才 立刻 立即 立时 即刻 马上 随即 登时 顿时
当即 当下 连忙 急忙 赶忙 赶紧 赶快 忽然 忽而 突然 猛然 骤然 渐渐 逐渐 逐步 终于 终究 始终 一直 一向 向来
从来 从未 从不 永远 仍然 仍旧 依然 依旧 照例 常常 经常 通常 时常 往往 每每 偶尔 随时 暂时 暂且 姑且 再次
再度 再三 重新 从新 先后 陆续 非常 十分 特别 尤其 尤其是 格外 极其 极为 极了 更加 更为 最为 较为 比较 相当
越发 越来越 稍微 稍稍 略微 有点 有点儿 几乎 差不多 差点 简直 完全 根本 实在 确实 的确 真的 着实 当然 果然
居然 竟然 显然 毕竟 究竟 到底 难道 反正 横竖 也许 大概 大约 大抵 大致 恐怕 只怕 多半 未必 未免 不免 难免
不禁 不觉 不由 不由得 不妨 一定 必定 必然 必须 必得 务必 势必 绝对 绝不 决不 毫不 毫无 并非 无非 莫非 不曾
未曾 未尝 尚未 不必 不用 无须 无需 不可 不会 不愿 不敢 不肯 不许 不便 不断 不停 不住 不成 不大 不太 不够
不久 不知 不知道 不见 不见得 不得已 不至于 只好 只管 只顾 只见 仅仅 至少 至多 一同 一齐 一并 一律 一共 一概
一旦 一味 一连 一道 一会 一会儿 一下子 一声 一眼 一路 一番 共同 互相 相互 分别 本来 原来 原本 原先 起初 起先
后来 从前 先前 当初 当时 现在 如今 目前 当前 今天 今日 今年 明天 明日 昨天 昨日 去年 次日 幸而 幸亏 好在
偏偏 恰好 恰恰 正好 刚好 索性 何妨 尽量 尽快 尽可能 进一步 实际上 事实上 基本上 同样 最终 到处 纷纷 即可
许多 很多 太多 更多 好些 大多 大多数 大部分 一部分 不少 很少 众多 许久 好久 整个 一系列 慢慢 轻轻 好好 微微
暗暗 是否 能否 可否
"""
# Auxiliaries, light verbs and reporting verbs.
_VERBS = """
可以 可能 可不 可不是 可不可以 会不会 能够 应该 应当 应要 需要 须要 愿意 想要 将会 都会 就会 也会 才会 还会
无法 难以 进行 加以 予以 给予 具有 成为 称为 叫做 叫作 包括 起来 出来 出去 进来 进去 回来 回去 前来 看来
看起来 看看 说道 笑道 问道 叫道 答道 喝道 骂道 便道 说是 说着 说了 说罢 知道 晓得 觉得 认为 看见 听见 看到
听到 听得 听说 告诉 你好 您好 谢谢 请问 好的 好了 好吧 对了 嘿嘿 嘻嘻 哎哟 啊哟 阿呀 阿哟 呜呼
"""
_ENGLISH = """
about above after again against all also am an and any are as at be because been before being below between
both but by can can't cannot could did didn't do does doesn't doing don't down during each either etc few
for from had has have having he her here hers him his how however if in into is isn't it it's its itself
just may me might more most much must my neither no nor not now of off on once one only onto or other our
ours out over own same shall she should since so some such than that the their theirs them then there these
they this those though through thus to too under until up upon us very via was we were what when where
whether which while who whom whose why will with within without won't would yet you your yours
"""
_FUNCTION_WORDS = frozenset(f"{_PRONOUNS}{_CONJUNCTIONS}{_PREPOSITIONS}{_ADVERBS}{_VERBS}{_ENGLISH}".split())


def is_content_word(word: str) -> bool:
    """Return False if `word` is a function word, a number, a date, a symbol or a single character."""
    return (
        len(word) > 1
        and word not in _FUNCTION_WORDS
        and not _FUNCTION_WORD_PATTERN.fullmatch(word)
        and any(map(str.isalpha, word))
    )
