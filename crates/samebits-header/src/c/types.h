typedef unsigned int sb_u32;
#ifdef SB_OPENCL
typedef unsigned long sb_u64;
typedef long sb_i64;
#else
typedef unsigned long long sb_u64;
typedef long long sb_i64;
#endif

#ifdef SB_HAS_DOUBLE
// No macro reveals -fsingle-precision-constant or -cl-single-precision-constant.
typedef char sb_refuses_single_precision_constants[sizeof(0x1p0) == 8 ? 1 : -1];
#endif

#ifndef __cplusplus
typedef struct sb_complexf { float re, im; } sb_complexf;
#ifdef SB_HAS_DOUBLE
typedef struct sb_complex { double re, im; } sb_complex;
#endif
#else
extern "C++" {
struct sb_complexf;
struct sb_complex;

// Device code may not call the members of std::complex, so these go by its layout, which the
// standard fixes. They serve any class template like it, and so need no header.
namespace sb { namespace detail {
template <class T, class Result> struct float_only {};
template <class Result> struct float_only<float, Result> { typedef Result type; };
template <class T, class Result> using if_float = typename float_only<T, Result>::type;

template <class T> struct pair_of {};
template <> struct pair_of<float> { typedef sb_complexf type; };
template <> struct pair_of<double> { typedef sb_complex type; };

template <class Z> SB_ANYWHERE Z &some();
template <class Z, class = void> struct real_of {};
template <> struct real_of<sb_complexf> { typedef float type; };
template <> struct real_of<sb_complex> { typedef double type; };
template <template <class> class Z, class T>
struct real_of<Z<T>, decltype(void(some<Z<T>>().imag()))> { typedef T type; };
template <class Z> using real = typename real_of<Z>::type;

template <class T, class U> struct same {};
template <class T> struct same<T, T> { typedef T type; };
template <class Z, class W> using both_real = typename same<real<Z>, real<W>>::type;

template <class Z> union storage {
  Z whole;
  SB_ANYWHERE storage() {}
};

template <class Z, class T> SB_FUNCTION Z join(T re, T im) {
  static_assert(sizeof(Z) == 2 * sizeof(T), "a complex number is two reals");
  storage<Z> z;
  reinterpret_cast<T *>(&z.whole)[0] = re;
  reinterpret_cast<T *>(&z.whole)[1] = im;
  return z.whole;
}

template <class Z> SB_FUNCTION typename pair_of<real<Z>>::type parts(const Z &z) {
  static_assert(sizeof(Z) == 2 * sizeof(real<Z>), "a complex number is two reals");
  return {reinterpret_cast<const real<Z> *>(&z)[0], reinterpret_cast<const real<Z> *>(&z)[1]};
}
}
using detail::parts;
}

struct sb_complexf {
  float re, im;
  template <template <class> class Z, class = sb::detail::real<Z<float>>>
  SB_ANYWHERE operator Z<float>() const { return sb::detail::join<Z<float>>(re, im); }
};

struct sb_complex {
  double re, im;
  template <template <class> class Z, class = sb::detail::real<Z<double>>>
  SB_ANYWHERE operator Z<double>() const { return sb::detail::join<Z<double>>(re, im); }
};
}
#endif
