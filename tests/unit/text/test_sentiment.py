import numpy as np
import pytest

from coatcheck.workloads.text.encoding.encoder import Encoded, load_encoder
from coatcheck.workloads.text.encoding.sentiment import classify

# None of these is in the training script.
FEEDBACK = {
    "negative": [
        "Too many ads",
        "Fees are too high",
        "Support never replies",
        "No answer from support",
        "The parcel came days late",
        "App crashes on launch",
        "The room was not clean",
        "Nowhere to park",
    ],
    "neutral": ["I ordered it last week", "I use the Android version", "What time do you close?", "We booked online"],
    "positive": ["Great app", "Easy to use", "Delivery was quick", "Staff were friendly", "Prices are reasonable"],
}


@pytest.fixture
def encoder(model_dir):
    return load_encoder(model_dir)


@pytest.mark.parametrize(("text", "feeling"), [(text, key) for key, texts in FEEDBACK.items() for text in texts])
def test_everyday_feedback_reads_as_a_person_would_read_it(encoder, text, feeling):
    assert classify(encoder.encode([text]), encoder) == [feeling]


def test_thousands_of_labels_keep_their_order(encoder):
    three = encoder.encode(["Great app", "Too many ads", "We booked online"])
    many = Encoded(np.tile(three.vectors, (700, 1)), np.tile(three.features, (700, 1)))
    assert classify(many, encoder) == ["positive", "negative", "neutral"] * 700


def test_no_texts_give_no_labels(encoder):
    assert classify(encoder.encode([]), encoder) == []


def test_another_model_still_tells_praise_from_blame(model_dir, tmp_path):
    # Any change to the file makes it another model; this one adds a doc string.
    (tmp_path / "model.onnx").write_bytes((model_dir / "model.onnx").read_bytes() + b"\x32\x01x")
    (tmp_path / "tokenizer.json").symlink_to(model_dir / "tokenizer.json")
    other = load_encoder(tmp_path)
    assert not other.has_features
    assert classify(other.encode(["Great app", "Too many ads"]), other) == ["positive", "negative"]


@pytest.mark.parametrize("text", ["No waiting", "No errors", "No queues", "No hidden fees", "Works offline"])
def test_the_absence_of_a_nuisance_is_praise(encoder, text):
    assert classify(encoder.encode([text]), encoder) == ["positive"]


@pytest.mark.parametrize("text", ["No parking", "No wifi", "No heating"])
def test_the_absence_of_something_wanted_is_a_complaint(encoder, text):
    assert classify(encoder.encode([text]), encoder) == ["negative"]
