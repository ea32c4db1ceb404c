//! Polynomials over a surface.

/// A polynomial in two variables. `0[m][n]` multiplies `x^m y^n`.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial(pub Vec<Vec<f64>>);

impl Polynomial {
    pub fn at(&self, [x, y]: [f64; 2]) -> f64 {
        let along_y = |row: &Vec<f64>| row.iter().rfold(0.0, |sum, c| sum * y + c);
        self.0.iter().rfold(0.0, |sum, row| sum * x + along_y(row))
    }

    pub fn is_constant(&self) -> bool {
        self.0.iter().flatten().skip(1).all(|&coefficient| coefficient == 0.0)
    }
}
