//! Banded least squares by Givens rotations. A library's would round differently on each processor.

/// Each equation has `WIDTH` neighbouring unknowns, and `SIDES` right-hand sides.
pub struct LeastSquares<const WIDTH: usize, const SIDES: usize> {
    /// The triangular factor, each row from its diagonal on.
    rows: Vec<([f64; WIDTH], [f64; SIDES])>,
}

impl<const WIDTH: usize, const SIDES: usize> LeastSquares<WIDTH, SIDES> {
    pub fn new(unknowns: usize) -> Self {
        Self { rows: vec![([0.0; WIDTH], [0.0; SIDES]); unknowns] }
    }

    /// Equations come in the order of their `first` unknown.
    pub fn add(&mut self, first: usize, mut terms: [f64; WIDTH], mut sides: [f64; SIDES]) {
        for (row, row_sides) in self.rows[first..].iter_mut().take(WIDTH) {
            let length = (row[0] * row[0] + terms[0] * terms[0]).sqrt();
            if length > 0.0 {
                let (cos, sin) = (row[0] / length, terms[0] / length);
                let pairs = row.iter_mut().zip(&mut terms);
                for (a, b) in pairs.chain(row_sides.iter_mut().zip(&mut sides)) {
                    (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
                }
            }
            terms[0] = 0.0;
            terms.rotate_left(1);
        }
    }

    /// For each unknown, its value for each side.
    pub fn solve(self) -> Vec<[f64; SIDES]> {
        let mut values = vec![[0.0; SIDES]; self.rows.len()];
        for (k, (row, sides)) in self.rows.iter().enumerate().rev() {
            values[k] = std::array::from_fn(|side| {
                let later = row[1..].iter().zip(&values[k + 1..]);
                (sides[side] - later.map(|(term, value)| term * value[side]).sum::<f64>()) / row[0]
            });
        }
        values
    }
}
