//! A phase history as plain named arrays.

use super::array::{self, Variables};
use crate::error::{collect, require};
use crate::{Collection, Error, PhaseHistory, Pulse, Result, Sign};

pub const NAMES: [&str; 7] = ["signal", "f0", "df", "tx", "rx", "r0", "sign"];

pub fn history(variables: &Variables) -> Result<PhaseHistory> {
    require!(
        variables.contains("signal"),
        Data,
        "it has neither the arrays `signal`, `f0`, `df` and `tx`, nor a GOTCHA struct `data`"
    );
    let signal = variables.required("signal")?;
    let &[count, samples] = &signal.shape[..] else {
        return Err(signal.wrong_shape("(pulses, samples)"));
    };
    Collection::check_size(count, samples)?;

    let per_pulse = |array: &array::Array| array.vector(count, "pulses");
    let tx = variables.required("tx")?.positions(count)?;
    let rx = variables.optional("rx")?.map(|rx| rx.positions(count)).transpose()?;
    let (f0, df) = (per_pulse(variables.required("f0")?)?, per_pulse(variables.required("df")?)?);
    let r0 = variables.optional("r0")?.map(per_pulse).transpose()?;
    let pulse = |p: usize| {
        let pulse = Pulse::new(f0[p], df[p], tx[p], rx.as_ref().unwrap_or(&tx)[p]);
        r0.as_ref().map_or(pulse, |r0| pulse.with_r0(r0[p]))
    };
    let collection = Collection::new(collect((0..count).map(pulse))?, samples, sign(variables)?)?;
    PhaseHistory::new(collection, array::signal(count, samples, |p, k| signal.at(p, k))?)
}

fn sign(variables: &Variables) -> Result<Sign> {
    let Some(sign) = variables.optional("sign")? else { return Ok(Sign::Negative) };
    if sign.len() != 1 {
        return Err(sign.wrong_shape("one number"));
    }
    match sign.vector(1, "")?[0] {
        -1.0 => Ok(Sign::Negative),
        1.0 => Ok(Sign::Positive),
        other => Err(Error::Data(format!("`sign` is {other}, but must be -1 or +1"))),
    }
}
