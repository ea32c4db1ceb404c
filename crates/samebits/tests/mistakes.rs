//! Compiles common mistakes, and looks for this crate's own advice in what rustc says.

use std::io::Write;
use std::process::{Command, Stdio};

/// Whether `source` compiles without a warning, and the messages.
fn compile(source: &str) -> (bool, String) {
    let test = std::env::current_exe().unwrap();
    let libraries = test.parent().unwrap();
    // Cargo does not say which build of the crate a test was linked with; stale ones are older.
    let library = (libraries.read_dir().unwrap().map(|entry| entry.unwrap()))
        .filter(|entry| {
            let name = entry.file_name().into_string().unwrap();
            name.starts_with("libsamebits-") && name.ends_with(".rlib")
        })
        .max_by_key(|entry| entry.metadata().unwrap().modified().unwrap())
        .unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["-", "--edition=2024", "--crate-type=lib", "--emit=metadata"])
        .args(["-Adead-code", "-Aunused-variables", "--out-dir", env!("CARGO_TARGET_TMPDIR")])
        .arg(format!("-Ldependency={}", libraries.display()))
        .arg(format!("--extern=samebits={}", library.path().display()))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    write!(rustc.stdin.take().unwrap(), "use samebits::prelude::*;\n{source}").unwrap();
    let output = rustc.wait_with_output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    (output.status.success() && messages.is_empty(), messages)
}

fn assert_advice(source: &str, advice: &str) {
    let (_, messages) = compile(source);
    assert!(messages.contains(advice), "`{advice}` is missing for\n{source}\n{messages}");
}

fn kernel(body: &str) -> String {
    let parameters = "x: F32<B>, i: U32<B>, n: Uniform<B>, t: Table<[F32<B>; 2]>";
    format!("#[kernel]\nfn f<B: Backend>({parameters}) -> F32<B> {{\n{body}\n}}\n")
}

#[test]
fn mistakes_in_a_body() {
    for (body, advice) in [
        ("if x.is_nan() { return x; } -x", "write `mask.select(yes, no)`"),
        ("match i & 1 { 0 => x, _ => -x }", "write `mask.select(yes, no)`"),
        ("let mut y = x; while y.gt(1.0) { y *= 0.5 } y", "Mask::repeat_while"),
        ("for k in 0..t.len() {} x", "with a `Uniform` count"),
        ("let y = 2.0 * x.abs(); (1.0 < y).select(x, y)", "write `a.lt(b)`"),
        ("n.fold(x, |y, k| (k == 0).select(x, y))", "with `U32::from(k)`"),
        ("(x.lt(1.0) && x.gt(0.0)).select(x, -x)", "write `a & b`"),
        ("x * i as f64", "write `to_f32()`"),
        ("[x, -x][i]", "`table.get(position)`"),
        ("t[0][0]", "`table.get(position)`"),
        (r#"println!("{x:?}"); x"#, "look at it with `name::call(..)`"),
        ("assert!(x.gt(0.0)); x", "look at it with `name::call(..)`"),
        ("x.max(x.to_f64())", "convert lanes with `to_f32()`"),
        // These would compile.
        ("x.abs(); x", "nothing was changed in place"),
        ("n.fold(i, |j, _| j + 1); x", "nothing was changed in place"),
        ("let c = std::cell::Cell::new(1.0); x * c.get()", "keep it in the loop's state"),
        ("let k = 3; x * (std::f64::consts::TAU * k as f64).cos()", "`samebits::math::scalar`"),
        ("x * 2f64.log(10.0)", "`samebits::math::scalar`"),
        ("x * f64::ln(2.0)", "`samebits::math::scalar`"),
    ] {
        assert_advice(&kernel(body), advice);
    }
}

#[test]
fn mistakes_in_a_signature() {
    for (signature, advice) in [
        ("f(x: f32) -> f32", "`fn f<B: Backend>(..)`"),
        ("f<B>(x: F32<B>)", "`B` is not a back end"),
        ("f<B: Backend>(x: f64)", "take `F64<B>`"),
        ("f<B: Backend>(n: usize)", "take `Uniform<B>`"),
        ("f<B: Backend>(x: &[f32])", "`Table<F32<B>>` for all"),
        ("f<B: Backend>(x: &mut [f32])", "take `&mut F32<B>`"),
        ("f<B: Backend>(mut x: F32<B>)", "write `x: &mut F32<B>`"),
        ("f<B: Backend>() -> Mask<B>", "`mask.select(1, 0)`"),
    ] {
        assert_advice(&format!("#[kernel]\nfn {signature} {{ loop {{}} }}"), advice);
    }
}

#[test]
fn mistakes_in_a_launch() {
    for (launch, advice) in [
        ("(d, &[1_f64], 1, 1, t).collect()", "`F32<B>` takes one `f32`"),
        ("(d, 1.0, 1, t.len(), t).collect()", "`Uniform<B>` takes a `u32`"),
        ("(d, 1.0, 1, 1, t).write(t)", "pass a `&mut` slice"),
    ] {
        let caller = format!("fn g(d: &Device, t: &[[f32; 2]]) {{ _ = f::launch{launch}; }}");
        assert_advice(&(kernel("x") + &caller), advice);
    }
}

/// The struct is also used, which must add no error of its own.
#[test]
fn a_mistake_in_a_struct_gets_one_error() {
    let used = "#[kernel] fn f<B: Backend>(s: S<B>) -> F32<B> { s.x }";
    let carried = "#[kernel(helper)] fn f<B: Backend>(s: S<B>, n: Uniform<B>) -> S<B> { n.fold(s, |s, _| s) }";
    let with = |derive: &str, field: &str| {
        let user = if derive == "Value" { carried } else { used };
        format!(
            "#[derive(Clone, Copy, {derive})] struct S<B: Backend> {{ x: F32<B>, y: {field} }} {user}"
        )
    };
    let other =
        |source: String| format!("#[derive(Clone, Copy)] struct T<B: Backend>(F32<B>); {source}");
    for (source, advice) in [
        (with("Record", "f32"), "write `F32<B>`"),
        (with("Record", "[usize; 3]"), "write `U32<B>` or `I32<B>`"),
        (with("Record", "Mask<B>"), "derive `Value` for a loop's state"),
        (with("Record", "Table<F32<B>>"), "derive `Arguments`"),
        (with("Record", "(F32<B>, U32<B>)"), "a field for each part"),
        (with("Record", "Real<f64, B>"), "put its 64-bit fields first"),
        (other(with("Record", "T<B>")), "`y` is not a record; a struct needs `#[derive(Record)]`"),
        (with("Value", "bool"), "write `Mask<B>`"),
        (other(with("Value", "T<B>")), "a struct needs `#[derive(Value)]`"),
        (with("Arguments", "u32"), "write `Uniform<B>`"),
        (with("Arguments", "&'static [f32]"), "write `Table<F32<B>>`"),
        (other(with("Arguments", "T<B>")), "a struct needs `#[derive(Record)]`"),
        (with("Record", "F32<B>").replace("Clone, Copy, ", ""), "needs `#[derive(Clone, Copy)]`"),
        ("#[derive(Clone, Copy, Record)] struct S { x: f32 }".into(), "`struct S<B: Backend>`"),
        ("#[derive(Record)] enum S<B: Backend> { A(F32<B>) }".into(), "only a struct can"),
    ] {
        let (_, messages) = compile(&source);
        let errors = messages.lines().filter(|line| line.starts_with("error")).count();
        // The last line counts the errors.
        assert!(errors == 2 && messages.contains(advice), "`{advice}` for\n{source}\n{messages}");
    }
}

#[test]
fn an_operand_cannot_be_implemented_elsewhere() {
    let source = "struct S; impl samebits::Operand<S, ()> for S { fn lanes(self) -> S { S } }";
    assert_advice(source, "`SEAL`");
}

#[test]
fn plain_rust_is_not_taken_for_a_mistake() {
    let body = r#"
        let mut sum = n.fold(x, |sum, k| sum + k.to_f32().sin());
        for i in 0..3 {
            if i == 1 && [x, x].len() > i { sum += [x, -x][i] * (i as f64).sqrt() }
        }
        struct Curve;
        impl Curve { fn exp<T>(&self, x: T) -> T { x } }
        const CURVE: Curve = Curve;
        sum += CURVE.exp(x);
        let k = 2;
        _ = n.fold(x, |y, k| y);
        { let k = x; }
        println!("{k} {{x}}");
        let plain = |x: f64, n| if x < 0.0 && n { -x } else { x };
        if let Some(x) = Some(k) && x > 1 { sum += plain(1.0, true) }
        let n = 1;
        match n { 0 => sum, _ => t.get(U32::from(k))[n] }"#;
    assert_eq!(compile(&kernel(body)), (true, String::new()));
}
