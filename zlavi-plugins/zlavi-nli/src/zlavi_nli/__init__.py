"""Entailment scorer for zlavi."""

import zlavi

ZLAVI_API = 1


@zlavi.hookimpl
def zlavi_scorers() -> list[zlavi.Factory]:
    """One scorer for any entailment model, and a small one for the labels that need it."""
    target = "zlavi_nli.scorer:EntailmentScorer"
    small = {
        "model": "cross-encoder/nli-deberta-v3-xsmall",
        "kinds": ("opposed", "negated opposed", "detection", "negated rating"),
        "english_only": True,
    }
    return [
        zlavi.Factory(
            "nli",
            target,
            "Entailment, with bart (default), roberta or any NLI model",
            argument="model",
        ),
        zlavi.Factory(
            "opposites",
            target,
            "A small entailment model, only for labels that are opposites",
            argument="model",
            defaults=small,
        ),
    ]
