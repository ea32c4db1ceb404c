//! A phase history as plain named arrays.

use super::conversion::{Array, Role};
use super::variables::{Variables, Wanted};
use crate::error::{Error, Result, collect, require};
use crate::history::PhaseHistory;
use samebits_focus::radar::collection::{Collection, Sign};
use samebits_focus::radar::pulse::Pulse;

pub const WANTED: [Wanted; 7] = [
    ("signal", Role::Signal { pulse_axis: 0 }),
    ("f0", Role::Parameter),
    ("df", Role::Parameter),
    ("tx", Role::Parameter),
    ("rx", Role::Parameter),
    ("r0", Role::Parameter),
    ("sign", Role::Parameter),
];

pub fn history(variables: &mut Variables) -> Result<PhaseHistory> {
    require!(
        variables.contains("signal"),
        Data,
        "it has neither the arrays `signal`, `f0`, `df` and `tx`, nor a GOTCHA struct `data`"
    );
    let ([count, samples], signal) = variables.required("signal")?.into_signal()?;

    let per_pulse = |array: Array| array.vector(count, "pulses");
    let tx = variables.required("tx")?.positions(count)?;
    let rx = variables.optional("rx")?.map(|rx| rx.positions(count)).transpose()?;
    let (f0, df) = (per_pulse(variables.required("f0")?)?, per_pulse(variables.required("df")?)?);
    let r0 = variables.optional("r0")?.map(per_pulse).transpose()?;
    let pulse = |p: usize| {
        let pulse = Pulse::new(f0[p], df[p], tx[p], rx.as_ref().unwrap_or(&tx)[p]);
        r0.as_ref().map_or(pulse, |r0| pulse.with_r0(r0[p]))
    };
    let collection = Collection::new(collect((0..count).map(pulse))?, samples, sign(variables)?)?;
    PhaseHistory::new(collection, signal)
}

fn sign(variables: &mut Variables) -> Result<Sign> {
    let Some(sign) = variables.optional("sign")? else { return Ok(Sign::Negative) };
    if sign.len() != 1 {
        return Err(sign.header.wrong_shape("one number"));
    }
    match sign.vector(1, "")?[0] {
        -1.0 => Ok(Sign::Negative),
        1.0 => Ok(Sign::Positive),
        other => Err(Error::Data(format!("`sign` is {other}, but must be -1 or +1"))),
    }
}
