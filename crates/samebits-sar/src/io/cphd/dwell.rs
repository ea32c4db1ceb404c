//! A channel's dwell times.

use super::header::Block;
use super::pvp::MAX_SECONDS;
use super::storage::Storage;
use super::xml_reader::Element;
use crate::error::{Error, Result, require};
use crate::grid::axes::outline;
use samebits_focus::geometry::frame::Frame;
use samebits_focus::geometry::polynomial::Polynomial;
use samebits_focus::geometry::surface::Surface;
use samebits_focus::geometry::vector::bounds;
use samebits_focus::radar::beam::{Dwell, DwellTable};

const MAX_ORDER: usize = 32;
const MAX_ENTRIES: usize = 1 << 22;
const ENTRY_BYTES: usize = 8;

pub fn read(
    root: Element,
    channel: Element,
    (surface, frame): (Surface, Frame),
    storage: &Storage,
    support: Option<Block>,
) -> Result<Dwell> {
    let times = channel.get("DwellTimes")?;
    let centre = root.identified("Dwell/CODTime", times.get("CODId")?)?;
    let length = root.identified("Dwell/DwellTime", times.get("DwellId")?)?;
    let has_table = ["true", "1"].contains(&times.text_at("UseDTA").as_str());
    Ok(Dwell {
        surface,
        frame,
        centre: polynomial(centre.get("CODTimePoly")?)?,
        length: polynomial(length.get("DwellTimePoly")?)?,
        table: has_table.then(|| table(root, times.get("DTAId")?, storage, support)).transpose()?,
    })
}

/// Checks the dwell over the image area, and against the `span` of the pulses if all were read. With
/// only some of them, all of the area may be dark.
pub fn check(dwell: &Dwell, area: [f64; 4], span: Option<[f64; 2]>) -> Result<()> {
    let [x0, x1, y0, y1] = area;
    let places = outline(area).chain([[0.5 * (x0 + x1), 0.5 * (y0 + y1)]]);
    let dwells: Vec<_> = places.map(|place| dwell.at(place)).collect();
    for (k, name) in ["CODTimePoly", "DwellTimePoly"].into_iter().enumerate() {
        let bounded = dwells.iter().all(|dwell| dwell[k].abs() <= MAX_SECONDS);
        require!(bounded, Data, "`{name}` passes {MAX_SECONDS:e} s within the image area");
    }
    // A fitted polynomial may dip below zero at an edge.
    let lit = dwells.iter().filter(|[_, length]| *length >= 0.0);
    let [start, end] =
        bounds(lit.flat_map(|[centre, length]| [-0.5, 0.5].map(|end| centre + end * length)));
    require!(start <= end, Data, "`DwellTimePoly` is negative throughout the image area");
    let Some([first, last]) = span else { return Ok(()) };
    require!(
        start <= last && first <= end,
        Data,
        "`CODTimePoly` and `DwellTimePoly` light the image area from {start:?} to {end:?} s, but \
         the vectors span {first:?} to {last:?} s"
    );
    Ok(())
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

/// The dwell time array that `name` refers to.
fn table(
    root: Element,
    name: Element,
    storage: &Storage,
    support: Option<Block>,
) -> Result<DwellTable> {
    let lattice = root.identified("SupportArray/DwellTimeArray", name)?;
    let array = root.identified("Data/SupportArray", name)?;
    let (origin, spacing) = (lattice.numbers(["X0", "Y0"])?, lattice.numbers(["XSS", "YSS"])?);
    if spacing.iter().any(|&metres| metres <= 0.0) {
        return Err(lattice.fault(format!("has `XSS` and `YSS` of {spacing:?}, not above zero")));
    }
    let (rows, size) = (array.get("NumRows")?.count(MAX_ENTRIES)?, array.get("BytesPerElement")?);
    let columns = array.get("NumCols")?.count(MAX_ENTRIES / rows)?;
    if size.whole()? != ENTRY_BYTES as u64 {
        return Err(size.is_not(ENTRY_BYTES));
    }
    let block =
        support.ok_or_else(|| Error::Data("its header lacks `SUPPORT_BLOCK_SIZE`".into()))?;
    let (offset, bytes) = (array.get("ArrayByteOffset")?, (rows * columns * ENTRY_BYTES) as u64);
    if offset.whole()?.saturating_add(bytes) > block.size {
        return Err(
            offset.is_not(format!("the start of {bytes} bytes within `SUPPORT_BLOCK_SIZE`"))
        );
    }
    let no_data = u64::from_str_radix(&lattice.text_at("NODATA"), 16).ok().map(u64::to_be_bytes);
    let mut entries = Vec::with_capacity(rows * columns);
    storage.records(block.offset + offset.whole()?, ENTRY_BYTES, rows * columns, |_, bytes| {
        let entry = [0, 1].map(|k| f32::from_be_bytes(bytes.as_chunks().0[k]));
        let has_data = no_data.is_none_or(|mark| mark != bytes);
        entries.push((has_data && entry.iter().all(|time| time.is_finite())).then_some(entry));
        Ok(())
    })?;
    Ok(DwellTable { origin, spacing, shape: [rows, columns], entries })
}
