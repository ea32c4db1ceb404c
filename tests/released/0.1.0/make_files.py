"""Wrote the files in `files/`, with the command and the package of samebits 0.1.0, and Octave 7.

    cd files && python ../make_files.py

The files are never written again. The tests call `write` in another folder, to see what today's
samebits makes of the same recipes. So those give every option whose default could change.
"""

import pickle
import subprocess

import numpy as np

import samebits as sb

VARIABLES = ["signal", "f0", "df", "tx", "rx", "r0", "sign"]

SIMULATIONS = {
    # Wide enough for the troposphere to turn the targets' phases.
    "orbit.cphd": "--pulses 40 --samples 24 --frequency 9.6e9 --bandwidth 2e6 --range 600e3"
    " --elevation 50 --look 25 --aperture 0.012 --track orbit --mode spotlight --side right"
    " --format cf8 --chirp-rate 1e11 --refractivity 315 --origin -33.9,151.2,40"
    " --target 200,-100 --target -300,200,0,0.5,-0.25",
    "pair.cphd": "--pulses 48 --samples 24 --frequency 5.4e9 --bandwidth 300e6 --range 8000"
    " --elevation 35 --look 110 --aperture 2 --bistatic 20 --track line --speed 120"
    " --mode sliding --side left --format ci4 --origin 61.2,-149.9,100 --target 1,-0.5",
}

PINNED = "--window none --method exact --quality high"
WIDE = "--extent -500,500,-400,400 --size 41,33"
NARROW = "--extent -2,2,-1.5,1.5 --size 21,17"
IMAGES = [
    f"history.npz -o plane.npy --grid data --height 0.25 {NARROW}",
    f"orbit.cphd -o orbit.npy -o amplitude.tif --grid utm {WIDE}",
    f"orbit.cphd -o complex.tif --complex --grid utm {WIDE}",
    "orbit.cphd -o orbit.nitf -o orbit-sicd.npy --grid sicd --extent -700,700,-560,560 --size 21,17",
    "pair.cphd -o pair.nitf -o pair-sicd.npy --grid sicd --extent -4,4,-8,8 --size 21,9",
    f"pair.cphd -o pair.npy --grid data --pulses 2:46 {NARROW}",
]


def variables():
    """A bistatic pair and one target, with no variable at its default or alike in two pulses."""
    pulse = np.arange(24)
    tx = np.stack([0.9 * pulse - 10, np.full(24, -800), 600 + pulse / 64], axis=1)
    rx = tx + (150, 20, -30)
    f0, df, r0 = 9.3e9 + 1e4 * pulse, 12e6 + pulse, 988.5 + pulse / 128
    path = sum(np.linalg.norm(antenna - (1, -0.75, 0.25), axis=1) for antenna in (tx, rx)) - 2 * r0
    hertz = f0[:, None] + df[:, None] * np.arange(16)
    signal = np.exp(2j * np.pi * hertz * path[:, None] / 299_792_458).astype(np.complex64)
    return dict(zip(VARIABLES, [signal, f0, df, tx, rx, r0, 1], strict=True))


def poses():
    return np.arange(120).reshape(40, 3) * 37 % 101 / 7 - 5


def indexes():
    double = sb.dubins.Index(2.5, threads=3)
    double.add(poses())
    single = sb.dubins.Index(0.75)
    single.add(poses().astype(np.float32))
    empty = sb.dubins.Index(4, dtype=np.float32)
    return {"double": double, "single": single, "empty": empty, "undecided": sb.dubins.Index(1)}


def samebits(arguments):
    line = ["samebits", *arguments.split()]
    return subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout


def write():
    history = sb.sar.PhaseHistory(**variables())
    history.save("history.npz")
    for name, options in SIMULATIONS.items():
        samebits(f"sar simulate -o {name} {options}")
    for options in IMAGES:
        samebits(f"sar form {options} {PINNED}")
    for name, value in [("history.pickle", history), ("indexes.pickle", indexes())]:
        with open(name, "wb") as file:
            pickle.dump(value, file, protocol=4)


def write_mat():
    """samebits writes no MAT file. The manual has users save one from Octave."""
    from scipy.io import savemat

    savemat("history.mat", variables())
    script = "load history.mat; save -v7 history.mat " + " ".join(VARIABLES)
    subprocess.run(["octave-cli", "--no-init-file", "--no-history", "--eval", script], check=True)


def record_readings():
    """What 0.1.0 found in each CPHD file."""
    for name in SIMULATIONS:
        history = sb.sar.read(name)
        np.savez(f"{name}.npz", **{key: getattr(history, key) for key in VARIABLES})
        with open(f"{name}.json", "wb") as file:
            file.write(samebits(f"sar info {name} --json"))


if __name__ == "__main__":
    write()
    write_mat()
    record_readings()
