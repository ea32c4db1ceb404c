//! The one list of the library's functions.

/// Passes the table of functions to the macro `$then`, in the form that `__complete_rows` gives it.
///
/// A row reads `name(parameter: Kind [low, high], ..) -> Kinds = file::body`. The range is where a
/// parameter typically lies; benchmarks draw from it, and sweeps favour it. Clauses, in this order,
/// then name what is particular to the function:
///
/// | Clause | Meaning | Without it |
/// |---|---|---|
/// | `skips Fast Rough` | The next more accurate tier serves each of these | The body serves each from `Precise` to `Rough` in its own way |
/// | `native f32` | `native.rs` has a function of the same name | `Rough` serves `Native` |
/// | `correct f32 f64` | So do `correct::single` and `correct::double` | There is no `Correct` tier |
/// | `metric Envelope` | What errors are measured against; `samebits-catalog` defines each. An `Exact` body serves every tier. | `Value` |
/// | `method arg` | The name of the precise function on its first parameter, or `_` for none | The function's name |
#[doc(hidden)]
#[macro_export]
macro_rules! __each_function {
    ($then:ident) => { $crate::__complete_rows! { $then:
        /// The sine of an angle in radians.
        sin(x: Real [-10, 10]) -> Real = sincos::sin, native f32, correct f32 f64;
        /// The cosine of an angle in radians.
        cos(x: Real [-10, 10]) -> Real = sincos::cos, native f32, correct f32 f64;
        /// The sine and the cosine, for little more than the cost of one.
        sincos(x: Real [-10, 10]) -> Real Real = sincos::sincos, native f32, correct f32;
        /// The tangent of an angle in radians.
        tan(x: Real [-10, 10]) -> Real = tan::tan, native f32, correct f32 f64;
        /// `sin(pi x)`.
        sinpi(x: Real [-10, 10]) -> Real = turns::sinpi, native f32, correct f32;
        /// `cos(pi x)`.
        cospi(x: Real [-10, 10]) -> Real = turns::cospi, native f32, correct f32;
        /// The inverse sine.
        asin(x: Real [-1, 1]) -> Real = asin::asin, correct f32;
        /// The inverse cosine.
        acos(x: Real [-1, 1]) -> Real = asin::acos, correct f32;
        /// The inverse tangent.
        atan(x: Real [-10, 10]) -> Real = atan::atan, correct f32;
        /// The angle of the point `(x, y)`, from -pi to pi.
        atan2(y: Real [-10, 10], x: Real [-10, 10]) -> Real = atan::atan2, correct f32;

        /// `e^x`.
        exp(x: Real [-20, 20]) -> Real = exp::exp, native f32, correct f32 f64;
        /// `2^x`.
        exp2(x: Real [-20, 20]) -> Real = exp::exp2, native f32, correct f32;
        /// `10^x`.
        exp10(x: Real [-6, 6]) -> Real = exp::exp10, correct f32;
        /// `e^x - 1`, accurate near zero.
        expm1(x: Real [-4, 4]) -> Real = exp::expm1, correct f32;
        /// The natural logarithm.
        log(x: Real [0, 10]) -> Real = log::log, native f32, correct f32 f64;
        /// The logarithm to base 2.
        log2(x: Real [0, 10]) -> Real = log::log2, native f32, correct f32;
        /// The logarithm to base 10.
        log10(x: Real [0, 10]) -> Real = log::log10, native f32, correct f32;
        /// `log(1 + x)`, accurate near zero.
        log1p(x: Real [-1, 4]) -> Real = log::log1p, correct f32;
        /// `log(exp(x) + exp(y))`, without overflow or underflow.
        logaddexp(x: Real [-20, 20], y: Real [-20, 20]) -> Real = logistic::logaddexp, skips Fast, metric LogSum;
        /// The logistic function, `1 / (1 + exp(-x))`.
        expit(x: Real [-10, 10]) -> Real = logistic::expit, skips Fast;
        /// `x^y`. A negative `x` needs a whole `y`.
        pow(x: Real [0, 10], y: Real [-4, 4]) -> Real = pow::pow, correct f32;
        /// `exp(y log(x))`: NaN for a negative `x`, and for `0^0`, `inf^0` and `1^inf`.
        powr(x: Real [0, 10], y: Real [-4, 4]) -> Real = pow::powr, native f32, correct f32;
        /// `x^n` for an integer `n`.
        pown(x: Real [-10, 10], n: Integer [-8, 8]) -> Real = pow::pown, correct f32;
        /// The square root.
        sqrt(x: Real [0, 10]) -> Real = exact::sqrt, native f32, metric Exact, method _;
        /// `1 / sqrt(x)`.
        rsqrt(x: Real [0, 10]) -> Real = roots::rsqrt, native f32, correct f32;
        /// The cube root.
        cbrt(x: Real [-10, 10]) -> Real = roots::cbrt, skips Fast, correct f32;
        /// `sqrt(x^2 + y^2)`, without needless overflow or underflow.
        hypot(x: Real [-10, 10], y: Real [-10, 10]) -> Real = roots::hypot, skips Rough, correct f32;

        /// The hyperbolic sine.
        sinh(x: Real [-6, 6]) -> Real = hyperbolic::sinh, correct f32;
        /// The hyperbolic cosine.
        cosh(x: Real [-6, 6]) -> Real = hyperbolic::cosh, correct f32;
        /// The hyperbolic tangent.
        tanh(x: Real [-4, 4]) -> Real = hyperbolic::tanh, correct f32;
        /// The inverse hyperbolic sine.
        asinh(x: Real [-10, 10]) -> Real = inverse_hyperbolic::asinh, correct f32;
        /// The inverse hyperbolic cosine.
        acosh(x: Real [1, 10]) -> Real = inverse_hyperbolic::acosh, correct f32;
        /// The inverse hyperbolic tangent.
        atanh(x: Real [-1, 1]) -> Real = inverse_hyperbolic::atanh, correct f32;
        /// The error function.
        erf(x: Real [-4, 4]) -> Real = erf::erf, correct f32;
        /// `1 - erf(x)`, accurate for large `x`.
        erfc(x: Real [-3, 9]) -> Real = erf::erfc, correct f32;
        /// The inverse of `erf`.
        erfinv(x: Real [-1, 1]) -> Real = inverse_erf::erfinv, skips Fast;
        /// The probability that a standard normal variable is below `x`.
        ndtr(x: Real [-8, 8]) -> Real = erf::ndtr, skips Fast;
        /// The inverse of `ndtr`: the quantile of the standard normal distribution.
        ndtri(p: Real [0, 1]) -> Real = inverse_erf::ndtri, skips Fast;
        /// The gamma function.
        tgamma(x: Real [0, 30]) -> Real = gamma::tgamma, skips Fast, correct f32;
        /// The logarithm of the gamma function's magnitude.
        lgamma(x: Real [0, 30]) -> Real = gamma::lgamma, skips Fast, correct f32, metric LogGamma;
        /// The derivative of `lgamma`.
        digamma(x: Real [0, 30]) -> Real = digamma::digamma, skips Fast, metric LogGamma;
        /// The modified Bessel function of the first kind and order 0.
        i0(x: Real [-20, 20]) -> Real = modified_bessel::i0, skips Fast;
        /// The modified Bessel function of the first kind and order 1.
        i1(x: Real [-20, 20]) -> Real = modified_bessel::i1, skips Fast;

        /// `sin(x) / x`, and 1 at zero.
        sinc(x: Real [-30, 30]) -> Real = sinc::sinc;
        /// `3 (sin(x) - x cos(x)) / x^3`, and 1 at zero: the amplitude that a sphere scatters.
        sinc_sphere(x: Real [-30, 30]) -> Real = sinc::sinc_sphere, skips Fast, metric Envelope;
        /// `2 j1(x) / x`, and 1 at zero: the amplitude that a disc scatters.
        sinc_disc(x: Real [-30, 30]) -> Real = bessel::sinc_disc, skips Fast, metric Envelope;
        /// The Bessel function of the first kind and order 0.
        j0(x: Real [-30, 30]) -> Real = bessel::j0, skips Fast, metric Envelope;
        /// The Bessel function of the first kind and order 1.
        j1(x: Real [-30, 30]) -> Real = bessel::j1, skips Fast, metric Envelope;
        /// The Bessel function of the first kind and order `n`. Above order 16,384 it is NaN, unless certainly zero.
        jn(n: Integer [-10, 10], x: Real [-30, 30]) -> Real = bessel_order::jn, skips Fast, metric OrderEnvelope;
        /// The sine integral: that of `sinc` from 0 to `x`.
        si(x: Real [-30, 30]) -> Real = sine_integral::si, skips Fast, metric Integral;

        /// The whole part.
        trunc(x: Real [-10, 10]) -> Real = exact::trunc, metric Exact, method _;
        /// The whole number at or below.
        floor(x: Real [-10, 10]) -> Real = exact::floor, metric Exact, method _;
        /// The whole number at or above.
        ceil(x: Real [-10, 10]) -> Real = exact::ceil, metric Exact, method _;
        /// The nearest whole number; halves go away from zero.
        round(x: Real [-10, 10]) -> Real = exact::round, metric Exact;
        /// The nearest whole number; halves go to the even one.
        rint(x: Real [-10, 10]) -> Real = exact::rint, metric Exact;
        /// `x - n y`, where `n` is the whole part of `x / y`. It has the sign of `x`.
        fmod(x: Real [-100, 100], y: Real [1, 10]) -> Real = remainder::fmod, metric Exact;
        /// `x - n y`, where `n` is nearest to `x / y`, and even for a tie. This is C's remainder, not NumPy's.
        remainder(x: Real [-100, 100], y: Real [1, 10]) -> Real = remainder::remainder, metric Exact;
        /// The number next to `x` in the direction of `y`, or `y` if they are equal.
        nextafter(x: Real [-10, 10], y: Real [-10, 10]) -> Real = representation::nextafter, metric Exact;
        /// `x 2^n`.
        ldexp(x: Real [-10, 10], n: Integer [-20, 20]) -> Real = representation::ldexp, metric Exact;
        /// `m` and `n` with `x = m 2^n` and `1/2 <= |m| < 1`. Zero, infinity and NaN give themselves and 0.
        frexp(x: Real [-10, 10]) -> Real Integer = representation::frexp, metric Exact;
        /// The magnitude.
        abs(x: Real [-10, 10]) -> Real = exact::abs, metric Exact, method _;
        /// The magnitude of `x` with the sign of `y`. A NaN counts as positive.
        copysign(x: Real [-10, 10], y: Real [-10, 10]) -> Real = exact::copysign, metric Exact, method _;
        /// The smaller number. A NaN loses to any number, and -0 is smaller than +0.
        fmin(x: Real [-10, 10], y: Real [-10, 10]) -> Real = exact::fmin, metric Exact, method _;
        /// The larger number. A NaN loses to any number, and +0 is larger than -0.
        fmax(x: Real [-10, 10], y: Real [-10, 10]) -> Real = exact::fmax, metric Exact, method _;
        /// `low` if `x` is below it, else `high` if `x` is above it, else `x`.
        clamp(x: Real [-10, 10], low: Real [-10, 0], high: Real [0, 10]) -> Real = exact::clamp, metric Exact, method _;
        /// `x^2`.
        square(x: Real [-10, 10]) -> Real = exact::square, metric Exact;
        /// `x^3`.
        cube(x: Real [-10, 10]) -> Real = pow::cube, skips Rough, correct f32;
        /// Whether `x` is NaN.
        isnan(x: Real [-10, 10]) -> Truth = exact::isnan, metric Exact, method _;
        /// Whether `x` is infinite.
        isinf(x: Real [-10, 10]) -> Truth = exact::isinf, metric Exact, method is_infinite;
        /// Whether `x` is neither infinite nor NaN.
        isfinite(x: Real [-10, 10]) -> Truth = exact::isfinite, metric Exact, method _;
        /// Whether `x` is finite, and neither zero nor subnormal.
        isnormal(x: Real [-10, 10]) -> Truth = exact::isnormal, metric Exact, method is_normal;
        /// Whether `x` is negative or -0. A NaN counts as positive.
        signbit(x: Real [-10, 10]) -> Truth = exact::signbit, metric Exact, method is_sign_negative;

        /// The complex sum.
        cadd(z: Complex [-10, 10], w: Complex [-10, 10]) -> Complex = exact::cadd, metric Exact, method _;
        /// The complex difference.
        csub(z: Complex [-10, 10], w: Complex [-10, 10]) -> Complex = exact::csub, metric Exact, method _;
        /// The conjugate.
        conj(z: Complex [-10, 10]) -> Complex = exact::conj, metric Exact, method _;
        /// The complex product.
        cmul(z: Complex [-10, 10], w: Complex [-10, 10]) -> Complex = complex_product::cmul, skips Rough, metric Complex, method _;
        /// The complex quotient, without needless overflow or underflow.
        cdiv(z: Complex [-10, 10], w: Complex [-10, 10]) -> Complex = complex_product::cdiv, metric Complex, method _;
        /// `z^n` for an integer `n`.
        cpown(z: Complex [-2, 2], n: Integer [-8, 8]) -> Complex = complex_power::cpown, skips Rough, metric Power, method pown;
        /// `z^w = exp(w log(z))`, with the branch cut of the logarithm.
        cpow(z: Complex [-3, 3], w: Complex [-3, 3]) -> Complex = complex_power::cpow, skips Fast Rough, metric Power, method pow;
        /// The square root whose real part is not negative.
        csqrt(z: Complex [-10, 10]) -> Complex = complex::csqrt, skips Fast Rough, metric Complex, method sqrt;
        /// `e^z`.
        cexp(z: Complex [-10, 10]) -> Complex = complex::cexp, metric Complex, method exp;
        /// The logarithm whose imaginary part is from -pi to pi.
        clog(z: Complex [-3, 3]) -> Complex = complex::clog, metric Complex, method log;
        /// The modulus.
        cabs(z: Complex [-10, 10]) -> Real = complex::cabs, skips Rough, method abs;
        /// The angle, from -pi to pi.
        carg(z: Complex [-10, 10]) -> Real = complex::carg, method arg;
        /// `cos(x) + i sin(x)`.
        cis(x: Real [-10, 10]) -> Complex = complex::cis, metric Complex;
        /// `exp(2 pi i turns)`. Whole turns drop out exactly, so large angles cost nothing extra.
        phasor(turns: Real [-10, 10]) -> Complex = turns::phasor, skips Fast, native f32, metric Complex;

        /// The complex sine.
        csin(z: Complex [-4, 4]) -> Complex = complex_hyperbolic::csin, skips Fast, metric Complex, method sin;
        /// The complex cosine.
        ccos(z: Complex [-4, 4]) -> Complex = complex_hyperbolic::ccos, skips Fast, metric Complex, method cos;
        /// The complex tangent.
        ctan(z: Complex [-4, 4]) -> Complex = complex_hyperbolic::ctan, skips Fast, metric Complex, method tan;
        /// The complex hyperbolic sine.
        csinh(z: Complex [-4, 4]) -> Complex = complex_hyperbolic::csinh, skips Fast, metric Complex, method sinh;
        /// The complex hyperbolic cosine.
        ccosh(z: Complex [-4, 4]) -> Complex = complex_hyperbolic::ccosh, skips Fast, metric Complex, method cosh;
        /// The complex hyperbolic tangent.
        ctanh(z: Complex [-4, 4]) -> Complex = complex_hyperbolic::ctanh, skips Fast, metric Complex, method tanh;
        /// The complex inverse sine, with cuts on the real axis beyond -1 and 1.
        casin(z: Complex [-3, 3]) -> Complex = complex_inverse::casin, skips Fast, metric Complex, method asin;
        /// The complex inverse cosine, with cuts on the real axis beyond -1 and 1.
        cacos(z: Complex [-3, 3]) -> Complex = complex_inverse::cacos, skips Fast, metric Complex, method acos;
        /// The complex inverse tangent, with cuts on the imaginary axis beyond -i and i.
        catan(z: Complex [-3, 3]) -> Complex = complex_inverse::catan, skips Fast, metric Complex, method atan;
        /// The complex inverse hyperbolic sine, with cuts on the imaginary axis beyond -i and i.
        casinh(z: Complex [-3, 3]) -> Complex = complex_inverse::casinh, skips Fast, metric Complex, method asinh;
        /// The complex inverse hyperbolic cosine, with a cut on the real axis below 1.
        cacosh(z: Complex [-3, 3]) -> Complex = complex_inverse::cacosh, skips Fast, metric Complex, method acosh;
        /// The complex inverse hyperbolic tangent, with cuts on the real axis beyond -1 and 1.
        catanh(z: Complex [-3, 3]) -> Complex = complex_inverse::catanh, skips Fast, metric Complex, method atanh;
    } };
}

/// Replaces each row's clauses by one group in braces. In a list there, the first item counts.
#[doc(hidden)]
#[macro_export]
macro_rules! __complete_rows {
    ($then:ident: $(
        #[doc = $summary:literal]
        $name:ident $parameters:tt -> $($result:ident)+ = $file:ident::$body:ident
            $(, skips $($skipped:ident)+)?
            $(, native $native:ident)?
            $(, correct $($correct:ident)+)?
            $(, metric $metric:ident)?
            $(, method $method:tt)?;
    )*) => { $then! {$(
        #[doc = $summary]
        $name $parameters -> $($result)+ = {
            body: $file::$body,
            bodies: $crate::__private::Bodies {
                exact: matches!(stringify!($($metric)?).as_bytes(), b"Exact"),
                skipped: &[$($($crate::__private::Rank::$skipped),+)?],
                native: &[$(size_of::<$native>())?],
                correct: &[$($(size_of::<$correct>()),+)?],
            },
            native: [$($native)?],
            correct: [$($($correct)+)?],
            metric: [$($metric)? Value],
            method: [$($method)? $name],
        };
    )*} };
}
