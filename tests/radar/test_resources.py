"""The memory budget, and interruption."""

import re
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

import command
from cases import CASES, noise
from generator.dems import hillside, write_dem


def least_megabytes(path, output, **options):
    message = command.refusal(path, output, memory="1M", **options)
    return int(re.search(r"at least (\d+)M", message)[1])


@pytest.mark.parametrize(
    "case, output, options",
    [
        ("spotlight", "out.npy", {}),
        ("sliding", "out.tif", {"complex": True}),
        ("invalid", "out.tif", {"dem": "dem.tif"}),
        ("airborne", "out.nitf", {}),
        ("spotlight", "out.png", {}),
    ],
    ids=str,
)
def test_the_least_budget_changes_no_byte(generate, case, output, options):
    path, size = generate(noise(CASES[case])).path, (2100, 1500)
    write_dem("dem.tif", CASES[case].llh, hillside(250))
    options = options | {"extent": (-30, 30, -28, 28), "size": size, "pulses": "55:65"}
    least = least_megabytes(path, output, **options)
    assert least * 2**20 < 8 * size[0] * size[1], "the image should not fit in one piece"
    command.refusal(path, output, memory=f"{least - 1}M", **options)
    files = []
    for budget in (f"{least}M", "4G"):
        command.form(path, output, memory=budget, **options)
        files.append(Path(output).read_bytes())
    assert files[0] == files[1]


@pytest.mark.parametrize("output", ["out.npy", "out.tif", "out.nitf"])
def test_ctrl_c_leaves_the_folder_as_it_was(generate, output):
    path = generate(noise(replace(CASES["spotlight"], pulses=2000))).path
    Path(output).write_text("earlier")
    line = command.command_line(
        "sar", "form", path, "-o", output, "-o", "out.png", size=6000, device="cpu"
    )
    # A job in the background inherits a SIGINT that is ignored, which the command would respect.
    with subprocess.Popen(["env", "--default-signal", *line], stderr=subprocess.PIPE) as process:
        try:
            deadline = time.monotonic() + 20
            while len(list(Path().iterdir())) == 1:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.01)
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=10) in (130, -signal.SIGINT)
        finally:
            process.kill()
    assert list(Path().iterdir()) == [Path(output)]
    assert Path(output).read_text() == "earlier"
