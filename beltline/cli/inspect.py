from pathlib import Path
from typing import Any

import click

from beltline.cli._options import EXISTING, as_json, laser_nm
from beltline.cli._terminal import printable

LISTED = 24


@click.command("inspect")
@click.argument("file", type=EXISTING)
@laser_nm
@as_json
def command(file: Path, laser_nm: float | None, as_json: bool) -> None:
    """Say what a cube, a capture, a spectrum or a model holds."""
    import json

    from beltline.models.container import is_container

    if is_container(file):
        from beltline.models.file import describe_model

        summary = describe_model(file)
    else:
        from beltline.formats.summary import summarise

        summary = summarise(file, laser_nm)
    text = json.dumps(summary)
    click.echo(text if as_json else "\n".join(_lines(json.loads(text))))


def _lines(summary: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    for key, value in summary.items():
        name = key if indent else key.replace("_", " ")
        if value in (None, [], {}):
            continue
        if isinstance(value, dict):
            lines += [f"{indent}{_show(name)}:", *_lines(value, indent + "  ")]
        elif isinstance(value, list) and isinstance(value[0], list | dict):
            lines += [f"{indent}{_show(name)}:", *(f"{indent}  {_show(row)}" for row in value)]
        elif key in ("axis", "values") or (isinstance(value, list) and len(value) > LISTED):
            lines.append(f"{indent}{_show(name)}: {_span(value)}")
        else:
            lines.append(f"{indent}{_show(name)}: {_show(value)}")
    return lines


def _span(values: Any) -> str:
    numbers = [v for v in values if isinstance(v, int | float)] if isinstance(values, list) else []
    return f"{min(numbers):g} to {max(numbers):g}" if numbers else _show(values)


def _show(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{_show(key)} {_show(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_show, value))
    return f"{value:g}" if isinstance(value, float) else printable(str(value))
