// The samebits math library, for C99, C++17, OpenCL C 1.2 and CUDA. Link C and C++ with -lm.
//
//   sb_sin(x)         double, within 1 ULP      sb::sin(x)         C++: float or double
//   sb_sinf(x)        float                     sb::exp(z)         C++: std::complex
//   sb_sinf_fast(x)   within 3.5 ULP            sb::fast::sin(x)
//   sb_sinf_rough(x)  within 2^-14, or 2^-26    SB_MATH(sin)(x)    on sb_real
//   sb_sinf_native(x) a GPU's own instruction   sb_cexpf(z)        on sb_complexf {re, im}
//   sb_sinf_correct(x) rounded to nearest; only some functions, and only where there is double
//
// All tiers but native give the same bits everywhere, those of a NaN aside. That needs rounding to
// nearest, no flush-to-zero, and in OpenCL the option -cl-fp32-correctly-rounded-divide-sqrt.
// Names that end in 32 or 64, and others that the manual (docs/header.md) omits, are internal.
