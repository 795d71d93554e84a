"""`is_stop` for the traditional forms of spaCy's Chinese stop words, such as 我們 and 因為."""

from collections.abc import Container
from functools import partial
from typing import Any

from spacy.attrs import IS_STOP
from spacy.lang import lex_attrs

# The traditional variants of the characters in spaCy's list, from OpenCC's tables (Apache-2.0).
TRADITIONAL_CHARACTERS = (
    "並佈併來侷係個們倖偉備傢傳僅儘優儻兒內兩別則剛動務勝勢卻卽厤吶唄問單喲嗎嗚嘍嘔嘗嘩噓噠噯噸噹嚇嚐嚮嚴"
    "圍圖埰堅場夠夥奮寀實寧寬將專對屆屢屬帶幫幷幾廣張強彆彈後從復徹慣慮憑憤應戰戶捱採換撲擇據擴攔數斷於旂"
    "旣昇時曆曏會極構樂樣機權歟歡歷歸氾汎決沒沖況湊準滿漸為烏無熱爭爲爾牴猶獃獨獲現產産畢當盡眞瞭確種稱積"
    "穫窮竊箇範簡約純級組結絕給絶經綜綫維緊線練緻縱縷總繫繼續纍纔罷義習聞聯聲臨與興舉舊萬著藉處虛虧蠻衕衝"
    "衹裏裡製複見規親覺設許註話該認誠說説誰調請論諸謂講謹譁識變讓豈豐貼賊賴趕較輒輕轉轟辦這連週進運過達適"
    "遲還邊針鉅錶鍼鑑鑒長門開間閤闇關陞陳際隨險隻雖雙雜離難雲鞏韆頂頃順須頓頗頭題願類顯風飽餘餵馬騰體鬚鬥"
    "麪麫麵麼麽點齊齣"
)
_SIMPLIFIED = (
    "并布并来局系个们幸伟备家传仅尽优傥儿内两别则刚动务胜势却即历呐呗问单哟吗呜喽呕尝哗嘘哒嗳吨当吓尝向严"
    "围图采坚场够伙奋采实宁宽将专对届屡属带帮并几广张强别弹后从复彻惯虑凭愤应战户挨采换扑择据扩拦数断于旗"
    "既升时历向会极构乐样机权欤欢历归泛泛决没冲况凑准满渐为乌无热争为尔抵犹呆独获现产产毕当尽真了确种称积"
    "获穷窃个范简约纯级组结绝给绝经综线维紧线练致纵缕总系继续累才罢义习闻联声临与兴举旧万着借处虚亏蛮同冲"
    "只里里制复见规亲觉设许注话该认诚说说谁调请论诸谓讲谨哗识变让岂丰贴贼赖赶较辄轻转轰办这连周进运过达适"
    "迟还边针巨表针鉴鉴长门开间合暗关升陈际随险只虽双杂离难云巩千顶顷顺须顿颇头题愿类显风饱余喂马腾体须斗"
    "面面面么么点齐出"
)
_TO_SIMPLIFIED = str.maketrans(TRADITIONAL_CHARACTERS, _SIMPLIFIED)


def is_stop(text: str, stops: Container[str]) -> bool:
    """Return whether `text` or its simplified form is in `stops`, ignoring case."""
    word = text.lower()
    simplified = word.translate(_TO_SIMPLIFIED)
    # 著 is the traditional form of both 着 (接著) and 著 (顯著).
    return word in stops or simplified in stops or ("著" in word and simplified.replace("着", "著") in stops)


def extend_is_stop(vocab: Any) -> None:
    """Install `is_stop` in `vocab` if it is Chinese, unless the user has defined a custom getter."""
    getters = vocab.lex_attr_getters or {}
    getter = getters.get(IS_STOP)
    if isinstance(getter, partial) and getter.func is lex_attrs.is_stop and vocab.lang == "zh":
        # The set is shared, not copied, so that changes to `nlp.Defaults.stop_words` still apply.
        extended = partial(is_stop, stops=getter.keywords.get("stops", ()))
        vocab.lex_attr_getters = getters | {IS_STOP: extended}
        for lexeme in vocab:
            if extended(lexeme.text) and not getter(lexeme.text):
                lexeme.is_stop = True
