//! A simulated CPHD file, taken apart so that a test can alter it or read it for itself.

use crate::cpu;
use num_complex::Complex64;
use samebits_sar::{
    Overflight, PhaseHistory, ReadOptions, Recording, Result, SampleFormat, Scatterer,
};
use std::io::Write;
use tempfile::NamedTempFile;

#[derive(Clone)]
pub struct Parts {
    pub version: &'static str,
    pub xml: String,
    pub support: Vec<u8>,
    /// The words of each vector's parameters.
    pub vectors: Vec<Vec<f64>>,
    pub signal: Vec<u8>,
    /// The bytes before each block.
    pub padding: usize,
}

pub fn temporary() -> NamedTempFile {
    NamedTempFile::with_suffix(".cphd").unwrap()
}

pub fn small(pulses: usize, samples: usize) -> Overflight {
    let mut overflight = Overflight::default();
    (overflight.scenario.pulses, overflight.scenario.samples) = (pulses, samples);
    overflight
}

/// The text of the first element with this name.
pub fn text<'a>(xml: &'a str, name: &str) -> &'a str {
    let (_, rest) = xml.split_once(&format!("<{name}>")).unwrap_or_else(|| panic!("no {name}"));
    rest.split_once(&format!("</{name}>")).unwrap().0
}

/// Opens these bytes as a file, and hands over the result while the file exists.
pub fn open<T>(
    bytes: &[u8],
    options: &ReadOptions,
    then: impl FnOnce(Result<Recording>) -> T,
) -> T {
    let mut file = temporary();
    file.write_all(bytes).unwrap();
    then(Recording::open(&[file.path()], options))
}

impl Parts {
    /// Twelve pulses of ten samples.
    pub fn usual(format: SampleFormat) -> Self {
        let targets = [
            Scatterer::new([0.3, 0.1, 0.0], Complex64::new(3.0, -4.0)),
            Scatterer::new([-0.4, -0.5, 0.0], Complex64::new(1.0, 2.0)),
        ];
        Self::simulated(&small(12, 10), &targets, format)
    }

    pub fn simulated(overflight: &Overflight, targets: &[Scatterer], format: SampleFormat) -> Self {
        let path = temporary().into_temp_path();
        overflight.save(&cpu(), targets, format, &path).unwrap();
        let bytes = std::fs::read(&path).unwrap();
        let header = String::from_utf8_lossy(bytes.split(|&byte| byte == 12).next().unwrap());
        let block = |name: &str| {
            let [offset, size] = ["BYTE_OFFSET", "SIZE"].map(|key| -> usize {
                let (_, rest) = header.split_once(&format!("{name}_BLOCK_{key} := ")).unwrap();
                rest.lines().next().unwrap().parse().unwrap()
            });
            bytes[offset..offset + size].to_vec()
        };
        // Without its declaration and its indentation, it is easier to alter.
        let xml = String::from_utf8(block("XML")).unwrap();
        let xml: String = xml.lines().skip(1).map(str::trim).collect();
        let words =
            |record: &[u8]| record.as_chunks().0.iter().copied().map(f64::from_be_bytes).collect();
        let vectors =
            block("PVP").chunks(text(&xml, "NumBytesPVP").parse().unwrap()).map(words).collect();
        Self {
            version: "1.1.0",
            xml,
            support: vec![],
            vectors,
            signal: block("SIGNAL"),
            padding: 0,
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let parameters: Vec<_> =
            self.vectors.iter().flatten().flat_map(|word| word.to_be_bytes()).collect();
        let (mut header, mut file) = (format!("CPHD/{}\n", self.version), vec![0; 400]);
        for (name, block) in [
            ("XML", self.xml.as_bytes()),
            ("SUPPORT", &self.support),
            ("PVP", &parameters),
            ("SIGNAL", &self.signal),
        ] {
            if !block.is_empty() {
                file.resize(file.len() + self.padding, 0);
                let (size, offset) = (block.len(), file.len());
                header +=
                    &format!("{name}_BLOCK_SIZE := {size}\n{name}_BLOCK_BYTE_OFFSET := {offset}\n");
                file.extend(block);
                file.extend(if name == "XML" { &b"\x0c\n"[..] } else { b"" });
            }
        }
        header += "\x0c\n";
        file[..header.len()].copy_from_slice(header.as_bytes());
        file
    }

    pub fn open(&self, options: &ReadOptions) -> Result<Recording> {
        open(&self.bytes(), options, |opened| opened)
    }

    #[track_caller]
    pub fn load(&self) -> PhaseHistory {
        self.load_with(&ReadOptions::default())
    }

    #[track_caller]
    pub fn load_with(&self, options: &ReadOptions) -> PhaseHistory {
        open(&self.bytes(), options, |opened| opened?.load()).unwrap()
    }

    /// Replaces the first match.
    #[track_caller]
    pub fn replace(&mut self, old: &str, new: &str) {
        assert!(self.xml.contains(old), "the XML lacks {old}");
        self.xml = self.xml.replacen(old, new, 1);
    }

    /// Replaces the content of the first element with this name.
    pub fn set(&mut self, name: &str, content: &str) {
        let old = format!("<{name}>{}</{name}>", text(&self.xml, name));
        self.replace(&old, &format!("<{name}>{content}</{name}>"));
    }

    /// Puts more XML after the first element with this name.
    pub fn add_after(&mut self, name: &str, more: &str) {
        self.replace(&format!("</{name}>"), &format!("</{name}>{more}"));
    }

    /// The word at which a parameter starts.
    pub fn offset(&self, name: &str) -> usize {
        text(text(text(&self.xml, "PVP"), name), "Offset").parse().unwrap()
    }

    pub fn word(&mut self, vector: usize, name: &str) -> &mut f64 {
        let offset = self.offset(name);
        &mut self.vectors[vector][offset]
    }

    /// Gives each vector one more parameter.
    pub fn add_parameter(&mut self, name: &str, format: &str, value: impl Fn(usize) -> f64) {
        let offset = self.vectors[0].len();
        let layout = format!("<Offset>{offset}</Offset><Size>1</Size><Format>{format}</Format>");
        self.add_after("SCSS", &format!("<{name}>{layout}</{name}>"));
        self.set("NumBytesPVP", &(8 * offset + 8).to_string());
        self.vectors.iter_mut().enumerate().for_each(|(number, words)| words.push(value(number)));
    }

    /// Adds a dwell time array, whose entries are 2 m apart from (-1, -1), with two along y.
    pub fn add_dwell_array(&mut self, entries: &[[f32; 2]]) {
        self.add_after("DwellId", "<DTAId>d</DTAId><UseDTA>true</UseDTA>");
        let rows = entries.len() / 2;
        self.add_after(
            "NumSupportArrays",
            &format!(
                "<SupportArray><Identifier>d</Identifier><NumRows>{rows}</NumRows>\
                 <NumCols>2</NumCols><BytesPerElement>8</BytesPerElement>\
                 <ArrayByteOffset>16</ArrayByteOffset></SupportArray>"
            ),
        );
        self.add_after(
            "PVP",
            "<SupportArray><DwellTimeArray><Identifier>d</Identifier>\
             <ElementFormat>COD=F4;DT=F4;</ElementFormat><X0>-1</X0><Y0>-1</Y0><XSS>2</XSS>\
             <YSS>2</YSS><NODATA>BF800000BF800000</NODATA></DwellTimeArray></SupportArray>",
        );
        self.support = vec![0; 16];
        self.support.extend(entries.iter().flatten().flat_map(|time| time.to_be_bytes()));
    }
}
