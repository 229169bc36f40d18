import re
import subprocess
import sys

from typer.main import get_command
from typer.testing import CliRunner

from tests.conftest import EXAMPLES
from wantads.cli.main import app


def commands(group=None, prefix=""):
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_and_option_is_documented():
    manual = " ".join(
        p.read_text(encoding="utf-8") for p in (EXAMPLES.parent / "docs").glob("*.md")
    )
    for name, command in commands():
        assert f"wantads {name}" in manual
        assert f"wantads {name}" in command.help.partition("Example:")[2]
        for option in (o for p in command.params for o in p.opts if o.startswith("--")):
            assert re.search(rf"{option}\b", manual), f"{name} {option}"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "wantads", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "match" in done.stdout
    assert not re.findall(
        r"\| +(numpy|numba|polars|onnxruntime|sqlalchemy|scipy|lxml)\b", done.stderr
    )


def test_help_shows_no_python_type():
    names = [name.split() for name, _ in commands()]
    for words in [[], *names, *(name[:1] for name in names if len(name) > 1)]:
        done = CliRunner().invoke(app, [*words, "--help"])
        assert done.exit_code == 0
        assert not re.search(r"[<>]|\b(bool|str|int|float)\b", done.output), done.output


def test_every_option_and_argument_has_help():
    assert not [
        (name, p.name) for name, command in commands() for p in command.params if not p.help
    ]
