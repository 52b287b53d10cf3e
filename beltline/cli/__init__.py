"""The `beltline` command. Each module here is one subcommand, which it names `command`.

Modules import their work inside the function, so that `--help` answers at once.
"""

import importlib
import os
import pkgutil
import sys
from typing import Any

import click

from beltline.cli._logs import start_logging
from beltline.errors import BeltlineError

LONG_RUNNING = ("demo", "run", "up")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BeltlineError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_status)
        except OSError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(1)
        except MemoryError:
            click.echo("Error: Out of memory. Split the input, or allow more memory.", err=True)
            ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="beltline")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Streaming analytics for recycling plants."""
    # The matrices are small and processes are many: threads inside BLAS only get in the way.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    if not sys.stderr.isatty():
        os.environ.setdefault("TQDM_DISABLE", "1")  # in a log, progress bars are only noise
    start_logging(timed=ctx.invoked_subcommand in LONG_RUNNING)
