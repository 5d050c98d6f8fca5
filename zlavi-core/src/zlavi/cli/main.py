"""The `zlavi` command: its own subcommands, those of plugins, and how errors are shown."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from zlavi.cli.cache import cache
from zlavi.cli.cleanup import exit_on_signals, temporary_files_in_scratch
from zlavi.cli.fuse import fuse
from zlavi.cli.imagine import imagine
from zlavi.cli.options import registry_of
from zlavi.cli.plugins import plugins
from zlavi.cli.solve import solve
from zlavi.data.errors import ZlaviError
from zlavi.data.settings import catalogue


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*self.commands, *registry_of(ctx).names("command")]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        registry = registry_of(ctx)
        provided = (name for names in catalogue()["providers"].values() for name in names)
        offered = (entry.full_name for entry in registry.entries)
        if cmd_name not in {*registry.names("command"), *offered, *provided}:
            return None
        command: click.Command = registry.find("command", cmd_name).load()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # Summaries come from the factories, so that help imports no plugin's command.
        summaries = {
            entry.factory.name: entry.factory.summary
            for entry in registry_of(ctx).entries
            if entry.kind == "command"
        }
        summaries |= {name: one.get_short_help_str(70) for name, one in self.commands.items()}
        with formatter.section("Commands"):
            formatter.write_dl([(name, summaries[name]) for name in self.list_commands(ctx)])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click exits quietly when the reader has gone.
        except (ZlaviError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    commands=[solve, imagine, fuse, plugins, cache],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="zlavi-core")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Answer language questions with no training data, by imagining."""
    ctx.with_resource(exit_on_signals())
    ctx.with_resource(temporary_files_in_scratch())
    # Importing a model library makes millions of objects that never die. Looking through them
    # again and again, and once more at exit, takes over a second.
    gc.set_threshold(100_000, 20)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can show every text.
