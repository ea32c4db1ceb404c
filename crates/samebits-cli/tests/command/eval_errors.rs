//! `samebits eval` refuses bad input with one message, and changes no file.

use crate::support::Folder;

/// Holds `x.npy`, and an earlier `y.npy`.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write_vector("x.npy", "<f8", &[0.5; 1000]);
    folder.write("y.npy", "earlier");
    folder
}

#[test]
fn bad_usage() {
    let folder = folder();
    for (arguments, cause) in [
        ("sine 1", "`sine` is not a function"),
        ("os 1", "`os` is not a function"),
        ("pow 1", "pow(x, y) takes 2 arguments, but was given 1"),
        ("sin 1 2", "sin(x) takes 1 argument, but was given 2"),
        ("sin -1..5", "`-1..5` is neither a number nor a .npy file"),
        ("sin 0x1p", "`0x1p` is neither"),
        ("erf 1+2j", "`1+2j`: erf needs a real number for `x`"),
        ("pown 2 0.5", "`0.5`: `n` must be a whole number"),
        ("pown 2 2147483648", "`2147483648`: `n` must be a whole number"),
        ("sin 1 --tier exact", "'exact' for '--tier"),
        ("sin 1 --device abacus", "`abacus` is not a device"),
        ("sin x.npy", "give one `-o OUT.npy` for each"),
        ("sincos x.npy -o y.npy", "sincos(x) has 2 results"),
        ("sincos x.npy -o y.npy -o ./y.npy", "./y.npy: it is named for two results"),
        ("sin x.npy -o y.txt", "y.txt: its name must end in .npy"),
    ] {
        folder.refuses(&mut folder.command(&format!("eval {arguments}")), 2, cause);
    }
}

#[test]
fn bad_files() {
    let folder = folder();
    folder.write("empty.npy", "");
    folder.write("text.npy", "1 2 3");
    folder.write("headless.npy", &folder.read("x.npy")[..20]);
    folder.write("short.npy", &folder.read("x.npy")[..500]);
    folder.write_npy("long.npy", "<f8", false, "(1,)", &[0; 9]);
    folder.write_npy("large.npy", "<f8", false, "(4000000000,)", &[0; 8]);
    folder.write_npy("vast.npy", "<f8", false, "(1000000000000, 1000000000000)", &[0; 8]);
    folder.write_npy("column.npy", "<f8", false, "(1000, 1)", &[0; 8000]);
    folder.write_vector("words.npy", "<U1", &[65u32]);
    folder.write_vector("quad.npy", "<f16", &[0u128]);
    folder.write_vector("complex.npy", "<c8", &[0u64]);
    folder.write_vector("whole.npy", "<u8", &[1, u64::MAX]);
    std::fs::create_dir(folder.path("folder.npy")).unwrap();
    for (arguments, cause) in [
        ("sin absent.npy", "absent.npy: No such file"),
        ("sin folder.npy", "folder.npy: "),
        ("sin empty.npy", "empty.npy: it is empty"),
        ("sin text.npy", "text.npy: it is not a .npy file"),
        ("sin headless.npy", "headless.npy: it is truncated"),
        ("sin short.npy", "short.npy: it is truncated"),
        ("sin long.npy", "long.npy: it has more data than its shape"),
        ("sin large.npy", "large.npy: it is truncated: 8 of 32000000000 bytes"),
        ("sin vast.npy", "vast.npy: its shape"),
        ("sin words.npy", "words.npy: its type '<U1' is not"),
        ("sin quad.npy", "quad.npy: its type '<f16' is not"),
        ("erf complex.npy", "complex.npy: erf needs a real number for `x`"),
        ("sin whole.npy", "whole.npy: it holds 18446744073709551615"),
        ("pown 2 x.npy", "x.npy: pown needs an integer for `n`"),
        ("pown 2 whole.npy", "whole.npy: `n` must be a whole number"),
        ("pow x.npy column.npy", "x.npy has shape (1000,), but column.npy has shape (1000, 1)"),
    ] {
        folder.refuses(&mut folder.command(&format!("eval {arguments} -o y.npy")), 1, cause);
    }
}

#[test]
fn bad_destinations() {
    let folder = folder();
    for (arguments, cause) in [
        ("sin x.npy -o ./x.npy", "x.npy: it is also an input"),
        ("sincos x.npy -o y.npy -o absent/y.npy", "cannot write absent/y.npy"),
    ] {
        folder.refuses(&mut folder.command(&format!("eval {arguments}")), 1, cause);
    }
}

#[test]
fn two_names_of_one_new_file() {
    let folder = folder();
    std::fs::create_dir(folder.path("sub")).unwrap();
    let mut command = folder.command("eval sincos x.npy -o y.npy -o sub/../y.npy");
    folder.refuses(&mut command, 2, "it is named for two results");
}

#[test]
#[cfg(target_os = "linux")]
fn a_destination_that_fills_up() {
    let folder = folder();
    let small_files = ["sh", "-c", r#"ulimit -f 1 && exec "$@""#, "sh"];
    let mut command = folder.command_via(&small_files, "eval sin x.npy -o y.npy");
    folder.refuses(&mut command, 1, "cannot write y.npy: File too large");
}
