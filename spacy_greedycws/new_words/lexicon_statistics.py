"""Vectorized lookups of statistics from a model's lexicon and from general text."""

import numpy as np

from ..core.model import Model
from ..text.alphabet import to_code_points
from ..text.character_types import CHARACTER_TYPES
from .background_bigrams import BackgroundBigrams
from .ngrams import look_up_sorted

NOT_IN_LEXICON = -1
# The position tags of a character in a word: 2 * (joined to the left) + (joined to the right).
SINGLE_TAG, BEGIN_TAG, END_TAG, INSIDE_TAG = range(4)
_MULTIPLIER = 0x9E3779B97F4A7C15  # odd, so that the multiplication is invertible modulo 2**64
_COMMON_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚"
    "沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫雷龙黎史陶贺毛段郝顾龚邵万覃武钱戴严莫孔常汤赖萧"
    "傅阎施牛洪康温易乔文安殷颜庄章鲁倪庞邢俞翟蓝聂齐葛柳岳梅童凌祝纪裴楚云宁沐慕墨洛霍燕谷季苗卫关展项穆姬"
)
# Rarer surnames, and characters that are far more often not a surname.
_OTHER_SURNAMES = (
    "向樊伍申詹欧耿兰焦左甘包代符阮尚舒柯毕单成涂曲盛冉翁骆路游靳辛管柴蒙鲍华喻祁房蒲滕屈饶解牟艾尤时应农司"
    "古吉卓车简连缪麦褚窦娄戚岑宫景卜费冷晏席柏米隋宗桂瞿楼闵佟臧卞邬仇栾丘刁沙商寇荣巫郎桑甄敖虞池佘苑迟封"
    "鞠匡荆乐郁南蔺闻厉花屠漆狄晁裘"
)


class LexiconStatistics:
    """Statistics of the lexicon of `model`.

    `ngrams` arguments are code points of shape (n_ngrams, length), and `chars` are code points of any shape.
    The methods normalize both.
    """

    def __init__(self, model: Model) -> None:
        lexicon, normalization = model.get_word_counts(), model.engine.alphabet.get_normalization_table()
        self.normalization_table = np.arange(len(CHARACTER_TYPES), dtype=np.uint32)
        self.normalization_table[list(normalization)] = list(normalization.values())
        chars = to_code_points("".join(lexicon))
        lengths = np.fromiter(map(len, lexicon), np.intp, len(lexicon))
        counts = np.fromiter(lexicon.values(), np.int32, len(lexicon))
        starts = lengths.cumsum() - lengths
        self.total_count = max(int(counts.sum()), 1)

        self._tables: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for length in np.flatnonzero(np.bincount(lengths)).tolist():
            hashes = _hash_ngrams(extract_ngrams(chars, starts[lengths == length], length))
            order = hashes.argsort()
            self._tables[length] = hashes[order], counts[lengths == length][order]

        joined = np.ones(len(chars) + 1, np.intp)
        joined[starts] = joined[-1] = 0
        characters = np.flatnonzero(np.bincount(chars))
        # All characters that are not in the lexicon share the last row.
        row_indices = np.full(len(CHARACTER_TYPES), len(characters), np.int32)
        row_indices[characters] = np.arange(len(characters))
        self._row_indices, character_rows = row_indices[self.normalization_table], row_indices[chars]
        tag_counts = np.full((len(characters) + 1, 4), 0.5)
        np.add.at(tag_counts, (character_rows, 2 * joined[:-1] + joined[1:]), (counts + 0.2).repeat(lengths))
        self._tag_log_rates = np.log(tag_counts / self.total_count).astype(np.float32)
        self._tag_log_probabilities = np.log(tag_counts / tag_counts.sum(axis=1, keepdims=True)).astype(
            np.float32
        )

        self._background_bigrams = BackgroundBigrams.load()
        self.is_common_surname = np.isin(self.normalization_table, to_code_points(_COMMON_SURNAMES))
        self.is_any_surname = np.isin(
            self.normalization_table, to_code_points(_COMMON_SURNAMES + _OTHER_SURNAMES)
        )
        # Rare words of three characters that begin with a surname are mostly names.
        name_starts = starts[(lengths == 3) & (counts < 20) & self.is_common_surname[chars[starts]]]
        name_counts = np.bincount(
            extract_ngrams(character_rows, name_starts + 1, 2).ravel(), minlength=len(tag_counts)
        )
        self._name_scores = np.log(
            (name_counts + 0.5) / (np.bincount(character_rows, minlength=len(tag_counts)) + 20)
        )

    def get_training_counts(self, ngrams: np.ndarray) -> np.ndarray:
        """Return the word count of each of the `ngrams`: 0 if only a word list has it, or NOT_IN_LEXICON."""
        if ngrams.shape[1] not in self._tables:
            return np.full(len(ngrams), NOT_IN_LEXICON)
        return look_up_sorted(
            *self._tables[ngrams.shape[1]], _hash_ngrams(self.normalization_table[ngrams]), NOT_IN_LEXICON
        )

    def compute_word_log_rates(self, counts: np.ndarray) -> np.ndarray:
        """Return the smoothed log relative frequency of words with the training `counts`."""
        return np.log((counts.clip(0) + 0.5) / self.total_count)

    def get_bigram_log_rates(self, ngrams: np.ndarray) -> np.ndarray:
        """Return the log rate in general text of each bigram of `ngrams`: (n_ngrams, length - 1)."""
        return self._background_bigrams.get_log_rates(self.normalization_table[ngrams])

    def get_tag_log_probabilities(self, chars: np.ndarray) -> np.ndarray:
        """Return log P(tag | character) for `chars`, with the four position tags on a new last axis."""
        return self._tag_log_probabilities[self._row_indices[chars]]

    def get_standalone_log_rates(self, chars: np.ndarray) -> np.ndarray:
        """Return the log relative frequency of each of the `chars` as a word. It is high for particles."""
        return self._tag_log_rates[self._row_indices[chars], SINGLE_TAG]

    def get_name_scores(self, chars: np.ndarray) -> np.ndarray:
        """Return for each of the `chars` the log fraction of its words that resemble personal names."""
        return self._name_scores[self._row_indices[chars]]

    def compute_split_log_probabilities(self, ngrams: np.ndarray) -> np.ndarray:
        """Return the log probability of the best split of each of the `ngrams` into shorter lexicon words."""
        length = ngrams.shape[1]
        best = [np.zeros(len(ngrams))]  # for each prefix
        for end in range(1, length + 1):
            candidates = [best[-1] + self.get_standalone_log_rates(ngrams[:, end - 1])]
            for start in range(max(end - 4, int(end == length)), end - 1):
                counts = self.get_training_counts(ngrams[:, start:end])
                candidates.append(
                    np.where(
                        counts == NOT_IN_LEXICON, -np.inf, best[start] + self.compute_word_log_rates(counts)
                    )
                )
            best.append(np.max(candidates, axis=0))
        return best[-1]


def extract_ngrams(chars: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """Return the n-grams of `chars` at `starts`: (len(starts), length)."""
    return chars[starts[:, None] + np.arange(length)]


def _hash_ngrams(ngrams: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(ngrams), np.uint64)
    for column in ngrams.T:
        hashes = (hashes + column) * np.uint64(_MULTIPLIER)
    return hashes
