//! The tables and rare branches that functions share.

use super::term::{Term, literal, type_name};
use crate::op::Type;
use std::collections::HashMap;

/// Stands for the name in a definition.
const NAME: &str = "@";

/// The definitions that the functions of one file share.
pub struct Shared {
    /// Keeps the names of two files apart.
    prefix: &'static str,
    names: HashMap<String, String>,
    /// The definitions that have not been printed yet.
    pub pending: String,
}

impl Shared {
    /// Their names start with `prefix`.
    pub fn new(prefix: &'static str) -> Self {
        Self { prefix, names: HashMap::new(), pending: String::new() }
    }

    /// The name of a function from a position to that element.
    pub(super) fn table(&mut self, ty: Type, bytes: &[u8]) -> String {
        let bits = |element: &[u8]| match ty.bytes() {
            4 => bytemuck::pod_read_unaligned::<u32>(element).into(),
            _ => bytemuck::pod_read_unaligned(element),
        };
        let elements: Vec<_> =
            bytes.chunks(ty.bytes()).map(|e| literal(ty, bits(e)).text).collect();
        let rows: Vec<_> = elements.chunks(32 / ty.bytes()).map(|row| row.join(", ")).collect();
        let (ty, rows) = (type_name(ty), rows.join(",\n  "));
        self.name(
            "table",
            format!("SB_TABLE({ty}, {NAME})\n  {rows}\nSB_TABLE_END({ty}, {NAME})\n"),
        )
    }

    /// The name of a function that runs `lines`. It returns the `results` as the fields `r0`, `r1`
    /// and so on of a structure, whose name is its own with `_results`.
    pub(super) fn branch(
        &mut self,
        parameters: &[String],
        lines: &str,
        results: &[(Type, Term)],
    ) -> String {
        let field = |(k, (ty, _)): (usize, &(Type, _))| format!("{} r{k}; ", type_name(*ty));
        let fields: String = results.iter().enumerate().map(field).collect();
        let values: Vec<_> = results.iter().map(|(_, term)| term.text.as_str()).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let definition = format!(
            "typedef struct {{ {fields}}} {NAME}_results;\n\
             SB_RARE {NAME}_results {NAME}({parameters}) {{\n\
             {lines}  {NAME}_results r = {{{}}};\n  return r;\n}}\n",
            values.join(", ")
        );
        self.name("rare", definition)
    }

    fn name(&mut self, what: &str, definition: String) -> String {
        let fresh = format!("{}_{what}{}", self.prefix, self.names.len());
        let name = self.names.entry(definition).or_insert_with_key(|definition| {
            self.pending += &definition.replace(NAME, &fresh);
            fresh
        });
        name.clone()
    }
}
