"""Text from a CPHD file stays text in every output, as independent parsers read them."""

import json
import unicodedata
from pathlib import Path

import pytest
import rasterio

import command
from cases import CASES
from generator.collection import Collection
from judge.checkers import sicdcheck
from judge.sicd import Sicd

TEXTS = {
    "markup": """<a b="c">'&amp; ]]> <!-- --> &#0; </Item> %s {0} \\u0041""",
    "beyond ascii": "é\t雷达\n😀\u202e.",
    "long": "é&" * 5000,
}
GRID = {"extent": (-4, 4, -4, 4)}


def named(text):
    collection = Collection(CASES["spotlight"])
    for field in ("CollectorName", "CoreName"):
        collection.root["CollectionID"][field] = text
    return collection


def steers_a_terminal(output):
    return any(unicodedata.category(c) in ("Cc", "Cf") for c in output.replace("\n", ""))


@pytest.mark.parametrize("kind", TEXTS)
def test_names_are_kept(kind):
    text = TEXTS[kind]
    path = named(text).write("scene.cphd")
    command.run("sar", "form", path, "-o", "image.nitf", "-o", "image.npy", **GRID)
    command.form(path, "map.tif", **GRID)
    assert sicdcheck("image.nitf") == {}
    assert Sicd("image.nitf").root["CollectionInfo"]["CoreName"] == text
    assert json.loads(Path("image.json").read_bytes())["collection"] == text
    with rasterio.open("map.tif") as file:
        assert file.tags()["collection"] == text
    assert json.loads(command.run("sar", "info", path, json=True).stdout)["collection"] == text
    assert not steers_a_terminal(command.run("sar", "info", path).stdout)


def test_a_refusal_quotes_only_a_little():
    collection = Collection(CASES["spotlight"])
    collection.root["CollectionID"]["Classification"] = "HUSH\u202e" * 999
    message = command.refusal(collection.write("scene.cphd"), "image.nitf", status=2, **GRID)
    assert "HUSH" in message and len(message) < 300 and not steers_a_terminal(message)
