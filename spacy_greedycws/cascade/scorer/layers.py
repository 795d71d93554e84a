"""The scorer of Cai et al. 2017, section 3.1, as Thinc layers.

Training backpropagates through these. The search uses the compiled forward pass in `network.py`.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from thinc.api import Embed, Linear, Model, NumpyOps, Ops, zero_init
from thinc.types import Floats1d, Floats2d, Ints1d

from .network import N_SIGNATURES
from .paths import Paths, Words

type Array = Any
type Backprop = Callable[[Array], Any]

_CHARACTER_INIT_STD = 0.1


def build_scorer(
    *,
    width: int,
    max_word_length: int,
    signatures: bool = False,
    n_characters: int | None = None,
    n_words: int | None = None,
) -> Model[Paths, Floats1d]:
    """Build the scorer, Paths -> (n_paths,): the sum of (u + p) · WORD over each path's words.

    `width` is the vector size, `max_word_length` is in pretokens, and `signatures` adds signature embeddings.
    `n_characters` and `n_words` are the embedding table sizes, the dimensions nC and nW; `initialize` infers
    them from sample paths if they are None. Each layer that has weights is a ref, under its name in a saved
    model.
    """
    words = WordVectors(width=width, max_word_length=max_word_length, signatures=signatures)
    lstm, predict, score = LSTM(width=width), Tanh(nO=width, nI=width), Score(width=width)
    refs = {name: words.get_ref(name) for name in words.ref_names}
    model: Model = Model(
        "scorer",
        _forward_scorer,
        init=_init_scorer,
        layers=[words, lstm, predict, score],
        dims={"nC": n_characters, "nW": n_words},
        refs={**refs, "lstm": lstm.layers[0], "predict": predict.layers[0], "score": score},
        attrs={"width": width, "max_word_length": max_word_length, "signatures": signatures},
    )
    # The search is CPU-only, so these layers are too. On many CPUs NumPy's BLAS is much faster than BLIS.
    ops = NumpyOps(use_blis=False)
    for node in model.walk():
        node.ops = ops
    return model


def _init_scorer(model: Model, X: Paths | None = None, Y: Floats1d | None = None) -> None:
    for dim, table, field in ("nC", "characters", "pretoken_ids"), ("nW", "words", "rows"):
        if X is not None and not model.has_dim(dim):
            model.set_dim(dim, int(getattr(X.words, field).max(initial=-1)) + 1)
        model.get_ref(table).set_dim("nV", model.get_dim(dim))
    for name in model.ref_names:
        model.get_ref(name).initialize()


def _forward_scorer(model: Model, paths: Paths, is_train: bool) -> tuple[Array, Backprop]:
    word_vectors, lstm, predict, score = model.layers
    V, backprop_words = word_vectors(paths.words, is_train)
    X = V[paths.steps]
    H, backprop_lstm = lstm((X, paths.lengths), is_train)
    P, backprop_predict = predict(H, is_train)
    scores, backprop_score = score((P, X), is_train)
    path_indices = np.repeat(np.arange(len(paths.lengths)), paths.lengths)

    def backprop(dY: Array) -> None:
        dP, dX = backprop_score(np.asarray(dY, "f")[path_indices])
        dX += backprop_lstm(backprop_predict(dP))
        dV = np.zeros_like(V)
        model.ops.scatter_add(dV, paths.steps, dX)
        backprop_words(dV)

    return np.bincount(path_indices, scores, len(paths.lengths)).astype("f"), backprop


def WordVectors(*, width: int, max_word_length: int, signatures: bool) -> Model[Words, Floats2d]:
    """WORD: COMP(c1..cl), averaged with the word's embedding if it has one. Words -> (n_words, width).

    With `signatures`, the embedding of the word's signature is added to that.
    """
    tables = {
        "characters": Embed(width, initializer=_init_normal),
        "words": Embed(width, initializer=zero_init),
    }
    if signatures:
        tables["signatures"] = Embed(width, N_SIGNATURES, initializer=zero_init)
    composers = {}
    for length in range(1, max_word_length + 1):
        composers[f"gate{length}"] = Gate(nO=length * width)
        composers[f"compose{length}"] = Tanh(nO=width, nI=length * width)
    return Model(
        "word_vectors",
        _forward_words,
        layers=[*composers.values(), *tables.values()],
        dims={"nO": width},
        refs={**tables, **{name: layer.layers[0] for name, layer in composers.items()}},
    )


def _init_normal(ops: Ops, shape: tuple[int, ...]) -> Array:
    return np.random.normal(0, _CHARACTER_INIT_STD, shape).astype("f")


def _forward_words(model: Model, words: Words, is_train: bool) -> tuple[Array, Backprop]:
    width = model.get_dim("nO")
    is_used = np.arange(words.pretoken_ids.shape[1]) < words.lengths[:, None]
    C, backprop_characters = model.get_ref("characters")(words.pretoken_ids[is_used], is_train)
    word_lengths = np.repeat(words.lengths, words.lengths)
    Y = np.zeros((len(words.lengths), width), "f")
    callbacks = {}
    for length in np.unique(words.lengths):
        gate, composer = model.layers[2 * length - 2 : 2 * length]
        G, backprop_gate = gate(C[word_lengths == length].reshape(-1, length * width), is_train)
        Y[words.lengths == length], backprop_composer = composer(G, is_train)
        callbacks[length] = backprop_gate, backprop_composer
    in_table = np.flatnonzero(words.rows >= 0)
    E, backprop_table = model.get_ref("words")(words.rows[in_table], is_train)
    Y[in_table] = (Y[in_table] + E) / 2
    if model.has_ref("signatures"):
        S, backprop_signatures = model.get_ref("signatures")(np.ascontiguousarray(words.signatures), is_train)
        Y += S

    def backprop(dY: Array) -> None:
        dY, dC = dY.copy(), np.zeros_like(C)
        if model.has_ref("signatures"):
            backprop_signatures(dY)
        if len(in_table):
            dY[in_table] /= 2
            backprop_table(dY[in_table])
        for length, (backprop_gate, backprop_composer) in callbacks.items():
            dG = backprop_composer(dY[words.lengths == length])
            dC[word_lengths == length] = backprop_gate(dG).reshape(-1, width)
        backprop_characters(dC)

    return Y, backprop


def _wrap_linear(name: str, forward: Callable[..., Any], nO: int, nI: int) -> Model:
    def init(model: Model, X: Any = None, Y: Any = None) -> None:
        model.layers[0].initialize()

    return Model(name, forward, init=init, layers=[Linear(nO, nI)])


def _sigmoid(X: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * X)


def Gate(*, nO: int) -> Model[Floats2d, Floats2d]:
    """[r1 ⊙ c1; ...; rl ⊙ cl], where r = sigmoid(W [c1; ...; cl] + b). Both sides are (n, nO)."""
    return _wrap_linear("gate", _forward_gate, nO, nO)


def _forward_gate(model: Model, X: Array, is_train: bool) -> tuple[Array, Backprop]:
    Z, backprop_linear = model.layers[0](X, is_train)
    R = _sigmoid(Z)
    return R * X, lambda dY: dY * R + backprop_linear(dY * X * R * (1 - R))


def Tanh(*, nO: int, nI: int) -> Model[Floats2d, Floats2d]:
    """tanh(W x + b): (n, nI) -> (n, nO)."""
    return _wrap_linear("tanh", _forward_tanh, nO, nI)


def _forward_tanh(model: Model, X: Array, is_train: bool) -> tuple[Array, Backprop]:
    Z, backprop_linear = model.layers[0](X, is_train)
    Y = np.tanh(Z)
    return Y, lambda dY: backprop_linear(dY * (1 - Y * Y))


def LSTM(*, width: int) -> Model[tuple[Floats2d, Ints1d], Floats2d]:
    """The LSTM's output before each word: ((n_steps, width), lengths) -> (n_steps, width).

    The output is zero at the start of a path. Thinc's own LSTM computes incorrect gradients on the CPU.
    """
    return _wrap_linear("lstm", _forward_lstm, 4 * width, 2 * width)


def _forward_lstm(model: Model, inputs: tuple[Array, Array], is_train: bool) -> tuple[Array, Backprop]:
    X, lengths = inputs
    width = X.shape[1]
    starts = np.cumsum(lengths) - lengths
    H, C = np.zeros_like(X), np.zeros_like(X)
    steps = []
    for step in range(lengths.max(initial=0) - 1):
        indices = starts[lengths > step + 1] + step
        Z, backprop_linear = model.layers[0](np.hstack([X[indices], H[indices]]), is_train)
        S, candidate = _sigmoid(Z[:, : 3 * width]), np.tanh(Z[:, 3 * width :])
        input_gate, output_gate, forget_gate = np.hsplit(S, 3)
        C[indices + 1] = input_gate * candidate + forget_gate * C[indices]
        tanh_cell = np.tanh(C[indices + 1])
        H[indices + 1] = output_gate * tanh_cell
        steps.append((indices, S, candidate, tanh_cell, backprop_linear))

    def backprop(dH: Array) -> Array:
        dX, dH, dC = np.zeros_like(X), dH.copy(), np.zeros_like(X)
        for indices, S, candidate, tanh_cell, backprop_linear in reversed(steps):
            input_gate, output_gate, forget_gate = np.hsplit(S, 3)
            d_cell = dC[indices + 1] + dH[indices + 1] * output_gate * (1 - tanh_cell * tanh_cell)
            dS = np.hstack([d_cell * candidate, dH[indices + 1] * tanh_cell, d_cell * C[indices]])
            d_inputs = backprop_linear(
                np.hstack([dS * S * (1 - S), d_cell * input_gate * (1 - candidate * candidate)])
            )
            dX[indices], dC[indices] = d_inputs[:, :width], d_cell * forget_gate
            dH[indices] += d_inputs[:, width:]
        return dX

    return H, backprop


def Score(*, width: int) -> Model[tuple[Floats2d, Floats2d], Floats1d]:
    """(u + p) · w for each word: ((n, width), (n, width)) -> (n,)."""
    return Model("score", _forward_score, init=_init_score, dims={"nI": width}, params={"u": None})


def _init_score(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("u", model.ops.alloc1f(model.get_dim("nI")))


def _forward_score(model: Model, inputs: tuple[Array, Array], is_train: bool) -> tuple[Array, Backprop]:
    P, X = inputs
    prediction = P + model.get_param("u")

    def backprop(dY: Array) -> tuple[Array, Array]:
        model.inc_grad("u", dY @ X)
        return dY[:, None] * X, dY[:, None] * prediction

    return np.einsum("ij,ij->i", prediction, X), backprop


def get_weights(model: Model) -> dict[str, np.ndarray]:
    """Return the parameter arrays of `model`, not copies, keyed by their names in a saved model."""
    layers = {name: model.get_ref(name) for name in model.ref_names}
    return {
        f"{name}.{key}": layer.get_param(key) for name, layer in layers.items() for key in layer.param_names
    }


def set_weights(model: Model, weights: Mapping[str, np.ndarray]) -> None:
    """Copy `weights` into `model`. A larger embedding table of `model` keeps its additional rows."""
    for name, array in get_weights(model).items():
        array[: len(weights[name])] = weights[name]


def build_matching_scorer(weights: Mapping[str, np.ndarray]) -> Model[Paths, Floats1d]:
    """Build an uninitialized scorer with the layers and dimensions of `weights`."""
    return build_scorer(
        width=len(weights["score.u"]),
        max_word_length=sum(name.startswith("gate") for name in weights) // 2,
        signatures="signatures.E" in weights,
        n_characters=len(weights["characters.E"]),
        n_words=len(weights["words.E"]),
    )


def to_thinc(weights: Mapping[str, np.ndarray]) -> Model[Paths, Floats1d]:
    """Return an initialized scorer with a copy of `weights`."""
    model = build_matching_scorer(weights).initialize()
    set_weights(model, weights)
    return model
