"""Jobs for backprojection from profiles, their formula in float64, and their image from C."""

from dataclasses import dataclass

import numpy as np

from native import call, constant, filled

C = 299_792_458.0


@dataclass
class Job:
    profiles: np.ndarray  # pulses x bins
    f0: np.ndarray
    r0: np.ndarray
    antenna: np.ndarray
    df: float
    extent: tuple = (-4.0, 5.0, -6.0, 3.0)
    size: tuple = (37, 50)
    gate: tuple = ()  # first_bin and total_bins
    phase: str = "absolute"

    def truth(self):
        bins = self.profiles.shape[1]
        first, total = self.gate or (0, bins)
        x = np.linspace(*self.extent[:2], self.size[0])
        y = np.linspace(*self.extent[2:], self.size[1])[:, None]
        image = 0
        for profile, f0, r0, at in zip(self.profiles, self.f0, self.r0, self.antenna, strict=True):
            r = np.sqrt((x - at[0]) ** 2 + (y - at[1]) ** 2 + at[2] ** 2)
            place = (r - r0) * 2 * self.df * total / C + total // 2 - first
            value = np.interp(place, np.arange(bins), profile, left=0, right=0)
            image += value * np.exp(4j * np.pi * f0 * (r - r0 * (self.phase == "r0")) / C)
        return image

    def arguments(self, **options):
        """Those of the C function, between the device and the image."""
        count, bins = self.profiles.shape
        df = np.full(count, self.df)
        pulses = filled("pulses", count=count, f0=self.f0, df=df, tx=self.antenna, r0=self.r0)
        first, total = self.gate or (0, 0)
        options.setdefault("phase_reference", constant(f"phase_reference_{self.phase}"))
        options = filled("profile_options", first_bin=first, total_bins=total, **options)
        profiles = self.profiles.astype(np.complex64)
        return [pulses, bins, profiles, np.array(self.extent), *self.size, options]

    def in_c(self, device=None, **options):
        image = np.full(self.size[::-1], np.nan, np.complex64)
        call("backproject_profiles", device, *self.arguments(**options), image)
        return image


def job(pulses=20, bins=128, distance=10e3, **more):
    """White profiles, on a grid that overhangs both ends of the gate."""
    random = np.random.default_rng(bins)
    profiles = random.standard_normal((pulses, bins, 2)) @ [1, 1j]
    angle = np.radians(np.linspace(58, 62, pulses))
    antenna = distance * np.stack([0.8 * np.cos(angle), 0.8 * np.sin(angle), 0.6 + 0 * angle], 1)
    f0, r0 = random.uniform(9.5e9, 9.7e9, pulses), distance + random.uniform(-0.5, 0.5, pulses)
    return Job(profiles, f0, r0, antenna, 3e9 / more.get("gate", (0, bins))[1], **more)


JOBS = {
    "even": job(),
    "odd": job(bins=127, phase="r0"),
    "gate": job(bins=40, gate=(490, 1023)),
    "orbit": job(distance=600e3),
    "near": job(distance=4.0, phase="r0"),
    "backwards": job(extent=(5.0, -4.0, 3.0, -6.0)),
    "column": job(size=(1, 70), extent=(1.0, 2.0, -6.0, 3.0)),
    "row": job(size=(70, 1), extent=(-4.0, 5.0, 1.0, 1.0)),
    "one pulse": job(pulses=1),
}


def ser_db(image, truth):
    return 20 * np.log10(np.linalg.norm(truth) / np.linalg.norm(image - truth))
