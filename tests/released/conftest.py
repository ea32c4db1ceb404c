"""These tests run the command in SAMEBITS_BIN, and whichever package `samebits` Python finds."""

import os

# Set before NumPy loads. Its idle threads only cost time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("SAMEBITS_DEVICE", None)

import pytest

pytest.register_assert_rewrite("contents", "support")

from command import BINARY

# Child processes start in other folders.
if paths := os.environ.get("PYTHONPATH"):
    os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def command_on_the_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "samebits").symlink_to(BINARY.resolve(strict=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield
