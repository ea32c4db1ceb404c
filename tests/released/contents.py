"""All that a file holds, as readers other than samebits see it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import rasterio
import sarkit.cphd
import sarkit.sicd

FILES = Path(__file__).parent / "0.1.0/files"


def contents(path):
    """A dict of arrays, numbers and text, without the version that wrote them."""
    return READERS[path.suffix](path)


def assert_holds(found, stored):
    """Later releases may add entries, and round differently."""
    assert stored and not set(stored) - set(found)
    for name, value in stored.items():
        if isinstance(value, np.ndarray):
            assert (found[name].dtype, found[name].shape) == (value.dtype, value.shape), name
            # Samples and pixels are in single precision, and geometry is in double.
            share = 3e-5 if value.dtype.char in "fF" else 1e-12
            margin = share * np.abs(value).max()
            np.testing.assert_allclose(found[name], value, rtol=0, atol=margin, err_msg=name)
        elif isinstance(value, float):
            assert found[name] == pytest.approx(value, rel=1e-9, abs=1e-8), name
        else:
            assert found[name] == value, name


def flattened(value, name=""):
    if isinstance(value, dict | list) and value:
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, part in parts for k, v in flattened(part, f"{name}/{key}").items()}
    return {name: value}


def description(keys):
    assert re.fullmatch(r"\d+\.\d+\.\d+.*", keys["samebits"])
    return flattened({key: value for key, value in keys.items() if key != "samebits"})


def parsed(text):
    try:
        return json.loads(text)
    except ValueError:
        return text


def xml(tree):
    entries = {"namespace": tree.getroot().nsmap[None]}
    for element in tree.iter():
        name = re.sub("{.*?}", "", tree.getelementpath(element))
        entries[name] = parsed(re.sub(r"^samebits \S+$", "samebits", (element.text or "").strip()))
        entries |= {f"{name}@{key}": value for key, value in element.items()}
    return entries


def geotiff(path):
    with rasterio.open(path) as file:
        return {
            "pixels": file.read(1),
            "bands": file.count,
            "epsg": file.crs.to_epsg(),
            "transform": np.array(file.transform),
            "nodata": file.nodata,
            "structure": file.tags(ns="IMAGE_STRUCTURE"),
            **description({key: parsed(text) for key, text in file.tags().items()}),
        }


def nitf_fields(group, name):
    if not hasattr(group, "values"):
        return {name: group.value}
    return {
        k: v for key, part in group.items() for k, v in nitf_fields(part, f"{name}/{key}").items()
    }


def sicd(path):
    with open(path, "rb") as file, sarkit.sicd.NitfReader(file) as reader:
        entries = {"pixels": reader.read_image(), **xml(reader.metadata.xmltree)}
        (image,), (extension,) = reader.jbp["ImageSegments"], reader.jbp["DataExtensionSegments"]
        entries |= nitf_fields(reader.jbp["FileHeader"], "file")
        entries |= nitf_fields(image["subheader"], "image")
        entries |= nitf_fields(extension["subheader"], "extension")
    # These two follow from the length of the XML.
    del entries["file/FL"], entries["file/LD001"]
    return entries


def cphd(path):
    with open(path, "rb") as file, sarkit.cphd.Reader(file) as reader:
        signal, vectors = reader.read_channel("VV")
        entries = xml(reader.metadata.xmltree)
    if signal.dtype.names:
        entries["sample type"] = signal.dtype
        signal = np.complex64(signal["real"] + 1j * signal["imag"])
    return entries | {"signal": signal} | {name: vectors[name] for name in vectors.dtype.names}


READERS = {
    ".cphd": cphd,
    ".json": lambda path: description(json.loads(path.read_text())),
    ".nitf": sicd,
    ".npy": lambda path: {"pixels": np.load(path)},
    ".npz": lambda path: dict(np.load(path)),
    ".tif": geotiff,
}
