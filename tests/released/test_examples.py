"""The commands and the Python of the manual of 0.1.0, unchanged, on small files of those names."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from support import need, python
from test_pages import blocks, run

import samebits as sb
from contents import FILES
from generator.dems import write_dem

RELEASE = FILES.parent
PAGES = sorted(RELEASE.rglob("*.md"))
PNG = b"\x89PNG"


def pages_with(label):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, label)]


def commands(page):
    """The lines that run samebits. The others build or install it."""
    text = page.read_text().replace("cargo run --release --", "samebits")
    return re.findall("^samebits .*", text, re.MULTILINE)


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """The files and folders that the examples take for granted."""
    shutil.copyfile(FILES / "orbit.cphd", "scene.cphd")
    write_dem("srtm.tif", (-33.9, 151.2, 0), np.zeros((41, 53)), metres=200)
    np.save("x.npy", [1.0, 4.0])
    np.save("y.npy", [-1.0, 3.0])

    Path("gotcha").mkdir()
    for look in range(2):
        history = sb.sar.simulate(
            pulses=16, samples=16, bandwidth=20e6, aperture=0.1, look=look / 10
        )
        data = {"fp": history.signal.T, "freq": history.f0[0] + history.df[0] * np.arange(16)}
        savemat(f"gotcha/{look}.mat", {"data": data | dict(zip("xyz", history.tx.T, strict=True))})

    monkeypatch.setenv("HOME", str(tmp_path))
    for folder in [
        ".local/share/bash-completion/completions",
        ".zfunc",
        ".config/fish/completions",
    ]:
        Path(folder).mkdir(parents=True)


def shell(line):
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands(page, inputs):
    for line in commands(page):
        words = shlex.split(line, comments=True)
        if "opencl:1" in words:
            continue
        written = [words[k + 1] for k, word in enumerate(words) if word in ("-o", ">")]
        written = [Path(name).expanduser() for name in written + ["demo.png"] * ("demo" in words)]
        for path in written:
            path.unlink(missing_ok=True)
        result = shell(line)
        assert result.returncode == 0, f"{line}\n{result.stderr}"
        assert all(path.stat().st_size for path in written) if written else result.stdout, line
        if printed := re.search("# (.* 0x.*)", line):
            assert result.stdout == printed[1] + "\n"


def test_the_command_for_a_second_opencl_device():
    (line,) = [line for line in commands(RELEASE / "docs/commands.md") if "opencl:1" in line]
    result = shell(line)
    if "opencl:1 is not available" in result.stderr:
        pytest.skip(result.stderr.strip())
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", [page for page in pages_with("python") if page.id != "radar.md"])
def test_python(page):
    run(blocks(page, "python"))


@pytest.mark.parametrize("page", pages_with("python gpu"))
def test_python_on_a_gpu(page):
    need("cuda:0")
    pytest.importorskip("cupy")
    run(blocks(page, "python gpu"))


def test_saving_arrays():
    stored = np.load(FILES / "history.npz")
    run(
        blocks(RELEASE / "docs/radar.md", "python"),
        np=np,
        signal=stored["signal"],
        positions=stored["tx"],
    )
    history = sb.sar.read("scene.npz")
    assert (history.signal == stored["signal"]).all() and (history.rx == stored["tx"]).all()
    assert (history.f0 == 9.3e9).all() and (history.df == 2.5e6).all() and history.sign == -1


def test_maps_from_python(inputs):
    run(blocks(RELEASE / "docs/python-radar.md", "py"), sb=sb)
    assert all(Path(name).stat().st_size for name in ["crop.tif", "whole.tif", "whole.png"])


@pytest.mark.filterwarnings("ignore:.*factorizing would not pay")
def test_a_cluster(inputs):
    """Threads of this process stand in for the machines."""
    from distributed import LocalCluster

    page = Path("page.md").absolute()
    with LocalCluster(
        n_workers=8,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        text = (RELEASE / "docs/large-scenes.md").read_text().replace("/data/", "")
        page.write_text(re.sub(r"tcp://[\w:]+", cluster.scheduler_address, text))
        run(blocks(page, "py"))
    assert Path("scene.tif").stat().st_size and Path("scene.png").read_bytes().startswith(PNG)


@pytest.mark.parametrize("line", ["fit_scattering.py plot.png", "rrt_star.py plot.png 300"])
def test_programs(line):
    name, *arguments = line.split()
    program, todays = RELEASE / "examples" / name, RELEASE.parents[2] / "examples" / name
    if todays.exists() and todays.read_bytes() == program.read_bytes():
        pytest.skip(f"it is still examples/{name}, which tests/python runs")
    python(program, *arguments)
    assert Path("plot.png").read_bytes().startswith(PNG)
