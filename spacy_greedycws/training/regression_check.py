"""Compare a trained model with its base or, if it has none, with the bundled model."""

import math
from typing import NamedTuple

from ..evaluation import Scores

# A mislabelled corpus scores well on its own development set, so `REGRESSION_SENTENCES` are scored too.
# A different word standard lowers F1 on them, so the limit is wider if the development F1 has improved.
_MAX_F1_DROP_WITH_GAIN = 0.2
_MAX_F1_DROP_WITHOUT_GAIN = 0.05
_MIN_DEV_WORD_COUNT = 30  # with fewer, the standard error is unreliable


class RegressionCheck(NamedTuple):
    """Scores as `(baseline, trained)` pairs, on the development set and on `REGRESSION_SENTENCES`."""

    dev_scores: tuple[Scores, Scores]
    reference_scores: tuple[Scores, Scores]

    def describe_regression(self) -> str | None:
        """Return both F1 scores for each set on which the trained model is clearly worse, or None."""
        baseline, trained = self.dev_scores
        f1 = (baseline.f1 + trained.f1) / 2
        sampling_error = 3 * math.sqrt(f1 * (1 - f1) / trained.gold_words)
        if trained.gold_words < _MIN_DEV_WORD_COUNT:
            sampling_error = 1
        max_drop = _MAX_F1_DROP_WITH_GAIN if trained.f1 > baseline.f1 else _MAX_F1_DROP_WITHOUT_GAIN
        comparisons = [
            ("the development set", *self.dev_scores, 0.01 + sampling_error),
            ("ordinary sentences", *self.reference_scores, max_drop),
        ]
        regressions = [
            f"F1 is {trained.f1:.2%} against {baseline.f1:.2%} on {name}"
            for name, baseline, trained, margin in comparisons
            if baseline.f1 - trained.f1 > margin
        ]
        return ", and ".join(regressions) or None


# General-domain sentences that detect a regression caused by training. They are model-labelled.
_TEXT = """\
今天 早上 下 了 一 场 大雨 ， 马路 上 到处 都 是 积水 。
妈妈 把 洗 干净 的 衣服 放 在 柜子 里面 。
公司 决定 从 明年 开始 增加 研究 方面 的 投入 。
如果 你 有 时间 ， 我们 可以 一起 去 图书馆 复习 功课 。
医生 建议 他 按时 休息 ， 并且 坚持 锻炼 身体 。
政府 已经 采取 措施 ， 保护 当地 的 森林 和 河流 。
她 慢慢 推开 房门 ， 发现 客厅 的 电视 还 开 着 。
最近 蔬菜 和 水果 的 价格 都 有所 下降 。
火车 因为 天气 原因 晚点 ， 许多 旅客 只好 在 车站 等待 。
孩子 喜欢 在 公园 的 草地 上 放 风筝 。
记者 了解 到 ， 工程 预计 在 年底 之前 全部 完成 。
虽然 比赛 输 了 ， 但是 队员 的 表现 得到 了 观众 的 肯定 。
请 先 输入 密码 ， 然后 点击 屏幕 下方 的 按钮 。
历史 告诉 我们 ， 和平 需要 大家 共同 努力 。
他 从 口袋 里 掏出 钥匙 ， 递给 了 身边 的 朋友 。
学校 附近 新 开 了 一 家 餐厅 ， 味道 非常 不错 。
专家 认为 ， 技术 进步 正在 改变 传统 行业 的 生产 方式 。
爷爷 年轻 的 时候 曾经 在 北京 工作 过 。
双方 经过 讨论 ， 终于 在 主要 问题 上 达成 了 一致 意见 。
我 不 知道 应该 怎么 回答 ， 只是 觉得 有些 难过 。
银行 提醒 客户 注意 保管 自己 的 账户 信息 。
太阳 落山 以后 ， 村庄 渐渐 安静 下来 。
会议 结束 后 ， 代表 参观 了 城市 的 交通 设施 。
手机 突然 没有 信号 ， 谁 也 联系 不 上 他 。
法院 根据 调查 结果 作出 了 判决 。
音乐 能够 帮助 人们 放松 心情 ， 减轻 压力 。
农民 正 忙 着 收割 小麦 ， 脸上 充满 了 笑容 。
作者 通过 简单 的 故事 ， 表达 了 对 故乡 的 思念 。
上海 的 冬天 比较 潮湿 ， 出门 记得 带 雨伞 。
市场 竞争 十分 激烈 ， 企业 必须 不断 提高 产品 质量 。
警察 赶到 现场 的 时候 ， 司机 已经 离开 了 。
毕业 以后 ， 姐姐 打算 回到 家乡 当 教师 。
"""
REGRESSION_SENTENCES = [line.split() for line in _TEXT.splitlines()]
