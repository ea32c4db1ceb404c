//! Reads a SICD file of one segment, as a tool that knows only the standard would.

use num_complex::Complex64;
use std::path::Path;

pub struct SicdFile {
    /// The file's header and the image's.
    pub headers: String,
    xml: String,
    pub size: [usize; 2],
    pixels: Vec<Complex64>,
}

impl SicdFile {
    pub fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let text = |at: usize, len: usize| str::from_utf8(&bytes[at..at + len]).unwrap();
        let number = |at, len| text(at, len).parse::<usize>().unwrap();
        let (header, pixel_bytes) = (number(354, 6), number(369, 10));
        let first_pixel = header + number(363, 6);
        let xml = first_pixel + pixel_bytes + number(391, 4);
        assert_eq!((text(0, 9), text(header, 2)), ("NITF02.10", "IM"));
        assert_eq!(text(first_pixel + pixel_bytes, 18), "DEXML_DATA_CONTENT");
        assert_eq!([number(342, 12), xml + number(395, 9)], [bytes.len(); 2]);
        let size = [333, 341].map(|at| number(header + at, 8));
        assert_eq!(8 * size[0] * size[1], pixel_bytes);
        let parts = bytes[first_pixel..][..pixel_bytes].as_chunks().0;
        let part = |k: usize| f64::from(f32::from_be_bytes(parts[k]));
        Self {
            headers: text(0, first_pixel).into(),
            xml: text(xml, bytes.len() - xml).into(),
            size,
            pixels: (0..parts.len())
                .step_by(2)
                .map(|k| Complex64::new(part(k), part(k + 1)))
                .collect(),
        }
    }

    fn with<T>(&self, path: &str, read: impl FnOnce(roxmltree::Node<'_, '_>) -> T) -> T {
        let document = roxmltree::Document::parse(&self.xml).unwrap();
        read(path.split('/').fold(document.root_element(), |node, name| {
            node.children().find(|child| child.has_tag_name(name)).expect(path)
        }))
    }

    pub fn text(&self, path: &str) -> String {
        self.with(path, |node| node.text().unwrap().into())
    }

    pub fn number(&self, path: &str) -> f64 {
        self.text(path).parse().unwrap()
    }

    pub fn point(&self, path: &str) -> [f64; 3] {
        ["X", "Y", "Z"].map(|axis| self.number(&format!("{path}/{axis}")))
    }

    /// A polynomial in one variable or in two.
    pub fn polynomial(&self, path: &str) -> impl Fn([f64; 2]) -> f64 + use<> {
        let terms: Vec<([i32; 2], f64)> = self.with(path, |node| {
            let term = |term: roxmltree::Node<'_, '_>| {
                let exponent = |name| term.attribute(name).unwrap_or("0").parse().unwrap();
                (["exponent1", "exponent2"].map(exponent), term.text().unwrap().parse().unwrap())
            };
            node.children().filter(roxmltree::Node::is_element).map(term).collect()
        });
        move |[x, y]| terms.iter().map(|&([m, n], c)| c * x.powi(m) * y.powi(n)).sum()
    }

    /// A number of `Grid/Row` and of `Grid/Col`.
    pub fn grid(&self, name: &str) -> [f64; 2] {
        ["Row", "Col"].map(|axis| self.number(&format!("Grid/{axis}/{name}")))
    }

    /// Gives a pixel's metres from the SCP.
    pub fn places(&self) -> impl Fn([usize; 2]) -> [f64; 2] + use<> {
        let scp = ["Row", "Col"].map(|axis| self.number(&format!("ImageData/SCPPixel/{axis}")));
        let spacing = self.grid("SS");
        move |cell| [0, 1].map(|k| (cell[k] as f64 - scp[k]) * spacing[k])
    }

    pub fn cells(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.size[0]).flat_map(|row| (0..self.size[1]).map(move |column| [row, column]))
    }

    pub fn pixel(&self, [row, column]: [usize; 2]) -> Complex64 {
        self.pixels[row * self.size[1] + column]
    }

    /// The place that has the range and range rate of `target`, at the centre of its aperture.
    pub fn project(&self, target: [f64; 3]) -> [f64; 2] {
        let tracks = match self.text("CollectionInfo/CollectType").as_str() {
            "BISTATIC" => vec!["TxAPCPoly", "RcvAPC/RcvAPCPoly"],
            _ => vec!["ARPPoly"],
        };
        let track =
            |name| ["X", "Y", "Z"].map(|k| self.polynomial(&format!("Position/{name}/{k}")));
        let tracks: Vec<_> = tracks.into_iter().map(track).collect();
        let range = |point: [f64; 3], time: f64| -> f64 {
            let square = |k: usize, at: f64| (at - point[k]).powi(2);
            let each = tracks.iter().map(|track| (0..3).map(|k| square(k, track[k]([time, 0.0]))));
            each.map(|squares| squares.sum::<f64>().sqrt()).sum()
        };
        let [scp, down, across] =
            ["GeoData/SCP/ECF", "Grid/Row/UVectECF", "Grid/Col/UVectECF"].map(|at| self.point(at));
        let centre_time = self.polynomial("Grid/TimeCOAPoly");
        let miss = |[x, y]: [f64; 2]| {
            let point = [0, 1, 2].map(|k| scp[k] + x * down[k] + y * across[k]);
            let times = [-0.02, 0.02].map(|lag| centre_time([x, y]) + lag);
            times.map(|time| range(point, time) - range(target, time))
        };
        (0..10).fold([0.0; 2], |[x, y], _| {
            let (at, next) = (miss([x, y]), [miss([x + 1.0, y]), miss([x, y + 1.0])]);
            let [[a, c], [b, d]] = next.map(|next| [next[0] - at[0], next[1] - at[1]]);
            let determinant = a * d - b * c;
            [x - (d * at[0] - b * at[1]) / determinant, y - (a * at[1] - c * at[0]) / determinant]
        })
    }
}
