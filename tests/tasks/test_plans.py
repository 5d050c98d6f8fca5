"""How labels and texts are read, before any model scores them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zlavi
from zlavi_tasks import texts
from zlavi_tasks.kinds import Auto


def task(**settings):
    return Auto().within(zlavi.Context(zlavi.Settings(**settings)))


def row(*labels, text="A text", **fields):
    return zlavi.Row("1", text, labels, **fields)


@pytest.mark.parametrize(
    "name", ["other", "Others", "None of the above", "N/A", "out_of_scope", "neutral", "Sonstiges"]
)
def test_the_usual_names_take_the_rest(name):
    labels = row("billing", name, "delivery")
    assert task().question(labels).scheme.catch_all == (1,)
    assert task().plan(labels) == f"Labels: what fits no other label goes to {name!r}."


@pytest.mark.parametrize("name", ["mother", "otherwise", "neutral colours", "notes", "not paid"])
def test_other_names_do_not(name):
    assert task().question(row("billing", name)).scheme == zlavi.Scheme()
    assert task().plan(row("billing", name)) == ""


def test_any_label_can_be_marked_and_a_typo_is_refused():
    assert task(other=("Fine",)).question(row("spam", "fine")).scheme.catch_all == (1,)
    with pytest.raises(zlavi.InputError, match="--other names 'hm'"):
        task(other=("hm",)).plan(row("spam", "ham"))


@pytest.mark.parametrize("negated", ["not spam", "Non-spam", "no_spam", "not a spam"])
def test_a_label_and_its_negation(negated):
    question = task().question(row(negated, "spam"))
    assert (question.kind, question.scheme.catch_all) == ("detection", (0,))


@pytest.mark.parametrize(
    ("kind", "in_order"),
    [
        ("rating", ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]),
        ("rating", ["one star", "three-star", "five_stars"]),
        ("rating", ["★☆☆", "★★☆", "★★★"]),
        ("rating", list("12345")),
        ("rating", ["Very negative", "negative", "NEUTRAL", "positive", "very positive"]),
        ("rating", ["poor", "fair", "good", "excellent"]),
        ("opposed", ["low priority", "medium priority", "high priority"]),
    ],
)
@given(st.randoms())
def test_ordered_labels_get_their_places_in_any_order(kind, in_order, random):
    labels = random.sample(in_order, len(in_order))
    question = task().question(row(*labels))
    places = dict(zip(labels, question.scheme.ranks, strict=True))
    assert question.kind == kind
    assert sorted(labels, key=places.get) == in_order
    assert (places[in_order[0]], places[in_order[-1]]) == (-1, 1)


def test_described_labels_keep_their_descriptions():
    described = row("positive", "negative", descriptions=("the virus was found", "it was not"))
    assert "positive: the virus was found" in task().question(described).similarity[0].options


def test_codes_are_pointed_out_unless_they_are_described_or_few():
    assert "description" in task().plan(row("DLVRY", "ACCT_ACC", "BILL"))
    assert task().plan(row("DLVRY", "C2", descriptions=("parcels", "cards"))) == ""
    assert task().plan(row("html", "python", "java", "ruby")) == ""


def test_names_are_spelt_as_words():
    question = task().question(row("card_arrival", "LostCard", "iPhone"))
    assert question.similarity[0].options == ("card arrival", "lost card", "iPhone")
    assert question.options == ("card_arrival", "LostCard", "iPhone")


def test_a_rows_own_labels_are_worded_like_shared_ones_unless_it_asks():
    shared = task().question(row("billing", "other", text="I was charged twice."))
    own = task().question(row("billing", "other", text="I was charged twice.", own_options=True))
    assert own == shared
    for text in ("Which one pays?", "Plants get their energy from", "Fill in ___ here."):
        assert task().question(row("a", "b", text=text, own_options=True)).kind == "choice"


def test_picturing_the_labels():
    assert task(picture="labels").question(row("cats", "dogs")).pictured == "options"


def test_a_position_picks_out_one_of_two_uses_of_a_word():
    text = "The bank lent us money and then we sat on the bank of a river"
    contexts = [
        task().question(row("a", "b", text=text, word="bank", position=n)).similarity[-1].text
        for n in (1, 11)
    ]
    assert contexts == ["The bank lent us money and", "we sat on the bank of a river"]


@pytest.mark.parametrize(
    "history",
    [
        "On 3 May, Ann wrote:\n> Your invoice\n> is attached.",
        "On 3 May, Ann wrote:\nYour invoice is attached.",
        "-----Original Message-----\nYour invoice is attached.",
        "From: Ann\nSent: 3 May\n\nYour invoice is attached.",
    ],
)
def test_quoted_mail_is_dropped_unless_it_is_all_there_is(history):
    assert texts.readable(f"Where is my parcel?\n\n{history}") == "Where is my parcel?"
    assert "invoice" in texts.readable(f"FYI\n\n{history}")


def test_a_reply_below_the_quotation_is_kept():
    assert (
        texts.readable("On Monday, Ann wrote:\n> Paid?\nNo, it never came.") == "No, it never came."
    )


def test_emoji_are_spelt_out():
    assert texts.readable("Lunch 👍🏽🍕") == "Lunch thumbs up pizza"


@given(st.text(min_size=1).filter(str.strip))
def test_no_text_is_lost_whole(text):
    assert texts.readable(text).strip()
