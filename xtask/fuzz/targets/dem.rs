//! GeoTIFF height models.

#![no_main]

use samebits_fuzz::{MEMORY, in_file};
use samebits_geo::Geodetic;
use samebits_raster::read_dem;

/// Latitudes and longitudes within the seeds: in degrees, on the antimeridian, and in UTM.
const SCENES: [[[f64; 2]; 2]; 3] = [
    [[39.89, -84.19], [39.73, -84.01]],
    [[39.85, 179.95], [39.8, -179.95]],
    [[-27.1195, 13.9915], [-27.122, 13.995]],
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    in_file(bytes, |path| {
        for scene in SCENES {
            let outline =
                scene.map(|[latitude, longitude]| Geodetic { latitude, longitude, height: 0.0 });
            if let Ok(dem) = read_dem(path, &outline, MEMORY) {
                assert!(dem.size().iter().all(|&side| side >= 2));
                assert!(dem.heights().iter().all(|height| height.is_finite()));
                assert!(outline.iter().all(|&at| dem.height(dem.cell(at)).is_finite()));
            }
        }
    })
});
