from importlib.resources import files

import numpy as np
import pytest
import torch
import transformers
from msgspec.structs import replace

import tiny_models
import zlavi
from swatches import Swatches
from tiny_models import ask, joined
from zlavi import testing
from zlavi_clip.through_open_clip import OpenClipVision
from zlavi_clip.through_transformers import TransformersVision

QUESTION = ask("a red apple", "sport", "cooking and politics", "a green pear")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_models.clip(tmp_path_factory.mktemp("clip"))


def scorers(vision, *salts, text=False):
    imaginers = [Swatches(salt).within(vision.context, f"swatches:{salt}") for salt in salts]
    return {scorer.name: scorer for scorer in vision.scorers(imaginers, text=text)}


def equation_6(embed_texts, embed_images, pictured, others, salts, count, keep):
    images = [
        picture.open() for salt in salts for picture in Swatches(salt).imagine(pictured, count)
    ]
    with torch.no_grad():
        pictures, texts = embed_images(images).numpy(), embed_texts([pictured, *others]).numpy()
    cosines = zlavi.unit(pictures) @ zlavi.unit(texts).T
    return cosines[np.argsort(-cosines[:, 0])[:keep], 1:].mean(axis=0)


def plain_transformers(name, **padding):
    model = transformers.AutoModel.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    processor = transformers.AutoImageProcessor.from_pretrained(name, backend="pil")
    return (
        lambda texts: (
            model.get_text_features(
                **tokenizer(texts, return_tensors="pt", **padding)
            ).pooler_output
        ),
        lambda images: (
            model.get_image_features(**processor(images, return_tensors="pt")).pooler_output
        ),
    )


def test_equation_6_over_pooled_imaginers_on_either_side(folder):
    plain = plain_transformers(folder, padding=True)
    vision = joined(TransformersVision(folder, keep=3, refine=False), candidates=4)
    (scorer,) = scorers(vision, "a", "b").values()
    of_text, of_options = scorer.score([QUESTION, replace(QUESTION, pictured="options")])
    assert of_text == pytest.approx(
        equation_6(*plain, QUESTION.text, QUESTION.options, "ab", 4, 3), abs=1e-5
    )
    expected = [
        equation_6(*plain, option, [QUESTION.text], "ab", 4, 3)[0] for option in QUESTION.options
    ]
    assert of_options == pytest.approx(expected, abs=1e-5)


def test_real_siglip_equals_the_plain_calls():
    vision = joined(TransformersVision(keep=2, refine=False), candidates=3)
    plain = plain_transformers(vision.model, padding="max_length")
    found = scorers(vision, "a", text=True)
    expected = equation_6(*plain, QUESTION.text, QUESTION.options, "a", 3, 2)
    assert found["pictures"].score([QUESTION])[0] == pytest.approx(expected, abs=1e-5)
    text, *captions = zlavi.unit(plain[0]([QUESTION.text, *QUESTION.options]).detach().numpy())
    assert found["vision-text"].score([QUESTION])[0] == pytest.approx(captions @ text, abs=1e-5)
    assert vision.card.parameters == 203_155_970


def test_a_contrast_takes_away_each_options_match_with_everyday_texts(folder):
    scorer = scorers(joined(TransformersVision(folder)), text=True)["vision-text"]
    contrast = replace(QUESTION, captions=(zlavi.Contrast(QUESTION.text, QUESTION.options),))
    texts = files("zlavi_clip").joinpath("background.txt").read_text().splitlines()
    everyday = [ask(text, *QUESTION.options) for text in texts]
    plain, contrasted, *usual = scorer.score([QUESTION, contrast, *everyday])
    assert contrasted == pytest.approx(plain - np.mean(usual, axis=0), abs=1e-5)


@pytest.mark.parametrize("pictured", ["text", "options"])
def test_the_recorded_candidates_add_up_to_the_score(folder, pictured):
    other = zlavi.Phrasing("the lazy dog", ("fox", "river", "a green pear"))
    question = replace(QUESTION, pictured=pictured, captions=(*QUESTION.captions * 2, other))
    scorer = scorers(joined(TransformersVision(folder, keep=3), candidates=3), "a", "b")["pictures"]
    total = np.zeros(3)
    for found in scorer.explain([question])[0]:
        total[slice(None) if found.option is None else [found.option]] += np.dot(
            found.weight, found.scores
        )
    assert total == pytest.approx(scorer.score([question])[0], abs=1e-5)


def test_having_no_pictures_is_no_score(folder):
    scorer = scorers(joined(TransformersVision(folder)), "a")["pictures"]
    questions = [ask("nothing", "a", "b"), replace(ask("fox", "nothing", "b"), pictured="options")]
    assert [row.mask.tolist() for row in scorer.score(questions)] == [[True, True], [True, False]]
    assert scorer.explain(questions)[0][0].pictures == []


def test_the_contracts(folder):
    for scorer in scorers(joined(TransformersVision(folder), candidates=2), "a").values():
        testing.check_scorer(scorer)


def test_another_kind_of_model_is_refused(tmp_path):
    vision = joined(TransformersVision(tiny_models.encoder(tmp_path)))
    with pytest.raises(zlavi.InputError, match="roberta model.*clip, siglip"):
        scorers(vision)["vision-text"].score([QUESTION])


def test_open_clip_equals_its_plain_calls_with_the_tags_activation(tmp_path, monkeypatch):
    open_clip = pytest.importorskip("open_clip")
    assert open_clip.get_pretrained_cfg("ViT-B-32", "openai")["quick_gelu"]
    file = tiny_models.open_clip(tmp_path, monkeypatch).removeprefix("tiny/")
    tags = {"openai": {"file": file, "quick_gelu": True}}
    monkeypatch.setitem(open_clip.pretrained._PRETRAINED, "tiny", tags)
    model, preprocess = open_clip.create_model_from_pretrained("tiny", file, force_quick_gelu=True)
    plain = (
        lambda texts: model.eval().encode_text(open_clip.get_tokenizer("tiny")(texts)),
        lambda images: model.eval().encode_image(torch.stack(list(map(preprocess, images)))),
    )
    vision = joined(OpenClipVision("tiny/openai", keep=2, refine=False), candidates=3)
    expected = equation_6(*plain, QUESTION.text, QUESTION.options, "a", 3, 2)
    assert scorers(vision, "a")["pictures"].score([QUESTION])[0] == pytest.approx(
        expected, abs=1e-5
    )
    assert vision.count_tokens(["a fox", "fox " * 100]) == [4, 102]


def test_open_clip_never_scores_with_random_weights(tmp_path, monkeypatch):
    pytest.importorskip("open_clip")
    tiny_models.open_clip(tmp_path, monkeypatch)
    with pytest.raises(zlavi.InputError, match="ARCHITECTURE/WEIGHTS"):
        OpenClipVision("tiny")
    with pytest.raises(zlavi.UnavailableError, match="tiny/typo"):
        _ = joined(OpenClipVision("tiny/typo")).card
