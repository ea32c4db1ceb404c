"""The files that 0.1.0 wrote open whole, and today's writers give what they hold."""

import contextlib
import json
import pickle
from pathlib import Path

import make_files
import numpy as np
import pytest
import rasterio.transform
import rasterio.warp
from make_files import IMAGES, PINNED, SIMULATIONS, VARIABLES, samebits
from support import assert_same_bits

import samebits as sb
from contents import FILES, assert_holds, contents, description
from judge.checkers import sicdcheck
from judge.sicd import Sicd


def unpickled(name):
    return pickle.loads((FILES / name).read_bytes())


def arrays_of(history):
    return {name: np.asarray(getattr(history, name)) for name in VARIABLES}


def outputs(options):
    words = options.split()
    names = [Path(words[k + 1]) for k, word in enumerate(words) if word == "-o"]
    return names + [name.with_suffix(".json") for name in names if name.suffix == ".npy"]


@pytest.mark.parametrize("name", ["history.npz", "history.mat", "history.pickle"])
def test_phase_history_has_every_variable(name):
    history = unpickled(name) if name.endswith(".pickle") else sb.sar.read(FILES / name)
    found, stored = arrays_of(history), np.load(FILES / "history.npz")
    assert found.pop("sign") == stored["sign"] == 1
    for variable, array in found.items():
        assert_same_bits(array, stored[variable])

    grid = {"extent": (-2, 2, -1.5, 1.5), "size": (21, 17), "height": 0.25}
    image = sb.sar.form(history, window="none", method="exact", quality="high", **grid)
    assert_holds({"pixels": image.data}, contents(FILES / "plane.npy"))


@pytest.mark.parametrize("name", SIMULATIONS)
def test_cphd_has_every_vector(name):
    assert_holds(arrays_of(sb.sar.read(FILES / name)), contents(FILES / f"{name}.npz"))


@pytest.mark.parametrize("name", SIMULATIONS)
def test_cphd_has_its_metadata(name):
    stored = json.loads((FILES / f"{name}.json").read_text())
    # These are samebits' own choices.
    del stored["default_grid"], stored["default_grids"]
    assert_holds(description(sb.sar.info(FILES / name)), description(stored))


@pytest.mark.parametrize("options", IMAGES, ids=lambda options: outputs(options)[0].name)
def test_stored_phase_history_gives_the_stored_images(options):
    source = options.split()[0]
    Path(source).symlink_to(FILES / source)
    samebits(f"sar form {options} {PINNED}")
    for output in outputs(options):
        assert_holds(contents(output), contents(FILES / output))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    with contextlib.chdir(folder):
        make_files.write()
    return folder


@pytest.mark.parametrize("name", ["history.npz", *SIMULATIONS])
def test_phase_history_is_written_as_it_was(name, written):
    assert_holds(contents(written / name), contents(FILES / name))


def test_an_old_image_can_be_replaced():
    """A `.json` is replaced only if samebits knows it for its own."""
    for name in ["history.npz", "plane.npy", "plane.json"]:
        Path(name).write_bytes((FILES / name).read_bytes())
    samebits("sar form history.npz -o plane.npy --extent -1,1,-1,1 --size 3")
    assert json.loads(Path("plane.json").read_text())["size"] == [3, 3]


def test_the_description_places_the_target():
    pixels, keys = np.load(FILES / "plane.npy"), json.loads((FILES / "plane.json").read_text())
    assert (pixels.dtype, list(pixels.shape[::-1])) == (np.complex64, keys["size"])
    column, row = np.rint((np.array([1, -0.75]) - keys["extent"][::2]) / keys["spacing"])
    assert pixels[int(row), int(column)] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("name", "part"), [("amplitude.tif", np.abs), ("complex.tif", np.array)])
def test_a_geotiff_has_the_pixels_the_place_and_the_description(name, part):
    found, keys = contents(FILES / name), contents(FILES / "orbit.json")
    assert_holds(found, keys | {"pixels": part(np.load(FILES / "orbit.npy")[::-1])})
    assert (found["bands"], found["epsg"], found["nodata"]) == (1, 32756, 0)
    transform = rasterio.Affine(*found["transform"][:6])
    x, y = rasterio.transform.xy(transform, [16, 0], [20, 0])
    assert (x[1] - x[0], y[1] - y[0]) == pytest.approx((-500, 400))
    centre = rasterio.warp.transform("EPSG:32756", "EPSG:4326", x[:1], y[:1])
    assert np.ravel(centre) == pytest.approx([151.2, -33.9], abs=1e-8)


@pytest.mark.parametrize(("name", "version"), [("orbit", "1.3.0"), ("pair", "1.4.0")])
def test_a_sicd_has_the_pixels_and_valid_metadata(name, version):
    sicd, keys = Sicd(FILES / f"{name}.nitf"), contents(FILES / f"{name}-sicd.json")
    assert sicd.xml.getroot().nsmap[None] == f"urn:SICD:{version}"
    assert sicdcheck(FILES / f"{name}.nitf") == {}
    # SICD's rows are x, and its carrier is taken out.
    magnitudes = np.abs(np.load(FILES / f"{name}-sicd.npy").T)
    assert_holds({"pixels": np.abs(sicd.pixels)}, {"pixels": magnitudes})
    assert sicd.grid("SS") == pytest.approx([keys["/spacing/0"], keys["/spacing/1"]])
    centre = [keys[f"/earth/centre/{k}"] for k in range(3)]
    assert sicd.root["GeoData"]["SCP"]["LLH"] == pytest.approx(centre)


@pytest.mark.parametrize(
    ("name", "radius", "dtype", "threads"),
    [("double", 2.5, np.float64, 3), ("single", 0.75, np.float32, None)],
)
def test_an_index_has_its_poses_and_finds_them(name, radius, dtype, threads):
    index, poses = unpickled("indexes.pickle")[name], make_files.poses().astype(dtype)
    # Nothing public tells the number of threads.
    assert (index.radius, index.dtype, index._threads) == (radius, dtype, threads)
    assert_same_bits(index.poses, poses)
    query = np.array([1, 2, 0.5], dtype)
    scan = sb.dubins.distance(query, poses, radius)
    distances, ids = index.nearest(query, k=40)
    assert ids.tolist() == np.argsort(scan, kind="stable").tolist()
    assert_same_bits(distances, np.sort(scan))
    assert index.add(query) == 40


@pytest.mark.parametrize(("name", "radius"), [("empty", 4), ("undecided", 1)])
@pytest.mark.parametrize("added", [np.float32, np.float64])
def test_an_empty_index_knows_whether_its_precision_is_chosen(name, radius, added):
    index = unpickled("indexes.pickle")[name]
    assert (len(index), index.radius) == (0, radius)
    index.add(np.zeros(3, added))
    assert index.dtype == (np.float32 if name == "empty" else added)
