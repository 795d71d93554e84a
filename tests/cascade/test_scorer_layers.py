"""The gradients of the scorer's layers and losses, compared with finite differences."""

import numpy as np
import pytest

from spacy_greedycws.cascade.scorer import layers
from spacy_greedycws.cascade.scorer.paths import Paths, Words
from spacy_greedycws.cascade.training import scorer_trainer

WIDTH = 3
STEP = 1e-2
rng = np.random.default_rng(0)


def sample_floats(*shape):
    return rng.normal(0, 0.5, shape).astype("f")


WORDS = Words(
    pretoken_ids=rng.integers(0, 5, (6, 3), dtype="i"),
    lengths=np.array([1, 2, 3, 1, 2, 2]),
    rows=np.array([0, -1, 1, -1, 0, 1], "i"),
    signatures=np.array([0, 1, 1, 4, 2, 0], "i"),
)
PATHS = Paths(WORDS, np.array([0, 1, 2, 3, 0, 4, 5, 1], "i"), np.array([4, 3, 1]))
CASES = {
    "gate": (lambda: layers.Gate(nO=2 * WIDTH), sample_floats(4, 2 * WIDTH)),
    "tanh": (lambda: layers.Tanh(nO=WIDTH, nI=5), sample_floats(4, 5)),
    "lstm": (lambda: layers.LSTM(width=WIDTH), (sample_floats(9, WIDTH), np.array([5, 1, 3]))),
    "score": (lambda: layers.Score(width=WIDTH), (sample_floats(4, WIDTH), sample_floats(4, WIDTH))),
    "scorer": (lambda: layers.build_scorer(width=WIDTH, max_word_length=3), PATHS),
    "signatures": (lambda: layers.build_scorer(width=WIDTH, max_word_length=3, signatures=True), PATHS),
}


def estimate_gradient(loss, array):
    gradient = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        original = array[index]
        array[index] = original + STEP
        above = loss()
        array[index] = original - STEP
        gradient[index] = (above - loss()) / (2 * STEP)
        array[index] = original
    return gradient


@pytest.mark.parametrize("name", CASES)
def test_layer_gradients_match_finite_differences(name):
    build, inputs = CASES[name]
    model = build().initialize(X=inputs)
    params = [(node, key) for node in model.walk() for key in node.param_names]
    for node, key in params:
        node.set_param(
            key, sample_floats(5, WIDTH) if key == "E" else sample_floats(*node.get_param(key).shape)
        )
    outputs, backprop = model.begin_update(inputs)
    d_outputs = sample_floats(*outputs.shape)
    d_inputs = backprop(d_outputs.copy())

    pairs = [(node.get_param(key), node.get_grad(key)) for node, key in params]
    if d_inputs is not None:
        as_tuples = (x if isinstance(x, tuple) else (x,) for x in (inputs, d_inputs))
        pairs += zip(*as_tuples, strict=False)
    for array, gradient in pairs:
        expected = estimate_gradient(lambda: float((model.predict(inputs) * d_outputs).sum()), array)
        assert np.abs(expected).max() > 1e-3
        np.testing.assert_allclose(gradient, expected, atol=5e-4, rtol=0.01)


@pytest.mark.parametrize("loss", [scorer_trainer.compute_hinge_loss, scorer_trainer.compute_softmax_loss])
def test_loss_gradients_match_finite_differences(loss):
    scores = np.array([1.0, 0.5, -1.0, 2.0, 0.3, 0.1])
    is_gold = np.array(
        [0, 1, 0, 1, 0, 1] if loss is scorer_trainer.compute_hinge_loss else [0, 0, 1, 0, 0, 1], dtype=bool
    )
    expected = estimate_gradient(lambda: loss(scores, is_gold)[0], scores)
    assert expected.any()
    np.testing.assert_allclose(loss(scores, is_gold)[1], expected, atol=1e-4)


def test_initialize_infers_unset_table_sizes():
    inferred = layers.build_scorer(width=WIDTH, max_word_length=3)
    assert not any(node.has_param(key) for node in inferred.walk() for key in node.param_names)
    inferred.initialize(X=PATHS)
    assert (inferred.get_dim("nC"), inferred.get_dim("nW")) == (WORDS.pretoken_ids.max() + 1, 2)
    explicit = layers.build_scorer(width=WIDTH, max_word_length=3, n_characters=9, n_words=7).initialize(
        X=PATHS
    )
    assert [len(explicit.get_ref(name).get_param("E")) for name in ("characters", "words")] == [9, 7]


def test_to_thinc_restores_weights():
    model = CASES["signatures"][0]().initialize(X=PATHS)
    for array in layers.get_weights(model).values():
        array[:] = sample_floats(*array.shape)
    np.testing.assert_array_equal(
        layers.to_thinc(layers.get_weights(model)).predict(PATHS), model.predict(PATHS)
    )
