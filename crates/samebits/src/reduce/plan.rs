//! Which tree each scalar of the input climbs, and where its result goes.

use super::number::{Nan, RecordType};
use super::steps::{AnyTree, Sizes};
use super::trees::{CompensatedSum, Extreme, IntegerSum, LongSum, Norm, Sum, Variance};
use crate::device::{Shape, Slot};
use crate::lanes::record::ScalarType;
use crate::launch::Untyped;
use crate::{Buffer, Error, Float, Result};
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Statistic {
    Sum(Integers),
    CompensatedSum,
    Mean,
    Variance,
    StandardDeviation,
    Norm,
    Extreme { largest: bool, nan: Nan, report: Report },
}

/// What a sum of integers becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integers {
    /// One of their own type.
    Kept,
    /// One of 64 bits. The record is one number.
    Widened,
    /// One of 64 bits that may wrap.
    Wrapped,
    /// The same as widened, for products. A second array is not zero where they overflowed.
    Products,
}

/// What is stored of an extreme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Report {
    Value,
    /// One `i64` for each scalar, all in one array.
    Position,
    /// The value, and the position in a second array. The record is one number.
    Both,
}

impl Statistic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sum(Integers::Products) => "dot",
            Self::Sum(Integers::Wrapped) => "cumsum",
            Self::Sum(_) => "sum",
            Self::CompensatedSum => "sum_compensated",
            Self::Mean => "mean",
            Self::Variance => "variance",
            Self::StandardDeviation => "standard_deviation",
            Self::Norm => "norm",
            Self::Extreme { largest, report: Report::Value, .. } => {
                ["min", "max"][largest as usize]
            }
            Self::Extreme { largest, .. } => ["argmin", "argmax"][largest as usize],
        }
    }

    /// Whether the parts of a complex number have one result.
    fn joins_parts(self) -> bool {
        matches!(self, Self::Variance | Self::StandardDeviation | Self::Norm)
    }
}

/// A scalar in an array of records.
#[derive(Clone, Copy)]
pub struct Place {
    pub array: usize,
    pub offset: usize,
    pub bytes: usize,
}

/// One scalar of each element.
pub struct Field {
    pub leaf: Place,
    pub tree: Box<dyn AnyTree>,
    pub sizes: Sizes,
    /// The plane of its nodes' first word, among those of all fields.
    pub plane: usize,
    /// Whether the next field is its imaginary part, and has no results of its own.
    pub is_real_part: bool,
    /// Where the result and the remark of its tree go.
    pub stores: [Option<Place>; 2],
    /// The type that its result may overflow.
    pub limit: Option<ScalarType>,
}

pub struct Plan {
    pub statistic: Statistic,
    /// Of the arrays that are reduced. With the statistic, they decide all the rest.
    pub inputs: Vec<RecordType>,
    pub fields: Vec<Field>,
    /// The words in the nodes of all fields.
    pub planes: usize,
    /// The bytes in a record of each array of results.
    pub outputs: Vec<usize>,
    /// The places in those that hold zero.
    pub gaps: Vec<Place>,
}

impl Plan {
    pub fn new(statistic: Statistic, inputs: Vec<RecordType>) -> Result<Self> {
        let (fields, outputs, gaps) = Default::default();
        let mut plan = Self { statistic, inputs: Vec::new(), fields, planes: 0, outputs, gaps };
        for (array, input) in inputs.iter().enumerate() {
            if array == 0 || !plan.has_one_output() {
                plan.outputs.push(0);
            }
            for &(offset, scalar) in &input.scalars {
                match scalar {
                    Some(scalar) => {
                        let leaf = Place { array, offset, bytes: scalar.bytes() };
                        plan.add_field(leaf, scalar, input.complex && statistic.joins_parts())?;
                    }
                    None if plan.has_one_output() => {}
                    None => {
                        let gap = plan.append(4);
                        plan.gaps.push(gap);
                    }
                }
            }
        }
        Ok(Self { inputs, ..plan })
    }

    fn has_one_output(&self) -> bool {
        matches!(
            self.statistic,
            Statistic::Extreme { report: Report::Position, .. }
                | Statistic::Sum(Integers::Products)
        )
    }

    /// A new scalar at the end of the last output's records.
    fn append(&mut self, bytes: usize) -> Place {
        let array = self.outputs.len() - 1;
        self.outputs[array] += bytes;
        Place { array, offset: self.outputs[array] - bytes, bytes }
    }

    fn add_field(&mut self, leaf: Place, scalar: ScalarType, is_part: bool) -> Result<()> {
        let signed = matches!(scalar, ScalarType::I32 | ScalarType::I64);
        let (mut limit, mut bytes) = (None, leaf.bytes);
        let is_guard = self.statistic == Statistic::Sum(Integers::Products) && leaf.array == 1;
        let tree: Box<dyn AnyTree> = match (self.statistic, scalar) {
            (statistic, ScalarType::F32) => real_tree::<f32>(statistic),
            (statistic, ScalarType::F64) => real_tree::<f64>(statistic),
            (Statistic::Extreme { largest, .. }, _) => match leaf.bytes {
                4 => Box::new(Extreme::<f32>::of_integers(largest, signed)),
                _ => Box::new(Extreme::<f64>::of_integers(largest, signed)),
            },
            _ if is_guard => {
                limit = self.fields[0].limit;
                Box::new(IntegerSum::<u32> { signed, room: 0, leaf: PhantomData })
            }
            (Statistic::Sum(Integers::Wrapped), ScalarType::I64 | ScalarType::U64) => {
                Box::new(IntegerSum::<u64> { signed, room: 64, leaf: PhantomData })
            }
            (Statistic::Sum(_) | Statistic::CompensatedSum, ScalarType::I64 | ScalarType::U64) => {
                limit = Some(scalar);
                Box::new(LongSum { signed })
            }
            (Statistic::Sum(Integers::Kept) | Statistic::CompensatedSum, _) => {
                limit = Some(scalar);
                Box::new(IntegerSum::<u32> { signed, room: 32, leaf: PhantomData })
            }
            (Statistic::Sum(_), _) => {
                bytes = 8;
                Box::new(IntegerSum::<u32> { signed, room: 64, leaf: PhantomData })
            }
            (statistic, _) => {
                return Err(Error::IntegerStatistic { statistic: statistic.name() });
            }
        };
        let stores = match self.statistic {
            _ if is_guard || (is_part && leaf.offset > 0) => [None; 2],
            Statistic::Extreme { report: Report::Position, .. } => [None, Some(self.append(8))],
            Statistic::Extreme { report: Report::Both, .. } => {
                let value = self.append(bytes);
                self.outputs.push(0);
                [Some(value), Some(self.append(8))]
            }
            _ => [Some(self.append(bytes)), None],
        };
        let (sizes, plane, is_real_part) = (tree.sizes(), self.planes, is_part && leaf.offset == 0);
        self.fields.push(Field { leaf, tree, sizes, plane, is_real_part, stores, limit });
        self.planes += sizes.words;
        Ok(())
    }

    /// Whether a result may overflow.
    pub fn is_checked(&self) -> bool {
        self.fields.iter().any(|field| field.limit.is_some())
    }

    /// The most bytes in one field's node.
    pub fn widest_node(&self) -> usize {
        self.fields.iter().map(|field| field.sizes.words * field.sizes.word).max().unwrap_or(0)
    }

    /// The bytes that an element has in all inputs.
    pub fn element_bytes(&self) -> usize {
        self.inputs.iter().map(|input| input.bytes).sum()
    }
}

fn real_tree<T: Float>(statistic: Statistic) -> Box<dyn AnyTree> {
    let real = PhantomData::<T>;
    match statistic {
        Statistic::Sum(_) => Box::new(Sum { divides: false, real }),
        Statistic::Mean => Box::new(Sum { divides: true, real }),
        Statistic::CompensatedSum => Box::new(CompensatedSum(real)),
        Statistic::Variance => Box::new(Variance { root: false, real }),
        Statistic::StandardDeviation => Box::new(Variance { root: true, real }),
        Statistic::Norm => Box::new(Norm(real)),
        Statistic::Extreme { largest, nan, .. } => Box::new(Extreme::<T>::of_reals(largest, nan)),
    }
}

/// The nodes of all fields, each of which stands for `span` leaves of its line, or the rest.
pub struct Nodes<B> {
    pub words: B,
    /// The 64-bit words from one plane to the next.
    pub pitch: usize,
    pub span: usize,
}

/// What a pass over the lines reads.
pub enum Input<'a> {
    Array(Slot<'a>),
    Kernel(Untyped<'a>, Shape),
    Nodes(Nodes<&'a Buffer<u64>>),
}

/// What it does with the node that it makes of each part of a line.
pub enum Output<'a> {
    Nodes(Nodes<&'a mut Buffer<u64>>),
    /// Sets the word of each field that has overflowed in some line. The parts are whole lines.
    Overflows(&'a mut Buffer<u32>),
    /// Stores results. The parts are whole lines. There is a scale for each size of word.
    Results(Vec<Slot<'a>>, [u64; 2]),
}
