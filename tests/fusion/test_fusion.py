import math

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import zlavi
from zlavi.engine.paper import PaperFuser
from zlavi_fusion.calibrated import CalibratedFuser
from zlavi_fusion.constants import shipped_constants
from zlavi_fusion.logit import fit_weights

ROLES = ["similarity", "vision-text", "pictures", "entailment", "completion"]
FUSERS = st.sampled_from([CalibratedFuser(), PaperFuser()])


def scores_of(by_name, kind="topic", **card):
    """Scorers are named by their role, with anything after a colon."""
    widths = [len(row) for row in next(iter(by_name.values()))]
    scores = zlavi.Scores([str(n) for n in range(len(widths))], [kind] * len(widths), widths)
    for name, rows in by_name.items():
        scores.add(name, zlavi.Card(role=name.partition(":")[0], **card), rows)
    return scores


@st.composite
def batches(draw):
    widths = draw(st.lists(st.integers(2, 6), min_size=1, max_size=5))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    roles = draw(st.sets(st.sampled_from(ROLES), min_size=1))
    return {role: [random.normal(size=width) for width in widths] for role in sorted(roles)}


@given(FUSERS, batches(), st.sampled_from(["topic", "sense", "choice", "property", "my own"]))
def test_a_row_depends_on_neither_other_rows_nor_option_order(fuser, batch, kind):
    together = fuser.fuse(scores_of(batch, kind, spread=1.0))
    for index, row in enumerate(together):
        reversed_alone = {name: [rows[index][::-1]] for name, rows in batch.items()}
        (alone,) = fuser.fuse(scores_of(reversed_alone, kind, spread=1.0))
        assert alone.sum() == pytest.approx(1)
        assert row[: len(alone)] == pytest.approx(alone[::-1])


@given(batches(), st.floats(0.01, 100), st.floats(-100, 100))
def test_a_strangers_units_do_not_matter(batch, factor, offset):
    rescaled = {name: [row * factor + offset for row in rows] for name, rows in batch.items()}
    assert CalibratedFuser().fuse(scores_of(rescaled, spread=factor)) == pytest.approx(
        CalibratedFuser().fuse(scores_of(batch, spread=1.0))
    )


def test_a_second_scorer_of_a_role_adds_no_confidence_by_agreeing():
    once = scores_of({"similarity": [[0, 1]]}, spread=1.0)
    twice = scores_of({"similarity": [[0, 1]], "similarity:copy": [[0, 1]]}, spread=1.0)
    assert CalibratedFuser().fuse(twice) == pytest.approx(CalibratedFuser().fuse(once))


def test_equations_8_and_9():
    scores = zlavi.Scores(["1"], ["topic"], [2])
    scores.add("language", zlavi.Card(parameters=110), [[math.log(3), 0]])
    scores.add("vision", zlavi.Card(role="pictures", parameters=150), [[0, math.log(4)]])
    weight = 1 / (1 + math.exp(-150 / 110))
    assert round(weight, 2) == 0.80  # Table 8
    assert PaperFuser().fuse(scores)[0, 0] == pytest.approx((1 - weight) * 0.75 + weight * 0.2)
    assert PaperFuser(0.5).fuse(scores)[0, 0] == pytest.approx(0.475)


@pytest.mark.parametrize("fuser", [CalibratedFuser(), PaperFuser()])
def test_an_option_without_pictures_is_neither_favoured_nor_punished(fuser):
    pictures = np.ma.array([0.3, 0.2, 0.1, 99], mask=[0, 0, 0, 1])
    scores = scores_of({"similarity": [[0, 0, 0, 0]], "pictures": [pictures]}, spread=0.1)
    best, middle, worst, without = fuser.fuse(scores)[0]
    assert best > without > worst
    assert without == pytest.approx(middle)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_non_finite_scores_are_refused_by_name(bad):
    with pytest.raises(zlavi.ZlaviError, match="scorer similarity .* non-finite .* item 1"):
        scores_of({"similarity": [[0, 1], [bad, 1]]})


def test_fitting_recovers_known_weights():
    random, truth = np.random.default_rng(0), np.array([2.0, 0.5, -1.0])
    signals = random.normal(size=(4000, 4, 3))
    right = (signals @ truth + random.gumbel(size=(4000, 4))).argmax(axis=1)
    options = np.ones((4000, 4), bool)
    fitted = fit_weights(signals * [1, 1, -1], options, right, np.zeros(3), 0.1)
    assert fitted == pytest.approx(abs(truth), abs=0.12)
    assert fit_weights(signals, options, right, np.ones(3), 0.1)[2] == 0


@pytest.mark.parametrize("fuser", [CalibratedFuser(), PaperFuser(0.1)])
def test_examples_shift_trust_to_the_scorer_that_is_right(fuser):
    random = np.random.default_rng(0)
    right = random.integers(3, size=60)
    batch = {"similarity": random.normal(size=(60, 3)), "pictures": np.eye(3)[right]}
    scores = scores_of(batch, spread=1.0)
    before = (fuser.fuse(scores).argmax(axis=1) == right).mean()
    after = (fuser.learn(scores, right).fuse(scores).argmax(axis=1) == right).mean()
    assert before < 0.7 < 0.95 < after


def beliefs(*relevances, kind="topic", multi_label=False, **scheme):
    widths = [len(row) for row in relevances]
    schemes = [zlavi.Scheme(**scheme)] * len(widths)
    ids, kinds = ["1"] * len(widths), [kind] * len(widths)
    scores = zlavi.Scores(ids, kinds, widths, schemes, multi_label=multi_label)
    scores.add("encoders", zlavi.Card(scale="relevance", spread=1.0), relevances)
    return CalibratedFuser().beliefs(scores)


def test_the_same_lead_is_less_sure_when_no_label_is_near():
    probabilities, (near, far) = beliefs([4, 3.5, 3.5], [-2, -2.5, -2.5])
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert near > 0.9 > 0.6 > far


def test_a_catch_all_takes_only_what_is_far_from_the_others():
    probabilities, fit = beliefs([4, 1, 0], [-2, -2.5, -2], catch_all=(2,))
    assert probabilities.argmax(axis=1).tolist() == [0, 2]
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert fit.tolist() == [1, 1]


@given(st.floats(-3, 3))
def test_a_rating_has_one_peak_on_the_side_that_it_leans_to(lean):
    ranks = (-1, -0.5, 0, 0.5, 1)
    ((probabilities,), _) = beliefs(lean * np.sign(ranks), kind="rating", ranks=ranks)
    peak = probabilities.argmax()
    assert (np.diff(probabilities[: peak + 1]) >= 0).all()
    assert (np.diff(probabilities[peak:]) <= 0).all()
    assert ranks[peak] * lean >= 0


def test_with_several_labels_each_has_its_own_probability():
    probabilities, _ = beliefs([4, 4, -1], [-1, -1, -1], multi_label=True)
    assert (probabilities > 0.5).tolist() == [[True, True, False], [False] * 3]
    assert (beliefs([4], [-1]).probabilities > 0.5).tolist() == [[True], [False]]


def test_constants_can_be_passed_in(tmp_path):
    constants = shipped_constants()
    flat = replace(constants.kinds["topic"], weights={"similarity": 1}, sharpness={})
    path = tmp_path / "constants.json"
    path.write_bytes(
        msgspec.json.encode(replace(constants, kinds=constants.kinds | {"topic": flat}))
    )
    scores = scores_of({"similarity": [[math.log(3), 0]]}, spread=1.0)
    assert CalibratedFuser(constants=path).fuse(scores)[0] == pytest.approx([0.75, 0.25])
