"""Keras models that end in Dense layers, held to Keras on rows that the proof never saw."""

import numpy as np
import pytest
import skewless
from model_zoo import CITIES, NUMBERS, Data

keras = pytest.importorskip("keras")
tf = pytest.importorskip("tensorflow")
layers = keras.layers

TRAINING = Data(0)
UNSEEN = Data(1, rows=100)


@pytest.fixture(autouse=True)
def seeded():
    keras.utils.set_random_seed(0)


def normalization(rows):
    layer = layers.Normalization()
    layer.adapt(rows)
    return layer


def assert_close(got, expected):
    np.testing.assert_allclose(got, np.reshape(expected, np.shape(got)), rtol=1e-5, atol=1e-5)


def test_stack_after_preprocessing_layers():
    age = keras.Input((1,), name="age")
    city = keras.Input((1,), name="city", dtype="string")
    x = layers.Concatenate()(
        [
            normalization(TRAINING.narrow[:, :1])(age),
            layers.StringLookup(vocabulary=CITIES[:8], output_mode="one_hot")(city),
        ]
    )
    body = keras.Sequential([layers.Dense(6, "relu"), layers.Dropout(0.5), layers.Dense(1, "sigmoid")])
    model = keras.Model({"age": age, "city": city}, body(x))

    got = skewless.convert(model, sample=TRAINING.frame[["age", "city"]][:20]).transform(UNSEEN.frame)
    expected = model(
        {"age": tf.constant(UNSEEN.narrow[:, :1]), "city": tf.constant(UNSEEN.frame[["city"]].to_numpy(str))}
    ).numpy()
    assert_close(got["probabilities"][:, 1], expected)
    assert got["prediction"].tolist() == (expected[:, 0] > 0.5).tolist()


def test_sequential_model_on_the_columns_of_a_frame():
    stack = [layers.Dense(5), layers.BatchNormalization(), layers.LeakyReLU(0.1), layers.Dense(3), layers.Softmax()]
    model = keras.Sequential([keras.Input((3,)), normalization(TRAINING.narrow), *stack])
    for weight in stack[1].weights:
        weight.assign(np.random.default_rng(0).uniform(0.5, 2, weight.shape))

    got = skewless.convert(model, sample=TRAINING.frame[NUMBERS][:20]).transform(UNSEEN.frame)
    assert_close(got["probabilities"], model(UNSEEN.narrow))
    assert got["prediction"].tolist() == model(UNSEEN.narrow).numpy().argmax(axis=1).tolist()


def test_each_activation_on_an_array():
    names = "tanh elu selu silu gelu softplus softsign mish relu6 hard_sigmoid".split()
    model = keras.Sequential([keras.Input((3,)), *(layers.Dense(4, name) for name in names), layers.Dense(2)])
    pipeline = skewless.convert(model, sample=TRAINING.narrow[:20])
    assert_close(pipeline.transform(UNSEEN.narrow)["prediction"], model(UNSEEN.narrow))


def test_other_layers_are_refused_by_name():
    model = keras.Sequential([keras.Input((3,)), layers.Dense(4), layers.LayerNormalization(), layers.Dense(1)])
    with pytest.raises(skewless.ConversionError, match="is a LayerNormalization"):
        skewless.convert(model, sample=TRAINING.narrow[:20])


def test_shared_embeddings_of_keras_2_are_refused_with_advice(tmp_path):
    ids = [tf.feature_column.categorical_column_with_identity(key, 3) for key in ("seen", "offered")]
    with tf.Graph().as_default():
        shared = tf.feature_column.shared_embeddings(ids, dimension=2)
    with pytest.raises(skewless.ConversionError, match="shared_embedding_columns"):
        skewless.save(shared, tmp_path / "columns.json")
