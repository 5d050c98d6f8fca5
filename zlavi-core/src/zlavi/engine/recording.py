"""What a run records of its configuration: everything but the secrets."""

from typing import Any

from msgspec.structs import replace

from zlavi.components.base import Context
from zlavi.components.fuser import Fuser
from zlavi.components.learner import Learner
from zlavi.components.registry import Registry
from zlavi.components.secrets import secret_options, without_secrets
from zlavi.data.settings import Settings


def public_settings(settings: Settings, registry: Registry) -> Settings:
    """The settings with no secret option, given by name or as an argument."""
    vision = settings.vision.partition(":")[0]
    options = {
        name: without_secrets(values, registry.secrets(vision if name == "vision" else name))
        for name, values in settings.options.items()
    }
    return replace(
        settings,
        options=options,
        scorers=tuple(map(registry.public_name, settings.scorers)),
        imaginers=tuple(map(registry.public_name, settings.imaginers)),
        vision=registry.public_name(settings.vision),
        fuser=registry.public_name(settings.fuser),
        learner=registry.public_name(settings.learner),
        executor=settings.executor and registry.public_name(settings.executor),
    )


def public_options(fuser: Fuser) -> dict[str, Any]:
    """A fuser's options, less its secrets."""
    options: dict[str, Any] = without_secrets(fuser.option_values(), secret_options(fuser))
    return options


def lesson_settings(
    context: Context, registry: Registry, fuser: Fuser, learner: Learner | None
) -> Settings:
    """The settings under which a new solver answers as a taught one does."""
    settings = context.settings
    options = dict(settings.options)
    for kind, component in (("fuser", fuser), ("learner", learner)):
        if component and (values := component.option_values()):
            name = getattr(settings, kind).partition(":")[0].rpartition("/")[2]
            options[name] = values
    taught = replace(settings, options=options, revisions=settings.revisions | context.revisions)
    return public_settings(taught, registry)
