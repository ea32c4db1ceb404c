"""The optional XML blocks and the support arrays. None of them changes the image."""

import numpy as np

from generator.beam import corners
from generator.metadata import START

SUPPORT_ARRAYS = {
    "heights": ("IAZArray", "IAZ=F4;", np.zeros((5, 7), [("IAZ", "f4")])),
    "pattern": (
        "AntGainPhase",
        "Gain=F4;Phase=F4;",
        np.zeros((3, 3), [("Gain", "f4"), ("Phase", "f4")]),
    ),
    "mask": ("AddedSupportArray", "U1", np.ones((3, 11), "u1")),
}


def add_optional_blocks(root, scenario, pvps):
    """Returns the support arrays."""
    area = corners(scenario)
    root["CollectionID"]["Parameter"] = [("remark", "naïve <text>")]
    root["Global"]["IonoParameters"] = {"TECV": 0.0, "F2Height": 350e3}
    root["SceneCoordinates"]["ImageArea"]["Polygon"] = area
    root["SceneCoordinates"]["ExtendedArea"] = {"X1Y1": area[0] - 5, "X2Y2": area[2] + 5}
    for channel in root["Channel"]["Parameters"]:
        pvp = pvps[channel["Identifier"]]
        channel["FxBWNoise"] = channel["FxBW"]
        channel["TOAExtended"] = {"TOAExtSaved": pvp["TOAE2"].max() - pvp["TOAE1"].min()}
        channel["ImageArea"] = {"X1Y1": area[0], "X2Y2": area[2]}
        channel["Antenna"] = {
            end + part: name
            for end in ("Tx", "Rcv")
            for part, name in (("APCId", "centre"), ("APATId", "beam"))
        }
        channel["TxRcv"] = {"TxWFId": ["chirp"], "RcvId": ["receiver"]}
        channel["TgtRefLevel"] = {"PTRef": 2.0}
        channel["NoiseLevel"] = {"PNRef": 0.01, "BNRef": 1.0}
    root["Channel"]["AddedParameters"] = {"Parameter": [("gain", "high")]}
    root["Antenna"] = antenna(scenario)
    root["TxRcv"] = waveform(scenario)
    errors = {"Frame": "ECF"} | {kind + axis: 0.1 for kind in "PV" for axis in "123"}
    root["ErrorParameters"] = {"Monostatic": {"PosVelErr": errors, "RadarSensor": {"RangeBias": 1}}}
    root["ProductInfo"] = {"CreationInfo": [{"Application": "tests", "DateTime": START}]}
    root["GeoInfo"] = [{"@name": "site", "Point": [scenario.llh[:2]], "GeoInfo": [{"@name": "in"}]}]
    root["MatchInfo"] = {
        "NumMatchTypes": 1,
        "MatchType": [{"@index": 1, "TypeID": "COHERENT", "NumMatchCollections": 0}],
    }
    for name, description in SUPPORT_ARRAYS.items():
        add_support_array(root, name, *description)
    return {name: array for name, (_, _, array) in SUPPORT_ARRAYS.items()}


def antenna(scenario):
    flat = {"GainPoly": [[0.0]], "PhasePoly": [[0.0]]}
    frame = {"Identifier": "frame", "XAxisPoly": [[1.0, 0, 0]], "YAxisPoly": [[0, 1.0, 0]]}
    pattern = {
        "Identifier": "beam",
        "FreqZero": scenario.frequency,
        "EB": {"DCXPoly": [0.0], "DCYPoly": [0.0]},
        "Array": flat,
        "Element": flat,
        "GainPhaseArray": [{"Freq": scenario.frequency, "ArrayId": "pattern"}],
    }
    return {
        "NumACFs": 1,
        "NumAPCs": 1,
        "NumAntPats": 1,
        "AntCoordFrame": [frame],
        "AntPhaseCenter": [{"Identifier": "centre", "ACFId": "frame", "APCXYZ": [0.0, 0.0, 0.0]}],
        "AntPattern": [pattern],
    }


def waveform(scenario):
    both = {"FreqCenter": scenario.frequency, "Polarization": "H"}
    chirp = {
        "Identifier": "chirp",
        "PulseLength": scenario.pulse_length,
        "RFBandwidth": scenario.bandwidth,
        "LFMRate": scenario.bandwidth / scenario.pulse_length,
    }
    receiver = {
        "Identifier": "receiver",
        "WindowLength": 2 * scenario.pulse_length,
        "SampleRate": 1.5 * scenario.bandwidth,
        "IFFilterBW": 1.2 * scenario.bandwidth,
    }
    return {
        "NumTxWFs": 1,
        "TxWFParameters": [chirp | both],
        "NumRcvs": 1,
        "RcvParameters": [receiver | both],
    }


def add_support_array(root, name, kind, element, array, start=(-0.5, -0.5), step=(0.5, 0.5)):
    earlier = root["Data"]["SupportArray"]
    offset = sum(item["NumRows"] * item["NumCols"] * item["BytesPerElement"] for item in earlier)
    root["Data"]["NumSupportArrays"] = len(earlier) + 1
    sizes = {
        "Identifier": name,
        "NumRows": array.shape[0],
        "NumCols": array.shape[1],
        "BytesPerElement": array.itemsize,
        "ArrayByteOffset": offset,
    }
    root["Data"].add("SupportArray", sizes)
    entry = {"Identifier": name, "ElementFormat": element}
    entry |= {"X0": start[0], "Y0": start[1], "XSS": step[0], "YSS": step[1]}
    if kind == "AddedSupportArray":
        entry |= {"XUnits": "m", "YUnits": "m", "ZUnits": "flag"}
    root["SupportArray"].add(kind, entry)
