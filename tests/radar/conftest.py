import os

# Set before NumPy and Numba load. On arrays this small, threads and compilation only cost time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["NUMBA_DISABLE_JIT"] = "1"

import functools
from pathlib import Path

import pytest

pytest.register_assert_rewrite("command", "scenes", "judge")

DATA = os.environ.get("SAMEBITS_TEST_DATA") and Path(os.environ["SAMEBITS_TEST_DATA"]).absolute()


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    if not DATA:
        pytest.skip("SAMEBITS_TEST_DATA is not set")
    return DATA


@pytest.fixture(scope="session")
def generate(tmp_path_factory):
    """Gives the scene of a scenario, whose file is written once."""
    from generator.collection import Collection
    from scenes import Scene

    @functools.cache
    def scene(scenario):
        collection = Collection(scenario)
        path = collection.write(tmp_path_factory.mktemp("scene") / "scene.cphd")
        truth = collection.targets, collection.amplitudes
        return Scene(path, *truth, scenario.half_width, scenario.area_centre)

    return scene
