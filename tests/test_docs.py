import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from beltline.cli import main
from beltline.infra.service import free_ports
from beltline.schemas.plant import Plant

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language=r"\w*"):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [text for name, text in found if re.fullmatch(language, name)]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_their_options(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)
    code = "".join(blocks(page)).replace("\\\n", " ")
    for line in re.findall(r"^beltline (.*)", code, re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        options = {name for each in command.params for name in each.opts + each.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= options, line


def test_every_command_and_key_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    schema = Plant.model_json_schema()
    keys = {key for table in [schema, *schema["$defs"].values()] for key in table["properties"]}
    assert [key for key in keys if not re.search(rf"\b{key}\b", text)] == []
    listed = (ROOT / "docs/commands.md").read_text()
    assert [name for name in main.list_commands(None) if f"`{name}" not in listed] == []


def test_the_first_line_can_be_followed_to_its_certificate_and_plan(tmp_path):
    script = "".join(blocks(ROOT / "docs/first-line.md", "sh")).replace(
        "beltline up plant/plant.toml &\n",
        f"sed -i s/8050/{free_ports(1)[0]}/ plant/plant.toml\n"
        "beltline up plant/plant.toml 2> up.log &\n"
        "trap 'kill %1; wait' EXIT\n"
        "until grep -q 'live page' up.log; do kill -0 %1; sleep 0.2; done\n",
    )
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
    )
    (certificate,) = tmp_path.glob("reports/*.html")
    assert "Purity is" in certificate.read_text()
    assert "100.00% of its time" in certificate.read_text()
    assert (tmp_path / "plan/crane_list.html").exists()
