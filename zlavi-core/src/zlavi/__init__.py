"""Answer language questions with no training data, by imagining.

Plugins import only from here, and from `zlavi.testing` in their tests.
"""

from zlavi.cli.solver_options import solver_arguments, solver_options
from zlavi.components.base import Component, Context
from zlavi.components.executor import Executor
from zlavi.components.format import Format, StreamingFormat
from zlavi.components.fuser import Fuser
from zlavi.components.generator import Generator, Prompt
from zlavi.components.imaginer import Candidates, Encoder, Imaginer
from zlavi.components.learner import Learner
from zlavi.components.progress import Progress
from zlavi.components.registry import Registry
from zlavi.components.scorer import Scorer, Vision
from zlavi.components.secrets import secret
from zlavi.components.similarity import similarities
from zlavi.components.task import Task
from zlavi.data.answers import Answer, choose
from zlavi.data.arrays import Floats, Indices, Mask, safe_log, sigmoid, softmax, unit
from zlavi.data.beliefs import Beliefs, Evidence
from zlavi.data.cells import as_json, as_text, shown
from zlavi.data.errors import InputError, StorageError, UnavailableError, ZlaviError
from zlavi.data.pictures import Imagination, Picture, UnreadablePictureError
from zlavi.data.questions import (
    Completion,
    Contrast,
    Gold,
    Item,
    Phrasing,
    Question,
    Row,
    Scheme,
    Unpictured,
)
from zlavi.data.results import Config, Result, Validation
from zlavi.data.scores import VISION_ROLES, Card, Role, Scale, Scores
from zlavi.data.settings import Settings
from zlavi.data.tables import Cells, Grid, InputFile, Table
from zlavi.engine.classifier import Classifier, load_classifier
from zlavi.engine.lesson import Lesson
from zlavi.engine.metrics import Tally
from zlavi.engine.promise import require_enough, validate
from zlavi.engine.reading import Data, Labels, Source, read, read_examples, read_labels
from zlavi.engine.replay import fuse, scores_of
from zlavi.engine.solver import Imagined, Solver, solve
from zlavi.hookspecs import API_VERSION, Factory, hookimpl
from zlavi.storage.atomic import atomic_path, refuse_overlap
from zlavi.storage.cache import Cache, Shelf
from zlavi.storage.runs import load_run, save_run

__all__ = [
    "API_VERSION",
    "VISION_ROLES",
    "Answer",
    "Beliefs",
    "Cache",
    "Candidates",
    "Card",
    "Cells",
    "Classifier",
    "Completion",
    "Component",
    "Config",
    "Context",
    "Contrast",
    "Data",
    "Encoder",
    "Evidence",
    "Executor",
    "Factory",
    "Floats",
    "Format",
    "Fuser",
    "Generator",
    "Gold",
    "Grid",
    "Imagination",
    "Imagined",
    "Imaginer",
    "Indices",
    "InputError",
    "InputFile",
    "Item",
    "Labels",
    "Learner",
    "Lesson",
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
    "Scheme",
    "Scorer",
    "Scores",
    "Settings",
    "Shelf",
    "Solver",
    "Source",
    "StorageError",
    "StreamingFormat",
    "Table",
    "Tally",
    "Task",
    "UnavailableError",
    "Unpictured",
    "UnreadablePictureError",
    "Validation",
    "Vision",
    "ZlaviError",
    "as_json",
    "as_text",
    "atomic_path",
    "choose",
    "fuse",
    "hookimpl",
    "load_classifier",
    "load_run",
    "read",
    "read_examples",
    "read_labels",
    "refuse_overlap",
    "require_enough",
    "safe_log",
    "save_run",
    "scores_of",
    "secret",
    "shown",
    "sigmoid",
    "similarities",
    "softmax",
    "solve",
    "solver_arguments",
    "solver_options",
    "unit",
    "validate",
]
