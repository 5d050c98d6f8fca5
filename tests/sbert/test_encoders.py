import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny_models
from tiny_models import ask, joined
from zlavi import testing
from zlavi_sbert.encoders import Encoders
from zlavi_sbert.mentions import Mentions
from zlavi_sbert.passages import sentences


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_contracts(tmp_path, multi_label):
    folder = tiny_models.encoder(tmp_path)
    for scorer in (Encoders(folder, folder, folder), Mentions()):
        testing.check_scorer(joined(scorer, multi_label=multi_label))


def test_mentions_count_a_labels_words_in_any_form():
    question = ask("Both CARDS were blocked", "card", "blocking a cheque", "loan")
    assert Mentions().score([question]) == [[1, pytest.approx(3**-0.5), 0]]


@given(st.text(st.sampled_from("aB .!?\n。"), max_size=60), st.integers(1, 40))
def test_sentences_lose_nothing_and_fit_an_encoder(text, times):
    parts = sentences(text * times)
    assert "".join("".join(parts).split()) == "".join((text * times).split())
    assert all(0 < len(part) <= 600 for part in parts)
