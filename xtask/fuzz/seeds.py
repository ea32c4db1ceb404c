"""Fills `corpus/` with small files from the tests' writers. It needs `.ci/requirements.txt`."""

import re
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.path.insert(0, str(ROOT / "tests/radar"))

from cases import CASES
from generator.collection import Collection

# As in targets/arrays.rs.
NAMES = ["signal", "f0", "df", "tx", "rx", "r0", "sign"]
SCENARIOS = ["spotlight", "bistatic", "far hae", "optional 1.1.0", "optional 1.0.1", "two channels"]
VALUES = ["-5,5,-5,5\n8x6\n\n1.5\n2:6\n500M", "-1e3,2e3,0,0\n\n0.25\n-0\n:3\n1.5e3 GiB", "\n9"]


def seed(target, name):
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


for name in SCENARIOS:
    small = replace(CASES[name], pulses=8, samples=8)
    path = Collection(small).write(seed("cphd", f"{name}.cphd"))
    # A block that is not read gives up its room to spaces, into which the XML can grow.
    unread = rb"(<ReferenceGeometry>.*</ReferenceGeometry>)(.*</CPHD>)"
    path.write_bytes(
        re.sub(unread, lambda parts: parts[2] + b" " * len(parts[1]), path.read_bytes())
    )

for path in (ROOT / "crates/samebits-raster/tests/fixtures").glob("*.tif"):
    shutil.copy(path, seed("dem", path.name))

FIXTURES = ROOT / "crates/samebits-sar/tests/fixtures"
for path in FIXTURES.glob("*.mat"):
    shutil.copy(path, seed("mat", path.name))
    if path.name.startswith("gotcha"):
        seed("mat", f"autofocus_{path.name}").write_bytes(b"m" + path.read_bytes()[1:])

for path in FIXTURES.glob("*.npz"):
    shutil.copy(path, seed("arrays", path.name))
    with zipfile.ZipFile(path) as archive:
        members = [f"{name}.npy" for name in NAMES if f"{name}.npy" in archive.namelist()]
        seed("arrays", f"{path.stem}.npy").write_bytes(b"".join(map(archive.read, members)))

for number, text in enumerate(VALUES):
    seed("values", f"{number}.txt").write_text(text)
