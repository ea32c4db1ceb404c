//! A CPU's exact sums: a short one for each cell, and digits for the little that those cannot hold.

use super::digits::{self, INFINITIES};
use super::job::Job;
use crate::cpu::{Host, prefetch};
use crate::device::{touch, zeroed_vec};
use crate::lanes::record::ScalarType;
use crate::lanes::two_sum;
use crate::{Element, I64, Int, Result, U32};
use rustc_hash::FxHashMap;

/// How many terms before its turn a sum is asked for.
const AHEAD: usize = 24;

/// Where the next run's indices and values start, and the bytes in each. They are only prefetched.
pub type Upcoming = [(*const u8, usize); 2];

/// The sums of digits, by their cell and their place.
type Spills = FxHashMap<(u32, u32), i64>;

/// A cell's sum, in 16 bytes.
pub trait Sum: Element {
    type Term: Copy + Default + PartialEq + Send;

    /// Converts the scalars of type `ty` in `bytes`.
    fn read(ty: ScalarType, bytes: &[u8], terms: &mut [Self::Term]);
    /// Adds as much of `term` as it can hold, and gives any rest.
    fn add(&mut self, term: Self::Term) -> Option<f64>;
    /// Adds all of `term` if a quick way can, and tells whether it did. A `LONG` one has 53 bits.
    fn try_add<const LONG: bool>(&mut self, term: Self::Term) -> bool;
    fn terms(self) -> [Self::Term; 2];
    /// Adds all sums to their cells, or else changes none.
    fn finish(sums: Sums<Self>, job: Job, target: &mut [u8]) -> Result<()>;
}

/// The sums of all rows, or of only those that have been named.
pub struct Sums<S> {
    sums: Vec<S>,
    spills: Spills,
    named: Option<Named>,
    width: usize,
    ty: ScalarType,
}

#[derive(Default)]
struct Named {
    places: FxHashMap<u32, u32>,
    rows: Vec<u32>,
}

/// Converts the first `A`s in `bytes`, which are aligned for them.
#[inline(always)]
pub fn convert<A: Element, T>(bytes: &[u8], to: &mut [T], mut how: impl FnMut(A) -> T) {
    let from: &[A] = &bytemuck::cast_slice(&bytes[..to.len() * size_of::<A>()])[..to.len()];
    for k in 0..to.len() {
        to[k] = how(from[k]);
    }
}

impl<S: Sum> Sums<S> {
    /// Whether looking rows up costs less than having them all.
    pub fn is_sparse(job: Job) -> bool {
        job.rows > 4 * job.count
    }

    pub fn new(job: Job) -> Result<Self> {
        let named = Self::is_sparse(job).then(Named::default);
        let mut sums = zeroed_vec(if named.is_some() { job.terms() } else { job.cells() })?;
        if named.is_none() {
            // A page that is first read would be mapped twice.
            touch(bytemuck::cast_slice_mut(&mut sums));
            sums.fill(S::zeroed());
        }
        Ok(Self { sums, spills: Spills::default(), named, width: job.width, ty: job.value })
    }

    /// Adds a row of `terms` for each of `rows`, which it may change.
    pub fn add(&mut self, rows: &mut [u32], terms: &[S::Term], upcoming: Upcoming) {
        if let Some(Named { places, rows: known }) = &mut self.named {
            for row in &mut *rows {
                *row = *places.entry(*row).or_insert_with(|| {
                    known.push(*row);
                    known.len() as u32 - 1
                });
            }
        }
        let (sums, spills) = (&mut self.sums[..], &mut self.spills);
        match (self.width, self.ty) {
            (1, ScalarType::F64) => {
                return add_each::<S, true>(sums, spills, rows, terms, upcoming);
            }
            (1, _) => return add_each::<S, false>(sums, spills, rows, terms, upcoming),
            _ => {}
        }
        for k in 0..rows.len() {
            let (first, terms) =
                (rows[k] as usize * self.width, &terms[k * self.width..][..self.width]);
            for column in 0..terms.len() {
                add(sums, spills, first + column, terms[column]);
            }
        }
    }

    /// Neither is sparse.
    pub fn merge(&mut self, other: Self) {
        for cell in 0..other.sums.len() {
            let [first, second] = other.sums[cell].terms();
            add(&mut self.sums, &mut self.spills, cell, first);
            if second != S::Term::default() {
                add(&mut self.sums, &mut self.spills, cell, second);
            }
        }
        for (key, sum) in other.spills {
            let own = self.spills.entry(key).or_default();
            *own = own.wrapping_add(sum);
        }
    }

    /// The number of sums in use.
    fn len(&self) -> usize {
        self.named.as_ref().map_or(self.sums.len(), |named| named.rows.len() * self.width)
    }

    /// The target's cell that a sum belongs to.
    #[inline(always)]
    fn cell(&self, sum: usize) -> usize {
        let Some(named) = &self.named else { return sum };
        named.rows[sum / self.width] as usize * self.width + sum % self.width
    }
}

#[inline(always)]
fn add_each<S: Sum, const LONG: bool>(
    sums: &mut [S],
    spills: &mut Spills,
    cells: &[u32],
    terms: &[S::Term],
    upcoming: Upcoming,
) {
    const GROUP: usize = 8;
    let terms = &terms[..cells.len()];
    let mut first = 0;
    while let Some(group) = cells[first..].first_chunk::<{ AHEAD + GROUP }>() {
        for (start, size) in upcoming {
            prefetch(start.wrapping_add(first.wrapping_mul(size)));
        }
        for k in 0..GROUP {
            prefetch(sums.as_ptr().wrapping_add(group[k + AHEAD] as usize));
            let (cell, term) = (group[k] as usize, terms[first..][..GROUP][k]);
            if !sums[cell].try_add::<LONG>(term) {
                add_slowly(sums, spills, cell, term);
            }
        }
        first += GROUP;
    }
    for k in first..cells.len() {
        add(sums, spills, cells[k] as usize, terms[k]);
    }
}

#[cold]
#[inline(never)]
fn add_slowly<S: Sum>(sums: &mut [S], spills: &mut Spills, cell: usize, term: S::Term) {
    add(sums, spills, cell, term);
}

#[inline(always)]
fn add<S: Sum>(sums: &mut [S], spills: &mut Spills, cell: usize, term: S::Term) {
    if let Some(rest) = sums[cell].add(term) {
        spill(spills, cell as u32, rest);
    }
}

#[cold]
#[inline(never)]
fn spill(spills: &mut Spills, cell: u32, term: f64) {
    for (digit, piece) in pieces(term) {
        let sum = spills.entry((cell, digit)).or_default();
        *sum = sum.wrapping_add(piece);
    }
}

/// Those that are not zero, with their digits.
fn pieces(term: f64) -> impl Iterator<Item = (u32, i64)> {
    let pieces = digits::split::<Host>(ScalarType::F64, Int(term.to_bits()));
    let values = pieces.values.map(|piece| piece.0.cast_signed());
    (pieces.first.0..).zip(values).filter(|&(_, piece)| piece != 0)
}

/// The bits of a cell.
#[inline(always)]
fn load(ty: ScalarType, target: &[u8], cell: usize) -> u64 {
    match ty.bytes() {
        4 => bytemuck::pod_read_unaligned::<u32>(&target[4 * cell..][..4]).into(),
        _ => bytemuck::pod_read_unaligned(&target[8 * cell..][..8]),
    }
}

#[inline(always)]
fn store(ty: ScalarType, target: &mut [u8], cell: usize, bits: u64) {
    match ty.bytes() {
        4 => target[4 * cell..][..4].copy_from_slice(&(bits as u32).to_ne_bytes()),
        _ => target[8 * cell..][..8].copy_from_slice(&bits.to_ne_bytes()),
    }
}

/// Two reals whose sum is exactly that of the terms, less what was given back.
impl Sum for [f64; 2] {
    type Term = f64;

    fn read(ty: ScalarType, bytes: &[u8], terms: &mut [f64]) {
        match ty {
            ScalarType::F32 => convert::<f32, _>(bytes, terms, f64::from),
            _ => convert::<f64, _>(bytes, terms, f64::from),
        }
    }

    #[inline(always)]
    fn add(&mut self, term: f64) -> Option<f64> {
        let (high, error) = two_sum::<f64, Host>(self[0], term);
        let (low, rest) = two_sum::<f64, Host>(self[1], error);
        // An infinite term, or any overflow on the way, makes the rest NaN.
        if rest.is_nan() {
            return Some(term);
        }
        *self = [high, low];
        (rest != 0.0).then_some(rest)
    }

    #[inline(always)]
    fn try_add<const LONG: bool>(&mut self, term: f64) -> bool {
        let (high, error) = two_sum::<f64, Host>(self[0], term);
        let (a, b) = if LONG { (self[1], error) } else { (self[0], term) };
        // Taking away the larger of the two rounds nothing, and so shows any rounding of their sum.
        let is_exact = (a + b - b - a).abs() + (a + b - a - b).abs() <= 0.0;
        if is_exact {
            self[0] = high;
            if LONG {
                self[1] = a + b;
            }
        }
        is_exact
    }

    #[inline(always)]
    fn terms(self) -> [f64; 2] {
        self
    }

    fn finish(sums: Sums<Self>, Job { value: ty, .. }: Job, target: &mut [u8]) -> Result<()> {
        let mut spills: Vec<_> = sums.spills.iter().map(|(&key, &sum)| (key, sum)).collect();
        spills.sort_unstable_by_key(|&((cell, _), _)| cell);
        let mut spills = &spills[..];
        for (number, &sum) in sums.sums[..sums.len()].iter().enumerate() {
            let spilled =
                spills.iter().take_while(|((cell, _), _)| *cell as usize == number).count();
            if spilled == 0 && sum == [0.0; 2] {
                continue;
            }
            let (own, cell) = (spills.split_off(..spilled).unwrap_or_default(), sums.cell(number));
            let old = load(ty, target, cell);
            let new = round_short(ty, old, sum).filter(|_| spilled == 0).unwrap_or_else(|| {
                let spilled = own.iter().map(|&((_, digit), sum)| (digit, sum));
                round_long(ty, old, &mut spilled.chain(sum.into_iter().flat_map(pieces)))
            });
            store(ty, target, cell, new);
        }
        Ok(())
    }
}

/// What [`digits::round`] gives, if `sum` can hold `old` too.
#[inline(always)]
fn round_short(ty: ScalarType, old: u64, mut sum: [f64; 2]) -> Option<u64> {
    let is_single = ty == ScalarType::F32;
    let value = if is_single { f32::from_bits(old as u32).into() } else { f64::from_bits(old) };
    if sum.add(value).is_some() {
        return None;
    }
    let (nearest, error) = two_sum::<f64, Host>(sum[0], sum[1]);
    Some(match nearest.to_bits() {
        _ if nearest == 0.0 && value == 0.0 => old,
        bits if !is_single => bits,
        // The odd one of the two neighbours rounds to `f32` as the exact sum does.
        bits if error != 0.0 => {
            let towards_zero = bits - u64::from((error < 0.0) != (nearest < 0.0));
            (f64::from_bits(towards_zero | 1) as f32).to_bits().into()
        }
        _ => (nearest as f32).to_bits().into(),
    })
}

#[inline(never)]
fn round_long(ty: ScalarType, old: u64, pieces: &mut dyn Iterator<Item = (u32, i64)>) -> u64 {
    let (mut sums, mut low, mut high) = ([0i64; INFINITIES as usize + 1], INFINITIES, 0);
    for (digit, piece) in pieces {
        sums[digit as usize] = sums[digit as usize].wrapping_add(piece);
        if digit < INFINITIES {
            (low, high) = (low.min(digit), high.max(digit + 1));
        }
    }
    let (&infinities, finite) = sums.split_last().expect("there are digits");
    let sum_at = |digit: U32<Host>| I64::from(finite.get(digit.0 as usize).copied().unwrap_or(0));
    digits::round::<Host>(ty, Int(old), [low.into(), high.into()], &sum_at, infinities.into()).0
}

impl Sum for i128 {
    type Term = i128;

    fn read(ty: ScalarType, bytes: &[u8], terms: &mut [i128]) {
        match ty {
            ScalarType::I32 => convert::<i32, _>(bytes, terms, i128::from),
            ScalarType::U32 => convert::<u32, _>(bytes, terms, i128::from),
            ScalarType::I64 => convert::<i64, _>(bytes, terms, i128::from),
            _ => convert::<u64, _>(bytes, terms, i128::from),
        }
    }

    #[inline(always)]
    fn add(&mut self, term: i128) -> Option<f64> {
        *self = self.wrapping_add(term);
        None
    }

    #[inline(always)]
    fn try_add<const LONG: bool>(&mut self, term: i128) -> bool {
        self.add(term).is_none()
    }

    #[inline(always)]
    fn terms(self) -> [i128; 2] {
        [self, 0]
    }

    fn finish(sums: Sums<Self>, job: Job, target: &mut [u8]) -> Result<()> {
        let (ty, unused) = (job.value, 128 - 8 * job.value.bytes() as u32);
        let wrapped = |n: i128| match digits::is_signed(ty) {
            true => n << unused >> unused,
            false => (n.cast_unsigned() << unused >> unused).cast_signed(),
        };
        let changes = (sums.sums[..sums.len()].iter().enumerate())
            .filter(|&(_, &sum)| sum != 0)
            .map(|(number, &sum)| (sums.cell(number), sum));
        let overflows = changes.clone().filter(|&(cell, sum)| {
            let total = wrapped(load(ty, target, cell).into()) + sum;
            wrapped(total) != total
        });
        if let Some(cell) = overflows.map(|(cell, _)| cell).min() {
            return Err(job.overflow(cell));
        }
        for (cell, sum) in changes {
            store(ty, target, cell, load(ty, target, cell).wrapping_add(sum as u64));
        }
        Ok(())
    }
}
