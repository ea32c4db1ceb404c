//! Published test vectors. Their results check the judge, and the judge checks every tier.

use crate::machine::test_data;
use crate::support::{assert_none, complaints, cpu, judge, numbers, same};
use samebits_catalog::Precision::{self, Double, Single};
use samebits_catalog::Tier;
use samebits_oracle::sample;

/// The words of one vector's input, and of its correctly rounded results if it has any.
type Vector = (Precision, String, String);

/// Judges each file of a source. `parse` is given the precision that the file's name implies.
fn check(source: &str, least: usize, parse: impl Fn(&str, Precision, usize) -> Option<Vector>) {
    let Some(folder) = test_data(&format!("vectors/{source}")) else { return };
    let (mut faults, mut lines) = (Vec::new(), 0);
    for path in std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        if stem.starts_with(char::is_uppercase) {
            continue;
        }
        let (name, implied) = match stem.strip_suffix('f') {
            Some(name) if stem != "erf" => (name, Single),
            _ => (stem, Double),
        };
        let text = std::fs::read_to_string(&path).unwrap();
        let rows: Vec<_> = text.lines().filter(|line| !line.starts_with("//")).collect();
        lines += rows.len();
        for judge in [Single, Double].into_iter().filter_map(|precision| judge(name, precision)) {
            let (subject, mut cases) = (judge.subject, Vec::new());
            for row in rows.iter().filter(|row| !row.trim().is_empty()) {
                let vector = parse(row, implied, subject.slots().count());
                let (precision, input, results) =
                    vector.unwrap_or_else(|| panic!("{path:?}: {row}"));
                // An input for the other precision is still worth trying, once rounded.
                let case = subject.case(&numbers(&input));
                cases.push(case);
                if precision == subject.precision && !results.is_empty() {
                    let truth = judge.truth(&case).rounded(subject).unwrap();
                    let mut published = [0.0; 2];
                    published[..subject.parts()]
                        .copy_from_slice(&numbers(&results)[..subject.parts()]);
                    // A root may lie too near the middle of two numbers for the judge to choose.
                    let tie = name == "csqrt"
                        && judge.judge(Tier::Precise, case, published).error < 0.5 + 1e-6;
                    if !tie && !(0..subject.parts()).all(|k| same(truth[k], published[k])) {
                        faults.push(format!("the judge has {truth:?} for {stem}: {row}"));
                    }
                }
            }
            faults.extend(complaints(&judge, sample::check(&judge, &cpu(), &cases)));
        }
    }
    assert!(lines >= least, "{source} has only {lines} lines");
    assert_none(faults);
}

/// A line is `x` or `x,y`, and may end in the error that C would report.
#[test]
fn core_math() {
    check("core-math", 25_000, |line, precision, _| {
        Some((precision, line.replace("ERANGE", ""), String::new()))
    });
}

/// A line is `= name tonearest format inputs : results : flags`.
#[test]
fn glibc() {
    check("glibc", 5000, |line, _, _| {
        let mut fields = line.split(" :");
        let (format, input) = fields.next()?.split_once(" tonearest ")?.1.split_once(' ')?;
        let precision = if format == "binary32" { Single } else { Double };
        Some((precision, input.into(), fields.next()?.into()))
    });
}

/// A line is `T(RN, inputs, result, its error, .., flags)`.
#[test]
fn libc_test() {
    check("libc-test", 600, |line, precision, arguments| {
        let fields: Vec<_> = line.strip_prefix("T(RN,")?.split(',').collect();
        let (input, rest) = fields[..fields.len() - 1].split_at(arguments);
        let results: Vec<_> = rest.iter().step_by(2).copied().collect();
        Some((precision, input.join(" "), results.join(" ")))
    });
}
