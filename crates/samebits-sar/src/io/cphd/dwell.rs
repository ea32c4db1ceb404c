//! A channel's dwell times.

use super::xml::Element;
use crate::Result;
use crate::model::dwell::{Dwell, Polynomial};

const MAX_ORDER: usize = 32;

pub fn read(root: Element, channel: Element) -> Result<Dwell> {
    let times = channel.get("DwellTimes")?;
    let centre = root.identified("Dwell/CODTime", times.get("CODId")?)?;
    let length = root.identified("Dwell/DwellTime", times.get("DwellId")?)?;
    Ok(Dwell {
        centre: polynomial(centre.get("CODTimePoly")?)?,
        length: polynomial(length.get("DwellTimePoly")?)?,
    })
}

/// Coefficients that are not listed are zero.
fn polynomial(element: Element) -> Result<Polynomial> {
    let power = |element: Element, name: &str, most: usize| {
        let power = element.attribute(name).and_then(|text| text.parse::<usize>().ok());
        let fault = || element.fault(format!("needs an `{name}` from 0 to {most}"));
        power.filter(|&power| power <= most).ok_or_else(fault)
    };
    let orders = [power(element, "order1", MAX_ORDER)?, power(element, "order2", MAX_ORDER)?];
    let mut rows = vec![vec![0.0; orders[1] + 1]; orders[0] + 1];
    element.get("Coef")?;
    for term in element.children("Coef") {
        let (m, n) = (power(term, "exponent1", orders[0])?, power(term, "exponent2", orders[1])?);
        rows[m][n] = term.number()?;
    }
    Ok(Polynomial(rows))
}
