//! The PTX and the OpenCL C that kernels are printed as.

use crate::support::skipped;
use samebits::__private::Passing::{self, ByValue, ReadOnly, Writable};
use samebits::__private::{Approximations, Kernel, trace};
use samebits::prelude::*;
use samebits_ir::passes::{SharingNeeds, for_gpu};
use samebits_ir::{Program, print};
use std::io::Write;
use std::process::{Command, Stdio};

/// What a GPU compiles for rows of `columns`, if every count is 4.
pub fn lowered<K: Kernel>(passing: &[Passing], columns: usize) -> Program {
    let program = trace::<K>(passing, Approximations::NativeTier).unwrap();
    for_gpu(&program, SharingNeeds::of(&program, 48 << 10).choose(columns, |_| 4))
}

#[kernel(helper)]
fn reals<T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    let whole = x.floor() + x.ceil() - x.trunc() * x.round_ties_even();
    (x.le(y) ^ x.lt(y)).select(whole / y.abs().sqrt(), x.sin().min(-y))
}

#[kernel(helper)]
fn words<T: samebits::Integer, B: Backend>(x: Int<T, B>, by: U32<B>) -> Int<T, B> {
    let mask = x.eq(-x).select::<Mask<B>>(x.lt(!x), Mask::from(true));
    mask.select(((x * x + x) << by).min(x), ((x >> by) & x) | x)
}

#[kernel]
fn everything<B: Backend>(
    at: Index<B>,
    count: Uniform<B>,
    [x, y, _]: [F32<B>; 3],
    shared: F64<B>,
    total: &mut C64<B>,
    table: Table<[F32<B>; 4]>,
) -> (C32<B>, U64<B>) {
    let n = at.element() / count.max(2) + x.to_u32();
    let [a, b, c, d] = table.get(words(n, n) + words(n.cast::<i32>(), n).cast());
    let long = words(n.cast::<u64>(), n) / words(n.cast::<i64>(), n).cast::<u64>();
    *total = total.pown(n.cast::<i32>()) + reals(shared, y.to_f64());
    let sum = count.fold(reals(a, b), |sum, _| sum * c + d);
    (Complex::new(sum, total.re.to_f32()), long)
}

fn ptx() -> String {
    let passing = [ByValue, ByValue, ReadOnly, ByValue, Writable, ReadOnly, Writable, Writable];
    print::ptx::print(&lowered::<everything>(&passing, 1)).text
}

#[test]
fn every_float_operation_names_its_rounding() {
    let ptx = ptx();
    let words: Vec<_> = ptx.split_whitespace().collect();
    for ty in ["f32", "f64"] {
        for operation in ["add", "sub", "mul", "div", "sqrt", "fma"] {
            let rounded = format!("{operation}.rn.{ty}");
            assert!(words.contains(&rounded.as_str()), "{rounded} is not covered");
            let mut forms = words.iter().filter(|w| w.starts_with(operation) && w.ends_with(ty));
            assert_eq!(forms.find(|form| **form != rounded), None);
        }
    }
    assert!(!ptx.contains(".ftz") && !ptx.contains(".approx") && !ptx.contains("mad.f"));
}

#[kernel]
fn streaming<B: Backend>(x: F32<B>, z: &mut C32<B>) -> F32<B> {
    *z *= x;
    Native::tan(x) + Native::powr(x, x) + Native::sqrt(x) + Native::rsqrt(x)
}

#[test]
fn every_operation_assembles() {
    let streaming = lowered::<streaming>(&[ReadOnly, Writable, Writable], 1);
    let streaming = print::ptx::print(&streaming).text;
    // It reads 12 bytes from two arrays, and so takes a second round.
    assert_eq!(streaming.matches("prefetch").count(), 2);
    assemble(&streaming);
    assemble(&ptx());
}

/// Checks that NVIDIA's assembler takes `ptx` without a warning.
pub fn assemble(ptx: &str) {
    let Some(ptxas) = std::env::var_os("SAMEBITS_PTXAS") else {
        return skipped("SAMEBITS_PTXAS is not set");
    };
    let mut command = Command::new(ptxas);
    command.args(["-arch=sm_90", "--warning-as-error", "-o", "/dev/null", "-"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(ptx.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[kernel]
fn staged<B: Backend>(n: U32<B>, table: Table<F32<B>>) -> [F64<B>; 8] {
    let mut sum = Table::<F64<B>>::constant(&[1.0, 2.0]).get(n);
    let window = |step| table.slice(step, 4.into());
    table.len().repeat_staged::<1, _, _>(&mut sum, window, |sum, _, near| {
        *sum += near.get(n).to_f64();
    });
    [sum; 8]
}

#[test]
fn arrays_of_words_are_only_accessed_as_words() {
    let source = print::opencl::print(&lowered::<staged>(&[ReadOnly, ReadOnly, Writable], 64));
    for access in ["*(__constant ", "*(__local "] {
        let types: Vec<_> = source.split(access).skip(1).map(|rest| &rest[..4]).collect();
        assert!(!types.is_empty() && types.iter().all(|&ty| ty == "uint"), "{source}");
    }
}

#[test]
fn whole_blocks_stage_windows_and_exchange_wide_results() {
    let ptx =
        |columns| print::ptx::print(&lowered::<staged>(&[ReadOnly, ReadOnly, Writable], columns));
    // Two barriers enclose the copying of windows, and two the exchange.
    assert_eq!([256, 255].map(|columns| ptx(columns).text.matches("bar.sync").count()), [4, 0]);
    assemble(&ptx(256).text);
}

#[test]
fn constants_repeats_and_dead_code_leave_no_trace() {
    #[kernel]
    fn wasteful<B: Backend>(x: F32<B>, count: Uniform<B>) -> F32<B> {
        let _ = count.fold(x, |unused, _| unused.sqrt());
        let six = F32::from(2.0) * 3.0;
        Mask::from(false).rare(x * six + x * six, || x.to_f64().sqrt().to_f32())
    }

    #[kernel]
    fn frugal<B: Backend>(x: F32<B>, _: Uniform<B>) -> F32<B> {
        let product = x * 6.0;
        product + product
    }

    let passing = [ReadOnly, ByValue, Writable];
    let [wasteful, frugal] = [lowered::<wasteful>(&passing, 1), lowered::<frugal>(&passing, 1)]
        .map(|program| print::opencl::print(&program).replace(program.name(), ""));
    assert_eq!(wasteful, frugal);
}
