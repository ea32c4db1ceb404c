//! Writes the XML that SICD and CPHD have in common.

use crate::model::dwell::Polynomial;
use crate::model::vector::Point;
use quick_xml::escape::escape;
use samebits_geo::Geodetic;
use std::fmt::Display;

pub type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

/// A document in the making, with one element to a line.
pub struct Xml {
    text: String,
    depth: usize,
}

impl Xml {
    pub fn document(root: &str, namespace: &str, content: impl FnOnce(&mut Self)) -> String {
        let text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".into();
        let mut xml = Self { text, depth: 0 };
        xml.group_with(root, &[("xmlns", &namespace)], content);
        xml.text
    }

    pub fn group(&mut self, name: &str, content: impl FnOnce(&mut Self)) {
        self.group_with(name, &[], content);
    }

    pub fn group_with(
        &mut self,
        name: &str,
        with: Attributes<'_>,
        content: impl FnOnce(&mut Self),
    ) {
        self.open(name, with);
        self.text.push('\n');
        self.depth += 1;
        content(self);
        self.depth -= 1;
        self.text += &format!("{}</{name}>\n", "  ".repeat(self.depth));
    }

    pub fn value(&mut self, name: &str, value: impl Display) {
        self.value_with(name, &[], value);
    }

    pub fn value_with(&mut self, name: &str, with: Attributes<'_>, value: impl Display) {
        self.open(name, with);
        self.text += &format!("{}</{name}>\n", safe(&value));
    }

    /// The fewest digits that read back as the same number.
    pub fn number(&mut self, name: &str, number: f64) {
        self.number_with(name, &[], number);
    }

    pub fn number_with(&mut self, name: &str, with: Attributes<'_>, number: f64) {
        self.value_with(name, with, format_args!("{number:?}"));
    }

    /// One element for each name.
    pub fn numbers<const N: usize>(&mut self, names: [&str; N], numbers: [f64; N]) {
        names.into_iter().zip(numbers).for_each(|(name, number)| self.number(name, number));
    }

    pub fn point(&mut self, name: &str, point: Point) {
        self.group(name, |xml| xml.numbers(["X", "Y", "Z"], point));
    }

    /// `ECF` and `LLH`.
    pub fn place(&mut self, name: &str, ecf: Point) {
        let place = Geodetic::from_ecf(ecf);
        self.group(name, |xml| {
            xml.point("ECF", ecf);
            xml.group("LLH", |xml| {
                xml.latitude_and_longitude(place);
                xml.number("HAE", place.height);
            });
        });
    }

    pub fn latitude_and_longitude(&mut self, place: Geodetic) {
        self.number("Lat", place.latitude);
        self.number("Lon", place.longitude);
    }

    /// Its rows must have one length.
    pub fn polynomial(&mut self, name: &str, Polynomial(rows): &Polynomial) {
        let orders = [rows.len() - 1, rows[0].len() - 1];
        self.group_with(name, &[("order1", &orders[0]), ("order2", &orders[1])], |xml| {
            for (m, row) in rows.iter().enumerate() {
                for (n, &coefficient) in row.iter().enumerate() {
                    xml.number_with("Coef", &[("exponent1", &m), ("exponent2", &n)], coefficient);
                }
            }
        });
    }

    fn open(&mut self, name: &str, attributes: Attributes<'_>) {
        self.text += &format!("{}<{name}", "  ".repeat(self.depth));
        for (name, value) in attributes {
            self.text += &format!(" {name}=\"{}\"", safe(value));
        }
        self.text.push('>');
    }
}

/// Escapes markup, and replaces the characters that XML cannot hold even so.
fn safe(value: &dyn Display) -> String {
    let barred = |c| matches!(c, ..' ' | '\u{fffe}' | '\u{ffff}') && !"\t\n\r".contains(c);
    escape(value.to_string().replace(barred, "\u{fffd}")).into_owned()
}
