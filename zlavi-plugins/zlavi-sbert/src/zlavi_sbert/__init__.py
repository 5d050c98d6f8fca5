"""Sentence-encoder scorers for zlavi."""

import zlavi

ZLAVI_API = 1


@zlavi.hookimpl
def zlavi_scorers() -> list[zlavi.Factory]:
    """The default's three, and the paper's two."""
    one_model = "zlavi_sbert.scorer:SentenceScorer"
    simcse = {"model": "princeton-nlp/unsup-simcse-roberta-large", "pooling": "cls"}
    return [
        zlavi.Factory(
            "encoders",
            "zlavi_sbert.encoders:Encoders",
            "Two small sentence encoders, or a multilingual one where it is needed",
        ),
        zlavi.Factory(
            "meanings",
            "zlavi_sbert.meanings:Meanings",
            "A larger encoder, only for word senses, multiple choice and long texts",
            argument="model",
        ),
        zlavi.Factory(
            "mentions",
            "zlavi_sbert.mentions:Mentions",
            "Whether a text uses a label's words, for labels that are judged on their own",
        ),
        zlavi.Factory(
            "sbert", one_model, "Cosine similarity of sentence embeddings", argument="model"
        ),
        zlavi.Factory(
            "simcse", one_model, "The same with SimCSE's pooling", argument="model", defaults=simcse
        ),
    ]
