//! From a word on the command line to an array of the type that a function needs.

use super::number::Number;
use crate::report::Usage;
use crate::text::shape_text;
use anyhow::{Context, Result, anyhow, bail, ensure};
use num_complex::Complex;
use samebits::Source;
use samebits_catalog::{Array, Dtype, Function, Input, Kind, Parameter, Precision};
use samebits_files::{self as files, npy};
use std::ffi::OsString;
use std::io::{BufReader, Read};
use std::path::Path;

pub struct Argument {
    /// The number's text, or the file's name.
    name: String,
    value: Value,
}

enum Value {
    Number(Number),
    File(npy::Array),
}

pub struct Converted {
    array: Array,
    /// Whether its one element serves all.
    shared: bool,
}

fn number(word: &OsString) -> Option<Number> {
    Number::parse(word.to_str()?)
}

pub fn is_file(word: &OsString) -> bool {
    number(word).is_none() && (files::extension(word.as_ref()) == "npy" || Path::new(word).exists())
}

fn read_file(path: &Path) -> Result<npy::Array> {
    let (mut file, mut start) = (BufReader::new(std::fs::File::open(path)?), Vec::new());
    file.by_ref().take(npy::SIGNATURE.len() as u64).read_to_end(&mut start)?;
    ensure!(!start.is_empty(), "it is empty");
    ensure!(npy::SIGNATURE.starts_with(&start), "it is not a .npy file");
    Ok(npy::read(start.chain(file))?)
}

/// The shape that all arrays share. Numbers fit any.
pub fn common_shape(arguments: &[Argument]) -> Result<Vec<usize>> {
    let mut arrays = arguments.iter().filter(|argument| !argument.shape().is_empty());
    let Some(first) = arrays.next() else { return Ok(Vec::new()) };
    if let Some(other) = arrays.find(|other| other.shape() != first.shape()) {
        let [first, other] =
            [first, other].map(|a| format!("{} has shape {}", a.name, shape_text(a.shape())));
        bail!("{first}, but {other}");
    }
    Ok(first.shape().into())
}

/// Single if every file of real or complex arguments is, as in NumPy.
pub fn common_precision(function: &Function, arguments: &[Argument]) -> Precision {
    let inexact =
        arguments.iter().zip(function.parameters).filter(|(_, p)| p.kind != Kind::Integer);
    let single = inexact.filter_map(|(argument, _)| match &argument.value {
        Value::Number(_) => None,
        Value::File(file) => {
            let encoding = file.numbers.encoding();
            Some(encoding.kind == files::Kind::Float && encoding.size <= 4)
        }
    });
    if single.min() == Some(true) { Precision::Single } else { Precision::Double }
}

impl Argument {
    /// Fails if a word is neither a number nor a file's name, which is a fault of usage.
    pub fn check(word: &OsString) -> Result<()> {
        let name = word.to_string_lossy();
        let known = number(word).is_some() || is_file(word);
        ensure!(known, Usage(format!("`{}` is neither a number nor a .npy file", name.trim())));
        Ok(())
    }

    pub fn read(word: &OsString) -> Result<Self> {
        let name = word.to_string_lossy().trim().to_string();
        let value = match number(word) {
            Some(number) => Value::Number(number),
            None => Value::File(read_file(word.as_ref()).with_context(|| name.clone())?),
        };
        Ok(Self { name, value })
    }

    pub fn is_complex(&self) -> bool {
        match &self.value {
            Value::Number(number) => number.im.is_some(),
            Value::File(file) => file.complex,
        }
    }

    fn shape(&self) -> &[usize] {
        match &self.value {
            Value::Number(_) => &[],
            Value::File(file) => &file.shape,
        }
    }

    /// A file's fault is in its contents, and a number's in the usage.
    fn fault(&self, cause: String) -> anyhow::Error {
        match self.value {
            Value::Number(_) => Usage(format!("`{}`: {cause}", self.name)).into(),
            Value::File(_) => anyhow!("{}: {cause}", self.name),
        }
    }

    pub fn convert(
        self,
        function: &Function,
        parameter: &Parameter,
        precision: Precision,
    ) -> Result<Converted> {
        let needs =
            |what| self.fault(format!("{} needs {what} for `{}`", function.name, parameter.name));
        let floats = matches!(&self.value, Value::File(file) if file.numbers.encoding().kind == files::Kind::Float);
        match parameter.kind {
            Kind::Integer if floats || self.is_complex() => return Err(needs("an integer")),
            Kind::Real if self.is_complex() => return Err(needs("a real number")),
            _ => {}
        }
        let parts = |element| self.exact(element, precision);
        let array = match parameter.kind.dtype(precision) {
            Dtype::F32 => Array::F32(self.each(|at| Ok(parts(at)?[0] as f32))?),
            Dtype::F64 => Array::F64(self.each(|at| Ok(parts(at)?[0]))?),
            Dtype::C32 => Array::C32(
                self.each(|at| parts(at).map(|[re, im]| Complex::new(re as f32, im as f32)))?,
            ),
            Dtype::C64 => {
                Array::C64(self.each(|at| parts(at).map(|[re, im]| Complex::new(re, im)))?)
            }
            Dtype::I32 => Array::I32(self.each(|at| {
                let [value, _] = self.stored(at, Precision::Double);
                let fits = f64::from(value as i32) == value;
                let (name, range) = (parameter.name, "from -2^31 to 2^31 - 1");
                fits.then_some(value as i32)
                    .ok_or_else(|| format!("`{name}` must be a whole number {range}, not {value}"))
            })?),
        };
        Ok(Converted { array, shared: self.shape().is_empty() })
    }

    /// What `convert` makes of every element, in row-major order.
    fn each<T>(&self, convert: impl Fn(usize) -> Result<T, String>) -> Result<Vec<T>> {
        let (len, mut values) = (self.shape().iter().product(), Vec::new());
        let no_room = |_| self.fault(format!("main memory has no room for its {len} elements"));
        values.try_reserve_exact(len).map_err(no_room)?;
        for element in 0..len {
            values.push(convert(element).map_err(|cause| self.fault(cause))?);
        }
        Ok(values)
    }

    /// The real and imaginary parts of an element. Only a number is rounded to `precision`.
    #[inline]
    fn stored(&self, element: usize, precision: Precision) -> [f64; 2] {
        match &self.value {
            Value::Number(Number { re, im }) => {
                [Some(*re), *im].map(|part| part.map_or(0.0, |x| x.in_precision(precision)))
            }
            Value::File(file) if file.complex => {
                [0, 1].map(|part| file.numbers.get(2 * file.place(element) + part))
            }
            Value::File(file) => [file.numbers.get(file.place(element)), 0.0],
        }
    }

    /// The same, unless the element is an integer that has been rounded.
    #[inline]
    fn exact(&self, element: usize, precision: Precision) -> Result<[f64; 2], String> {
        let parts = self.stored(element, precision);
        let Value::File(file) = &self.value else { return Ok(parts) };
        let count = 1 + usize::from(file.complex);
        for part in 0..count {
            if let Some(whole) = file.numbers.integer(count * file.place(element) + part)
                && whole != parts[part] as i128
            {
                return Err(format!("it holds {whole}, which float64 cannot hold exactly"));
            }
        }
        Ok(parts)
    }
}

impl Converted {
    pub fn input(&self) -> Input<'_> {
        match &self.array {
            array if !self.shared => array.input(),
            Array::F32(values) => Input::F32(Source::Value(values[0])),
            Array::F64(values) => Input::F64(Source::Value(values[0])),
            Array::C32(values) => Input::C32(Source::Value(values[0])),
            Array::C64(values) => Input::C64(Source::Value(values[0])),
            Array::I32(values) => Input::I32(Source::Value(values[0])),
        }
    }
}
