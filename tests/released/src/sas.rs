//! What the examples leave out of `samebits-sas`.

use crate::implement;
use samebits::{Backend, Device, F64};
use samebits_sas::*;
use std::fmt::Debug;

implement!(Model => Clone + Debug + Send + Sync);
implement!(Parameter, Symmetry => Copy + Debug + PartialEq);
implement!(Q, Value => Copy + Debug);
implement!(Error => std::error::Error + From<samebits::Error> + Send + Sync + 'static);

const _: Parameter = Parameter::number("count", 1.0, "", [0.0, 9.0]);
const _: [Symmetry; 3] = [Symmetry::Spherical, Symmetry::Axial, Symmetry::Triaxial];

fn models(device: &Device, model: &mut Model, q: &[f64]) -> Result<Vec<f64>> {
    let _: (Vec<Model>, &'static str) = (Model::all(), model.name());
    for p in model.parameters() {
        let _: (&'static str, &'static str, f64, [f64; 2]) = (p.name, p.unit, p.default, p.limits);
        let _: bool = p.is_polydisperse();
    }
    model.set("radius", Value::Number(1.0))?.set("radius_pd_type", Value::Name("schulz"))?;
    let _: [Q; 3] = [Q::Lengths(q), Q::Detector(q, q), (q, q).into()];
    model.intensity_until(device, q, || false)
}

fn orientations<B: Backend>(x: F64<B>) -> [F64<B>; 2] {
    orientation::axial(orientation::jitter(orientation::orient(x, x, [x; 3]), [x; 3]))
}
