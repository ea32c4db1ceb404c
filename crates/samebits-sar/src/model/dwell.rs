//! When each place in the scene is lit.

/// A polynomial in two variables. `0[m][n]` multiplies `x^m y^n`.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial(pub Vec<Vec<f64>>);

impl Polynomial {
    pub fn at(&self, [x, y]: [f64; 2]) -> f64 {
        let along_y = |row: &Vec<f64>| row.iter().rfold(0.0, |sum, c| sum * y + c);
        self.0.iter().rfold(0.0, |sum, row| sum * x + along_y(row))
    }

    fn is_constant(&self) -> bool {
        self.0.iter().flatten().skip(1).all(|&coefficient| coefficient == 0.0)
    }
}

/// The centres and lengths of dwells, on a lattice of the reference surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The x and y of the first entry.
    pub origin: [f64; 2],
    pub spacing: [f64; 2],
    /// The entries along x and y.
    pub shape: [usize; 2],
    /// Those of one x are adjacent. `None` where the file has no data.
    pub entries: Vec<Option<[f32; 2]>>,
}

impl Table {
    /// Bilinear, if the four entries around the place have data.
    fn at(&self, place: [f64; 2]) -> Option<[f64; 2]> {
        let [along_x, along_y] = [0, 1].map(|k| {
            let (steps, last) = ((place[k] - self.origin[k]) / self.spacing[k], self.shape[k] - 1);
            let steps = steps.clamp(0.0, last as f64);
            let (before, share) = (steps as usize, steps.fract());
            [(before, 1.0 - share), (last.min(before + 1), share)]
        });
        let mut sum = [0.0; 2];
        for (row, x_share) in along_x {
            for (column, y_share) in along_y {
                let entry = self.entries[row * self.shape[1] + column]?;
                sum = [0, 1].map(|k| sum[k] + x_share * y_share * f64::from(entry[k]));
            }
        }
        Some(sum)
    }
}

/// Seconds, as functions of the reference surface's coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Dwell {
    pub centre: Polynomial,
    pub length: Polynomial,
    /// It overrides the polynomials wherever it has data, and its edges extend outward.
    pub table: Option<Table>,
}

impl Dwell {
    /// The middle of the dwell at a place, and its length.
    pub fn at(&self, place: [f64; 2]) -> [f64; 2] {
        let listed = self.table.as_ref().and_then(|table| table.at(place));
        listed.unwrap_or_else(|| [self.centre.at(place), self.length.at(place)])
    }

    /// Whether every place has the same dwell, as in a spotlight.
    pub fn is_fixed(&self) -> bool {
        self.table.is_none() && self.centre.is_constant() && self.length.is_constant()
    }
}
