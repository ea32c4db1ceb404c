"""The generated files. cphdcheck accepts every one."""

from dataclasses import replace

from generator.scenario import Scenario

SPOTLIGHT = Scenario()
AIRBORNE = Scenario(airborne=True, slant_range=10e3, graze=35, dwell=1.6, samples=96)
STRIPMAP = Scenario(
    slide=1, dwell=0.26, half_width=180, pulses=620, bandwidth=30e6, pulse_length=20e-6, squint=0
)
SYDNEY = (-33.86, 151.21, 40.0)
FIJI = (-16.8, 179.99995, 120.0)

CASES = {
    "spotlight": SPOTLIGHT,
    "vacuum": Scenario(full_model=False),
    "left": Scenario(side="L", look=262),
    "squint": Scenario(squint=25, look=95, sign=1),
    "sliding": Scenario(slide=0.01, pulses=200, look=100),
    "stripmap": STRIPMAP,
    "airborne": AIRBORNE,
    "airborne stripmap": replace(AIRBORNE, slide=1, pulses=300, side="L", look=185, squint=8),
    "bistatic": Scenario(receiver_lag=20),
    "hae": Scenario(surface="HAE", rotation=-75),
    "rotated": Scenario(rotation=125, look=60, samples=80),
    "tilted": Scenario(tilt=3, rotation=10),
    # The targets are 3.5 km from the SRP: near the IARP in the first, far from it in the others.
    "far srp": Scenario(srp_offset=(-2500.0, 2450.0), tropo=(340, "IARP"), llh=(46, 8, 1800.0)),
    "far area": Scenario(area_centre=(2500.0, 2450.0), tropo=(290, "ZERO")),
    "far hae": Scenario(area_centre=(-2500.0, 2450.0), surface="HAE", sign=1, receiver_lag=10),
    "far airborne": replace(AIRBORNE, area_centre=(2500.0, 2450.0)),
    "guard": Scenario(guard=(9, 4), samples=77, vary_band=True),
    "invalid": Scenario(invalid=(0, 17, 18, 60), unknown=(33, 71), pulses=160),
    "optional 1.1.0": Scenario(optional_blocks=True),
    "optional 1.0.1": Scenario(optional_blocks=True, version="1.0.1", format="CI4"),
    "two channels": Scenario(channels=("HH", "VV"), format="CI2", vary_band=True, sign=1),
    "odd": Scenario(samples=65, pulses=97),
    "south": Scenario(llh=SYDNEY, look=280),
    "antimeridian": Scenario(llh=FIJI),
    "antimeridian hae": Scenario(llh=(65.0, -179.9999, 10.0), surface="HAE", side="L"),
}


def noise(scenario):
    return replace(scenario, targets=())
