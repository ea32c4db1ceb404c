"""Runs the `samebits` command, which is all that these tests know of the product."""

import os
import subprocess
from pathlib import Path

import numpy as np

DEFAULT = Path(__file__).resolve().parents[2] / "target/debug/samebits"
BINARY = Path(os.environ.get("SAMEBITS_BIN", DEFAULT)).absolute()


def command_line(*arguments, **options):
    """`size=(3, 4)` gives `--size=3,4`, `complex=True` gives `--complex`, and None nothing."""
    line = [str(BINARY), *map(str, arguments)]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            line.append(flag)
        elif value is not None:
            line.append(f"{flag}={','.join(map(str, np.atleast_1d(value)))}")
    return line


def run(*arguments, status=0, **options):
    line = command_line(*arguments, **options)
    result = subprocess.run(line, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == status, f"{' '.join(line)}\n{result.stderr}"
    return result


def form(path, output="image.npy", /, **options):
    return run("sar", "form", path, "-o", output, **options)


def image(path, **options):
    form(path, **options)
    return np.load("image.npy")


def refusal(path, output="refused.npy", /, status=1, **options):
    """The message of a command that has to fail, and to leave its folder as it was."""
    before = set(Path().iterdir())
    message = form(path, output, status=status, **options).stderr
    assert set(Path().iterdir()) == before
    return message


def square(centre, half_width):
    """The value of `--extent`."""
    return (np.asarray(centre)[:2, None] + [-half_width, half_width]).ravel()


def pixel_places(extent, size):
    """x and y of each pixel, row after row."""
    axes = (
        np.linspace(*ends, count)
        for ends, count in zip(np.reshape(extent, (2, 2)), size, strict=True)
    )
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
