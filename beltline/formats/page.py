"""Self-contained, printable HTML pages."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def embedded(figure: "Figure") -> str:
    """A figure as the address for an `img`."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=130, bbox_inches="tight")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def literal(text: str) -> str:
    """For a figure. Matplotlib reads what lies between dollar signs as a formula."""
    return text.replace("$", r"\$")


def write_page(path: Path, template: str, **context: object) -> None:
    """Fill a template, named by its path in the package: `optimiser/templates/plan.html`."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("beltline", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["embedded"] = embedded
    path.write_text(pages.get_template(template).render(context), encoding="utf-8")
