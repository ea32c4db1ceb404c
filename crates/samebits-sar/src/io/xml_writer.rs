//! Writes the XML that SICD and CPHD have in common.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};
use samebits_focus::geometry::polynomial::Polynomial;
use samebits_focus::geometry::vector::Point;
use samebits_geo::Geodetic;
use std::fmt::Display;

pub type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

/// A document in the making, with one element to a line.
pub struct Xml(Writer<Vec<u8>>);

impl Xml {
    pub fn document(root: &str, namespace: &str, content: impl FnOnce(&mut Self)) -> String {
        let mut xml = Self(Writer::new_with_indent(Vec::new(), ' ', 2));
        xml.write(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
        xml.group_with(root, &[("xmlns", &namespace)], content);
        String::from_utf8(xml.0.into_inner()).expect("only text was written") + "\n"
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
        let mut start = BytesStart::new(name);
        for (name, value) in with {
            start.push_attribute((*name, legal(value).as_str()));
        }
        self.write(Event::Start(start));
        content(self);
        self.write(Event::End(BytesEnd::new(name)));
    }

    pub fn value(&mut self, name: &str, value: impl Display) {
        self.value_with(name, &[], value);
    }

    pub fn value_with(&mut self, name: &str, with: Attributes<'_>, value: impl Display) {
        self.group_with(name, with, |xml| xml.write(Event::Text(BytesText::new(&legal(&value)))));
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

    fn write(&mut self, event: Event<'_>) {
        self.0.write_event(event).expect("a vector takes every write");
    }
}

/// Replaces the characters that XML cannot hold even if they are escaped.
fn legal(value: &dyn Display) -> String {
    let barred = |c| matches!(c, ..' ' | '\u{fffe}' | '\u{ffff}') && !"\t\n\r".contains(c);
    value.to_string().replace(barred, "\u{fffd}")
}
