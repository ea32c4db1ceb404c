//! The one list of the library's functions.

/// Passes the table of functions to the macro `$then`. A row reads
///
/// ```text
/// name(parameter: Kind [low, high], ..) -> Kinds = body, [tiers], ErrorMetric, method;
/// ```
///
/// - The range is where a parameter typically lies. Benchmarks draw from it, and sweeps favour it.
/// - The tiers say whose body serves `Precise`, `Fast`, `Rough` and `Native`. A `Native` body is the
///   function of the same name in `native.rs`.
/// - The metric says what errors are measured against; `samebits-catalog` defines each.
/// - The method is the name of the precise function on its first parameter, or `_` for none.
#[doc(hidden)]
#[macro_export]
macro_rules! __each_function {
    ($then:ident) => { $then! {
        /// The sine of an angle in radians.
        sin(x: Real [-10, 10]) -> Real = sincos::sin, [Precise Fast Rough Native], Value, sin;
        /// The cosine of an angle in radians.
        cos(x: Real [-10, 10]) -> Real = sincos::cos, [Precise Fast Rough Native], Value, cos;
        /// The sine and the cosine, for little more than the cost of one.
        sincos(x: Real [-10, 10]) -> Real Real = sincos::sincos, [Precise Fast Rough Native], Value, sincos;
        /// The tangent of an angle in radians.
        tan(x: Real [-10, 10]) -> Real = tan::tan, [Precise Fast Rough Native], Value, tan;
        /// `sin(pi x)`.
        sinpi(x: Real [-10, 10]) -> Real = turns::sinpi, [Precise Fast Rough Native], Value, sinpi;
        /// `cos(pi x)`.
        cospi(x: Real [-10, 10]) -> Real = turns::cospi, [Precise Fast Rough Native], Value, cospi;
        /// The inverse sine.
        asin(x: Real [-1, 1]) -> Real = asin::asin, [Precise Fast Rough Rough], Value, asin;
        /// The inverse cosine.
        acos(x: Real [-1, 1]) -> Real = asin::acos, [Precise Fast Rough Rough], Value, acos;
        /// The inverse tangent.
        atan(x: Real [-10, 10]) -> Real = atan::atan, [Precise Fast Rough Rough], Value, atan;
        /// The angle of the point `(x, y)`, from -pi to pi.
        atan2(y: Real [-10, 10], x: Real [-10, 10]) -> Real = atan::atan2, [Precise Fast Rough Rough], Value, atan2;

        /// `e^x`.
        exp(x: Real [-20, 20]) -> Real = exp::exp, [Precise Fast Rough Native], Value, exp;
        /// `2^x`.
        exp2(x: Real [-20, 20]) -> Real = exp::exp2, [Precise Fast Rough Native], Value, exp2;
        /// `e^x - 1`, accurate near zero.
        expm1(x: Real [-4, 4]) -> Real = exp::expm1, [Precise Fast Rough Rough], Value, expm1;
        /// The natural logarithm.
        log(x: Real [0, 10]) -> Real = log::log, [Precise Fast Rough Native], Value, log;
        /// The logarithm to base 2.
        log2(x: Real [0, 10]) -> Real = log::log2, [Precise Fast Rough Native], Value, log2;
        /// The logarithm to base 10.
        log10(x: Real [0, 10]) -> Real = log::log10, [Precise Fast Rough Native], Value, log10;
        /// `log(1 + x)`, accurate near zero.
        log1p(x: Real [-1, 4]) -> Real = log::log1p, [Precise Fast Rough Rough], Value, log1p;
        /// `x^y`. A negative `x` needs a whole `y`.
        pow(x: Real [0, 10], y: Real [-4, 4]) -> Real = pow::pow, [Precise Fast Rough Rough], Value, pow;
        /// `exp(y log(x))`: NaN for a negative `x`, and for `0^0`, `inf^0` and `1^inf`.
        powr(x: Real [0, 10], y: Real [-4, 4]) -> Real = pow::powr, [Precise Fast Rough Native], Value, powr;
        /// `x^n` for an integer `n`.
        pown(x: Real [-10, 10], n: Integer [-8, 8]) -> Real = pow::pown, [Precise Fast Rough Rough], Value, pown;
        /// The square root.
        sqrt(x: Real [0, 10]) -> Real = exact::sqrt, [Precise Precise Precise Native], Exact, _;
        /// `1 / sqrt(x)`.
        rsqrt(x: Real [0, 10]) -> Real = roots::rsqrt, [Precise Fast Rough Native], Value, rsqrt;
        /// The cube root.
        cbrt(x: Real [-10, 10]) -> Real = roots::cbrt, [Precise Precise Rough Rough], Value, cbrt;
        /// `sqrt(x^2 + y^2)`, without needless overflow or underflow.
        hypot(x: Real [-10, 10], y: Real [-10, 10]) -> Real = roots::hypot, [Precise Fast Fast Fast], Value, hypot;

        /// The hyperbolic sine.
        sinh(x: Real [-6, 6]) -> Real = hyperbolic::sinh, [Precise Fast Rough Rough], Value, sinh;
        /// The hyperbolic cosine.
        cosh(x: Real [-6, 6]) -> Real = hyperbolic::cosh, [Precise Fast Rough Rough], Value, cosh;
        /// The hyperbolic tangent.
        tanh(x: Real [-4, 4]) -> Real = hyperbolic::tanh, [Precise Fast Rough Rough], Value, tanh;
        /// The error function.
        erf(x: Real [-4, 4]) -> Real = erf::erf, [Precise Fast Rough Rough], Value, erf;
        /// `1 - erf(x)`, accurate for large `x`.
        erfc(x: Real [-3, 9]) -> Real = erf::erfc, [Precise Fast Rough Rough], Value, erfc;
        /// The gamma function.
        tgamma(x: Real [0, 30]) -> Real = gamma::tgamma, [Precise Precise Rough Rough], Value, tgamma;
        /// The logarithm of the gamma function's magnitude.
        lgamma(x: Real [0, 30]) -> Real = gamma::lgamma, [Precise Precise Rough Rough], LogGamma, lgamma;

        /// `sin(x) / x`, and 1 at zero.
        sinc(x: Real [-30, 30]) -> Real = sinc::sinc, [Precise Fast Rough Rough], Value, sinc;
        /// `3 (sin(x) - x cos(x)) / x^3`, and 1 at zero: the amplitude that a sphere scatters.
        sinc_sphere(x: Real [-30, 30]) -> Real = sinc::sinc_sphere, [Precise Precise Rough Rough], Envelope, sinc_sphere;
        /// `2 j1(x) / x`, and 1 at zero: the amplitude that a disc scatters.
        sinc_disc(x: Real [-30, 30]) -> Real = bessel::sinc_disc, [Precise Precise Rough Rough], Envelope, sinc_disc;
        /// The Bessel function of the first kind and order 0.
        j0(x: Real [-30, 30]) -> Real = bessel::j0, [Precise Precise Rough Rough], Envelope, j0;
        /// The Bessel function of the first kind and order 1.
        j1(x: Real [-30, 30]) -> Real = bessel::j1, [Precise Precise Rough Rough], Envelope, j1;
        /// The Bessel function of the first kind and order `n`. Above order 16,384 it is NaN, unless certainly zero.
        jn(n: Integer [-10, 10], x: Real [-30, 30]) -> Real = bessel_order::jn, [Precise Precise Rough Rough], OrderEnvelope, jn;
        /// The sine integral: that of `sinc` from 0 to `x`.
        si(x: Real [-30, 30]) -> Real = sine_integral::si, [Precise Precise Rough Rough], Integral, si;

        /// The whole part.
        trunc(x: Real [-10, 10]) -> Real = exact::trunc, [Precise Precise Precise Precise], Exact, _;
        /// The whole number at or below.
        floor(x: Real [-10, 10]) -> Real = exact::floor, [Precise Precise Precise Precise], Exact, _;
        /// The whole number at or above.
        ceil(x: Real [-10, 10]) -> Real = exact::ceil, [Precise Precise Precise Precise], Exact, _;
        /// The nearest whole number; halves go away from zero.
        round(x: Real [-10, 10]) -> Real = exact::round, [Precise Precise Precise Precise], Exact, round;
        /// The magnitude.
        abs(x: Real [-10, 10]) -> Real = exact::abs, [Precise Precise Precise Precise], Exact, _;
        /// The magnitude of `x` with the sign of `y`. A NaN counts as positive.
        copysign(x: Real [-10, 10], y: Real [-10, 10]) -> Real = exact::copysign, [Precise Precise Precise Precise], Exact, _;
        /// The smaller number. A NaN loses to any number, and -0 is smaller than +0.
        fmin(x: Real [-10, 10], y: Real [-10, 10]) -> Real = exact::fmin, [Precise Precise Precise Precise], Exact, _;
        /// The larger number. A NaN loses to any number, and +0 is larger than -0.
        fmax(x: Real [-10, 10], y: Real [-10, 10]) -> Real = exact::fmax, [Precise Precise Precise Precise], Exact, _;
        /// `low` if `x` is below it, else `high` if `x` is above it, else `x`.
        clamp(x: Real [-10, 10], low: Real [-10, 0], high: Real [0, 10]) -> Real = exact::clamp, [Precise Precise Precise Precise], Exact, _;
        /// `x^2`.
        square(x: Real [-10, 10]) -> Real = exact::square, [Precise Precise Precise Precise], Exact, square;
        /// `x^3`.
        cube(x: Real [-10, 10]) -> Real = pow::cube, [Precise Fast Fast Fast], Value, cube;
        /// Whether `x` is NaN.
        isnan(x: Real [-10, 10]) -> Truth = exact::isnan, [Precise Precise Precise Precise], Exact, _;
        /// Whether `x` is infinite.
        isinf(x: Real [-10, 10]) -> Truth = exact::isinf, [Precise Precise Precise Precise], Exact, is_infinite;
        /// Whether `x` is neither infinite nor NaN.
        isfinite(x: Real [-10, 10]) -> Truth = exact::isfinite, [Precise Precise Precise Precise], Exact, _;
        /// Whether `x` is finite, and neither zero nor subnormal.
        isnormal(x: Real [-10, 10]) -> Truth = exact::isnormal, [Precise Precise Precise Precise], Exact, is_normal;
        /// Whether `x` is negative or -0. A NaN counts as positive.
        signbit(x: Real [-10, 10]) -> Truth = exact::signbit, [Precise Precise Precise Precise], Exact, is_sign_negative;

        /// The complex sum.
        cadd(z: Complex [-10, 10], w: Complex [-10, 10]) -> Complex = exact::cadd, [Precise Precise Precise Precise], Exact, _;
        /// The complex difference.
        csub(z: Complex [-10, 10], w: Complex [-10, 10]) -> Complex = exact::csub, [Precise Precise Precise Precise], Exact, _;
        /// The conjugate.
        conj(z: Complex [-10, 10]) -> Complex = exact::conj, [Precise Precise Precise Precise], Exact, _;
        /// The complex product.
        cmul(z: Complex [-10, 10], w: Complex [-10, 10]) -> Complex = complex_product::cmul, [Precise Fast Fast Fast], Complex, _;
        /// The complex quotient, without needless overflow or underflow.
        cdiv(z: Complex [-10, 10], w: Complex [-10, 10]) -> Complex = complex_product::cdiv, [Precise Fast Rough Rough], Complex, _;
        /// `z^n` for an integer `n`.
        cpown(z: Complex [-2, 2], n: Integer [-8, 8]) -> Complex = complex_power::cpown, [Precise Precise Precise Precise], Power, pown;
        /// The square root whose real part is not negative.
        csqrt(z: Complex [-10, 10]) -> Complex = complex::csqrt, [Precise Precise Precise Precise], Complex, sqrt;
        /// `e^z`.
        cexp(z: Complex [-10, 10]) -> Complex = complex::cexp, [Precise Fast Rough Rough], Complex, exp;
        /// The logarithm whose imaginary part is from -pi to pi.
        clog(z: Complex [-3, 3]) -> Complex = complex::clog, [Precise Fast Rough Rough], Complex, log;
        /// The modulus.
        cabs(z: Complex [-10, 10]) -> Real = complex::cabs, [Precise Fast Fast Fast], Value, abs;
        /// The angle, from -pi to pi.
        carg(z: Complex [-10, 10]) -> Real = complex::carg, [Precise Fast Rough Rough], Value, arg;
        /// `cos(x) + i sin(x)`.
        cis(x: Real [-10, 10]) -> Complex = complex::cis, [Precise Fast Rough Rough], Complex, cis;
        /// `exp(2 pi i turns)`. Whole turns drop out exactly, so large angles cost nothing extra.
        phasor(turns: Real [-10, 10]) -> Complex = turns::phasor, [Precise Precise Rough Native], Complex, phasor;
    } };
}
