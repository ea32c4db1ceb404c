//! `samebits eval`.

mod argument;
mod names;
mod number;
mod results;

use crate::devices::DeviceOptions;
use crate::report::Usage;
use crate::values;
use anyhow::{Result, ensure};
use argument::{Argument, Converted};
use samebits_catalog::{Function, Precision, Tier};
use samebits_files::counted;
use std::ffi::OsString;
use std::path::PathBuf;

const OPERATIONS_AN_ELEMENT: f64 = 30.0;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  samebits eval sin 1e22
  samebits eval sqrt -1-0j --precision f32
  samebits eval pow x.npy 0.5 -o y.npy --tier fast")]
pub struct Eval {
    /// The function's name, in any letter case
    #[arg(required_unless_present = "list")]
    function: Option<String>,
    /// A .npy file, or a number such as -2.5, 0x1.8p3, inf or 1+2j
    #[arg(value_name = "ARGUMENT")]
    arguments: Vec<OsString>,
    /// A .npy file for the result; repeat it for a function with two
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// The trade between accuracy and speed; all but native give the same bits everywhere
    #[arg(long, default_value_t, ignore_case = true, value_parser = values::named::<Tier>())]
    tier: Tier,
    /// What to compute in [default: the widest of the files' types, or else f64]
    #[arg(long, ignore_case = true, value_parser = values::named::<Precision>())]
    precision: Option<Precision>,
    /// List the functions
    #[arg(long, exclusive = true)]
    list: bool,
    #[command(flatten)]
    device: DeviceOptions,
}

/// Puts a space before each argument such as `-inf` or `-1+2j`, which would be taken for an option.
/// Files' names and options' values stay as they are.
pub fn shield_negative_numbers(words: &mut [OsString]) {
    let mut is_value = false;
    for word in words {
        let text = word.to_string_lossy().into_owned();
        let negative = number::looks_negative(&text);
        if negative && !is_value && !argument::is_file(word) {
            *word = format!(" {text}").into();
        }
        is_value = text == "-o" || text.starts_with("--") && !text.contains('=');
    }
}

impl Eval {
    pub fn run(self) -> Result<String> {
        let Some(name) = &self.function else { return Ok(names::list()) };
        let meanings = samebits_catalog::meanings(name)?;
        self.check_usage(meanings.real)?;
        let arguments = self.arguments.iter().map(Argument::read).collect::<Result<Vec<_>>>()?;
        let complex = arguments.iter().any(Argument::is_complex);
        let function = if complex { meanings.complex } else { meanings.real };

        let shape = argument::common_shape(&arguments)?;
        let precision =
            self.precision.unwrap_or_else(|| argument::common_precision(function, &arguments));
        let converted = (arguments.into_iter().zip(function.parameters))
            .map(|(argument, parameter)| argument.convert(function, parameter, precision))
            .collect::<Result<Vec<_>>>()?;
        let inputs: Vec<_> = converted.iter().map(Converted::input).collect();
        let operations = OPERATIONS_AN_ELEMENT * shape.iter().product::<usize>() as f64;
        let device = match precision {
            Precision::Single => self.device.request().operations(operations).open()?,
            Precision::Double => self.device.open(operations)?,
        };
        let arrays = function.evaluate(&device, self.tier, &inputs)?;

        if self.outputs.is_empty() {
            return Ok(results::print(function, &arrays));
        }
        let written = results::save(function, &arrays, &shape, &self.outputs)?;
        Ok(format!("{written}, {} {}, on {device}", self.tier, function.name))
    }

    /// Refuses whatever is plainly wrong before any file is read.
    fn check_usage(&self, function: &Function) -> Result<()> {
        let (takes, gives) = (function.parameters.len(), function.results.len());
        let (signature, given) = (names::signature(function), self.arguments.len());
        let takes_text = counted(takes, "argument");
        ensure!(
            given == takes,
            Usage(format!("{signature} takes {takes_text}, but was given {given}"))
        );

        self.arguments.iter().try_for_each(Argument::check)?;
        let inputs: Vec<_> = self.arguments.iter().filter(|word| argument::is_file(word)).collect();
        let prints = inputs.is_empty() && self.outputs.is_empty();
        let gives_text = counted(gives, "result");
        ensure!(
            prints || self.outputs.len() == gives,
            Usage(format!("{signature} has {gives_text}; give one `-o OUT.npy` for each"))
        );
        results::check_outputs(&self.outputs, &inputs)
    }
}
