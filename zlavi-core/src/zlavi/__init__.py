"""Answer language questions with no training data, by imagining.

Plugins import only from here, and from `zlavi.testing` in their tests.
"""

from zlavi.answers import Answer
from zlavi.arrays import Floats, Indices, Mask, safe_log, softmax, unit
from zlavi.atomic import atomic_path, refuse_overlap
from zlavi.cache import Cache, Shelf
from zlavi.components.base import Component, Context
from zlavi.components.executor import Executor
from zlavi.components.fuser import Fuser
from zlavi.components.generator import Generator, Prompt
from zlavi.components.imaginer import Candidates, Encoder, Imaginer
from zlavi.components.scorer import Scorer, Vision
from zlavi.components.task import Task
from zlavi.errors import InputError, StorageError, UnavailableError, ZlaviError
from zlavi.hookspecs import API_VERSION, Factory, hookimpl
from zlavi.metrics import Tally
from zlavi.pictures import Imagination, Picture, UnreadablePictureError
from zlavi.progress import Progress
from zlavi.questions import Completion, Contrast, Gold, Item, Phrasing, Question, Row
from zlavi.registry import Registry
from zlavi.replay import fuse, scores_of
from zlavi.results import Config, Result
from zlavi.runs import load_run, save_run
from zlavi.scores import VISION_ROLES, Card, Role, Scale, Scores
from zlavi.settings import Settings
from zlavi.similarity import similarities
from zlavi.solver import Imagined, Solver, solve

__all__ = [
    "API_VERSION",
    "VISION_ROLES",
    "Answer",
    "Cache",
    "Candidates",
    "Card",
    "Completion",
    "Component",
    "Config",
    "Context",
    "Contrast",
    "Encoder",
    "Executor",
    "Factory",
    "Floats",
    "Fuser",
    "Generator",
    "Gold",
    "Imagination",
    "Imagined",
    "Imaginer",
    "Indices",
    "InputError",
    "Item",
    "Mask",
    "Phrasing",
    "Picture",
    "Progress",
    "Prompt",
    "Question",
    "Registry",
    "Result",
    "Role",
    "Row",
    "Scale",
    "Scorer",
    "Scores",
    "Settings",
    "Shelf",
    "Solver",
    "StorageError",
    "Tally",
    "Task",
    "UnavailableError",
    "UnreadablePictureError",
    "Vision",
    "ZlaviError",
    "atomic_path",
    "fuse",
    "hookimpl",
    "load_run",
    "refuse_overlap",
    "safe_log",
    "save_run",
    "scores_of",
    "similarities",
    "softmax",
    "solve",
    "unit",
]
