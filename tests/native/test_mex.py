"""The MEX gateway in Octave, with split and with interleaved complex storage."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from native import BUILT, RELEASED, ROOT, STRICT, assert_same_bits, blocks, need, run
from profiles import JOBS, job, ser_db

SOURCE = ROOT / "bindings/mex"
NAMES = [
    "profiles",
    "f0",
    "r0",
    "x",
    "y",
    "z",
    "Nx",
    "Ny",
    "df",
    "left",
    "right",
    "bottom",
    "top",
    "first_bin",
    "total_bins",
]


@pytest.fixture(scope="module", params=["-R2017b", "-R2018a"], ids=["split", "interleaved"])
def octave(request, tmp_path_factory):
    """Runs a script with these variables, and returns all that it leaves."""
    folder = tmp_path_factory.mktemp("mex")
    flags = " ".join([request.param, *STRICT])
    library = BUILT / "libsamebits_c.a"
    run("make", "-C", SOURCE, f"OUT={folder}", f"LIBRARY={library}", f"MEXFLAGS={flags}")
    imports = run("nm", "-D", folder / "samebits_backproject.mex").stdout
    assert ("mxSetComplexSingles" in imports) == (request.param == "-R2018a")

    def script(text, **variables):
        savemat("in.mat", variables)
        Path("job.m").write_text(
            f"addpath('{SOURCE}'); addpath('{folder}'); {'load in.mat;' * bool(variables)}\n"
            f"{text}\nif exist('out', 'var'), save('-v6', 'out.mat', 'out'); end"
        )
        printed = run("octave-cli", "--no-init-file", "--no-history", "job.m").stdout
        return list(loadmat("out.mat")["out"].flat) if "out{" in text else printed

    return script


def cell(*values):
    array = np.empty(len(values), object)
    for number, value in enumerate(values):
        array[number] = value
    return array


def arguments(each):
    x, y, z = each.antenna.T
    numbers = [*map(float, [*each.size, each.df, *each.extent, *each.gate])]
    options = ["PhaseReference", "r0"] if each.phase == "r0" else []
    return cell(each.profiles.T, each.f0, each.r0, x, y, z, *numbers, *options)


def test_images_follow_the_formula_and_have_the_bits_of_c(octave):
    text = "for k = 1:numel(jobs) out{k} = samebits_backproject(jobs{k}{:}); end"
    images = octave(text, jobs=cell(*map(arguments, JOBS.values())))
    for image, each in zip(images, JOBS.values(), strict=True):
        assert ser_db(image, each.truth()) >= 75
        assert_same_bits(image, each.in_c())


def test_each_way_to_write_the_arguments_gives_the_same_bits(octave):
    each = job(gate=(0, 128), phase="r0")
    for name in ["f0", "r0", "antenna"]:
        setattr(each, name, getattr(each, name).astype(np.float32).astype(float))
    *same, real, shared, lone = octave(
        """
        f = @samebits_backproject;
        singles = cellfun(@single, a(1:15), 'UniformOutput', false);
        columns = cellfun(@(v) v(:), a(2:6), 'UniformOutput', false);
        before = cellfun(@(v) num2hex([real(v(:)); imag(v(:))]), [a(1:15), singles], 'UniformOutput', false);
        out{1} = f(singles{:}, a{16:end});
        out{end + 1} = f(a{1}, columns{:}, a{7:end});
        out{end + 1} = f(a{1:6}, int32(a{7}), uint8(a{8}), a{9:13}, int64(0), uint16(128), a{16:end});
        out{end + 1} = f(a{1:13}, 'DEVICE', 'CPU:Scalar', 'phasereference', 'R0', 'threads', 2);
        out{end + 1} = f(a{1:13}, 'PhaseReference', 'absolute', 'PhaseReference', 'r0');
        out{end + 1} = f(real(singles{1}), a{2:end});
        assert(isequal(out{end}, f(real(a{1}), a{2:end})));
        out{end + 1} = f(a{1}, a{2}(1), a{3}(1), a{4:end});
        first = cellfun(@(v) v(1), a(2:6), 'UniformOutput', false);
        out{end + 1} = f(a{1}(:, 1).', first{:}, a{7:end});
        after = cellfun(@(v) num2hex([real(v(:)); imag(v(:))]), [a(1:15), singles], 'UniformOutput', false);
        assert(isequal(before, after));
        """,
        a=arguments(each),
    )
    for image in same:
        assert_same_bits(image, each.in_c())
    assert_same_bits(real, dataclasses.replace(each, profiles=each.profiles.real).in_c())
    f0, r0 = np.full(20, each.f0[0]), np.full(20, each.r0[0])
    assert_same_bits(shared, dataclasses.replace(each, f0=f0, r0=r0).in_c())
    assert_same_bits(lone, dataclasses.replace(each, profiles=each.profiles[:1]).in_c())


def test_cuda_has_the_bits_of_the_cpu(octave):
    need("cuda:0")
    [image] = octave("out{1} = samebits_backproject(a{:}, 'Device', 'cuda');", a=arguments(job()))
    assert_same_bits(image, job().in_c())


def faults():
    """The argument that each call gets wrong."""

    def replacing(name, value):
        place = NAMES.index(name) + 1
        value = value.replace("@", f"a{{{place}}}")
        return name, f"f(a{{1:{place - 1}}}, {value}, a{{{place + 1}:end}})"

    for name in NAMES:
        for value in ["sparse(@)", "{@}", "@ > 0", "[]", "@ * NaN", "@ + Inf", "cat(3, @, @)"]:
            yield replacing(name, value)
    for name in NAMES[1:]:
        yield replacing(name, "@ + 1i")
        yield replacing(name, "[@, 1]")
    for name, values in {
        "profiles": ["int16(real(@))", "'text'", "@ * 1e300", "@ * 1e37"],
        "f0": ["-@", "int32(@)", "@ * 1e10"],
        "r0": ["@ * 1e10"],
        "x": ["reshape(@, 4, 5)", "1", "@ * 1e10"],
        "z": ["@ * -1e10"],
        "top": ["1e20"],
        "Nx": ["0", "2.5", "-3", "2^21", "'a'"],
        "df": ["0", "-@", "1e20"],
        "first_bin": ["-1", "0.5", "984"],
        "total_bins": ["39"],
    }.items():
        yield from (replacing(name, value) for value in values)
    yield from (("nargin", f"f(a{{1:{count}}})") for count in [0, 12, 14])
    yield "Ny", "f(a{1:6}, 2^20, 2^20, a{9:end})"
    yield "limit", "f(a{1:13}, 0, 2^53)"
    yield "nargin", "f(a{:}, 1, 2)"
    yield "nargout", "[p, q] = samebits_backproject(a{:})"
    for name, options in [
        ("option", "'Device'"),
        ("option", "'Colour', 'red'"),
        ("option", "'Device', 'cpu', 1, 2"),
        ("Device", "'Device', 0"),
        ("Device", "'Device', ''"),
        ("Device", "'Device', ['cpu', char(0), ':scalar']"),
        ("Device", "'Device', '%s%n'"),
        ("Device", "'Device', 'cuda:99'"),
        ("Device", "'Device', repmat('a', 1, 5000)"),
        ("Threads", "'Threads', 0"),
        ("PhaseReference", "'PhaseReference', 'r1'"),
    ]:
        yield name, f"f(a{{:}}, {options})"


def test_each_fault_names_its_argument(octave):
    names, calls = zip(*faults(), strict=True)
    text = """
        f = @samebits_backproject;
        for k = 1:numel(calls)
            try, eval([calls{k}, ';']); disp('none none'); catch e, disp([e.identifier, ' ', e.message]); end
        end
    """
    lines = octave(text, a=arguments(JOBS["gate"]), calls=cell(*calls)).splitlines()
    for name, call, line in zip(names, calls, lines, strict=True):
        identifier, message = line.split(" ", 1)
        assert identifier == f"samebits:backproject:{name}", f"{call}: {line}"
        assert name in ["nargin", "nargout", "option", "limit"] or f"`{name}`" in message, (
            f"{call}: {line}"
        )


def test_neither_errors_nor_calls_leak(octave, monkeypatch):
    # Unless this is fixed, glibc raises it and then keeps the large blocks that are freed.
    monkeypatch.setenv("MALLOC_MMAP_THRESHOLD_", "131072")
    text = r"""
        resident = @() str2double(regexp(fileread('/proc/self/status'), 'VmRSS:\s*(\d+)', 'tokens', 'once'));
        a{1} = repmat(a{1}, 1000, 1);
        bad = a{1}; bad(end) = NaN;
        for k = 1:30
            samebits_backproject(a{1:6}, 500, 500, a{9:end});
            try, samebits_backproject(a{:}, 'Device', 'none'); end
            try, samebits_backproject(bad, a{2:6}, 500, 500, a{9:end}); end
            kilobytes(k) = resident();
        end
        disp(kilobytes(end) - kilobytes(10));
    """
    # The smallest leak of profiles or pixels would be 40 MB.
    assert int(octave(text, a=arguments(job(pulses=2)))) < 20_000


def test_clear_mex_is_safe_while_threads_live(octave):
    text = """
        for k = 1:12
            out{k} = samebits_backproject(a{:}, 'Threads', 1 + mod(k, 10));
            samebits_backproject(a{:});
            clear -f; clear mex; clear samebits_backproject;
        end
        assert(mislocked('samebits_backproject'));
        setenv('SAMEBITS_DEVICE', 'tpu');
        fail('samebits_backproject(a{:})', '`tpu` is not a device');
    """
    each = job(size=(300, 200))
    for image in octave(text, a=arguments(each)):
        assert_same_bits(image, each.in_c())


def test_flush_to_zero_changes_nothing(octave):
    run("mkoctfile", "--mex", "-o", "float_mode.mex", Path(__file__).with_name("float_mode_mex.c"))
    faint = dataclasses.replace(job(), profiles=job().profiles * 3e-39)
    text = """
        singles = single(a{1});
        float_mode(1);
        out{1} = samebits_backproject(a{:});
        out{2} = samebits_backproject(singles, a{2:end});
        try, samebits_backproject(a{1}, NaN, a{3:end}); end
        assert(float_mode());
        float_mode(0);
    """
    for image in octave(text, a=arguments(faint)):
        assert image.any()
        assert_same_bits(image, faint.in_c())


def test_the_example_the_page_and_the_help_work(octave):
    printed = octave("example_backproject; disp(size(imread('example_backproject.png')))")
    assert [line.split()[-1] for line in printed.splitlines()] == ["1.00", "0.50", "0.25", "481"]
    assert octave("\n".join(blocks("matlab.md", "matlab"))).split() == ["1.00", "1"]
    assert "first_bin" in octave(f"disp(get_help_text('{SOURCE}/samebits_backproject.m'))")


def test_the_released_examples_run(octave):
    example = (RELEASED / "bindings/mex/example_backproject.m").read_text()
    assert [line.split()[-1] for line in octave(example).splitlines()] == ["1.00", "0.50", "0.25"]
    assert octave("\n".join(blocks("matlab.md", "matlab", RELEASED))).split() == ["1.00", "1"]
