#if defined(__CUDA_ARCH__) || (defined(SB_OPENCL) && defined(__NV_CL_C_VERSION))
#define SB_PTX 1
#else
#define sb_neg32(a) (-(a))
#define sb_eq32(a, b) ((a) == (b))
#define sb_lt32(a, b) ((a) < (b))
#define sb_le32(a, b) ((a) <= (b))
#define sb_widen32(a) ((double)(a))
#define sb_narrow64(a) ((float)(a))
#endif

// The operations in device code. No product may fuse with a sum, even if the caller wrote one of
// the two, and the caller's own code must keep its freedom to.
#ifdef SB_DEVICE_CODE

#ifdef SB_OPENCL
#define sb_bits32 as_uint
#define sb_real32(bits) as_float((uint)(bits))
#define sb_bits64 as_ulong
#define sb_real64(bits) as_double((ulong)(bits))
#else
#define sb_bits32 __float_as_uint
#define sb_real32 __uint_as_float
#define sb_bits64(x) ((sb_u64)__double_as_longlong(x))
#define sb_real64(bits) __longlong_as_double((sb_i64)(bits))
#endif
#define sb_keep32(x) (x)
#define sb_keep64(x) (x)

#ifdef SB_PTX
// NVIDIA's assembler fuses whatever names no rounding. The compiler's options reach no `asm`, not
// even -ftz=true, which CuPy always passes and which would change comparisons too.
#define SB_PTX1(T, name, op, out, in) \
  SB_FUNCTION T name(T a) { T y; asm(op " %0, %1;" : out(y) : in(a)); return y; }
#define SB_PTX2(T, name, op, out, in) \
  SB_FUNCTION T name(T a, T b) { T y; asm(op " %0, %1, %2;" : out(y) : in(a), in(b)); return y; }
#define SB_OPERATIONS(T, N, out, in) \
  SB_PTX2(T, sb_add##N, "add.rn.f" #N, out, in) \
  SB_PTX2(T, sb_sub##N, "sub.rn.f" #N, out, in) \
  SB_PTX2(T, sb_mul##N, "mul.rn.f" #N, out, in) \
  SB_PTX2(T, sb_div##N, "div.rn.f" #N, out, in) \
  SB_PTX1(T, sb_sqrt##N, "sqrt.rn.f" #N, out, in) \
  SB_PTX1(T, sb_abs##N, "abs.f" #N, out, in) \
  SB_PTX1(T, sb_floor##N, "cvt.rmi.f" #N ".f" #N, out, in) \
  SB_PTX1(T, sb_ceil##N, "cvt.rpi.f" #N ".f" #N, out, in) \
  SB_PTX1(T, sb_trunc##N, "cvt.rzi.f" #N ".f" #N, out, in) \
  SB_PTX1(T, sb_rint##N, "cvt.rni.f" #N ".f" #N, out, in) \
  SB_FUNCTION T sb_fma##N(T a, T b, T c) { \
    T y; asm("fma.rn.f" #N " %0, %1, %2, %3;" : out(y) : in(a), in(b), in(c)); return y; \
  }
#define SB_APPROXIMATE(name, ptx, opencl) SB_PTX1(float, name, ptx ".approx.f32", "=f", "f")
#define SB_COMPARISON(op) \
  SB_FUNCTION int sb_##op##32(float a, float b) { \
    int y; \
    asm("{ .reg .pred p; setp." #op ".f32 p, %1, %2; selp.s32 %0, 1, 0, p; }" : "=r"(y) : "f"(a), "f"(b)); \
    return y; \
  }
SB_COMPARISON(eq)
SB_COMPARISON(lt)
SB_COMPARISON(le)
SB_PTX1(float, sb_neg32, "neg.f32", "=f", "f")
#ifdef SB_HAS_DOUBLE
SB_FUNCTION double sb_widen32(float a) { double y; asm("cvt.f64.f32 %0, %1;" : "=d"(y) : "f"(a)); return y; }
SB_FUNCTION float sb_narrow64(double a) { float y; asm("cvt.rn.f32.f64 %0, %1;" : "=f"(y) : "d"(a)); return y; }
#endif
#else
// In a function's body, the pragma ends with it.
#define SB_UNFUSED(T, name, op) \
  SB_FUNCTION T name(T a, T b) { _Pragma("OPENCL FP_CONTRACT OFF") return a op b; }
#define SB_BUILT_IN(T, name, built_in) SB_FUNCTION T name(T a) { return built_in(a); }
#define SB_OPERATIONS(T, N, out, in) \
  SB_UNFUSED(T, sb_add##N, +) \
  SB_UNFUSED(T, sb_sub##N, -) \
  SB_UNFUSED(T, sb_mul##N, *) \
  SB_UNFUSED(T, sb_div##N, /) \
  SB_BUILT_IN(T, sb_sqrt##N, sqrt) \
  SB_BUILT_IN(T, sb_abs##N, fabs) \
  SB_BUILT_IN(T, sb_floor##N, floor) \
  SB_BUILT_IN(T, sb_ceil##N, ceil) \
  SB_BUILT_IN(T, sb_trunc##N, trunc) \
  SB_BUILT_IN(T, sb_rint##N, rint) \
  SB_FUNCTION T sb_fma##N(T a, T b, T c) { return fma(a, b, c); }
#define SB_APPROXIMATE(name, ptx, opencl) SB_BUILT_IN(float, name, opencl)
#endif

SB_OPERATIONS(float, 32, "=f", "f")
#ifdef SB_HAS_DOUBLE
SB_OPERATIONS(double, 64, "=d", "d")
#endif
SB_APPROXIMATE(sb_approximate_sin32, "sin", native_sin)
SB_APPROXIMATE(sb_approximate_cos32, "cos", native_cos)
SB_APPROXIMATE(sb_approximate_exp32, "ex2", native_exp2)
SB_APPROXIMATE(sb_approximate_log32, "lg2", native_log2)
SB_APPROXIMATE(sb_approximate_sqrt32, "sqrt", native_sqrt)
SB_APPROXIMATE(sb_approximate_rsqrt32, "rsqrt", native_rsqrt)
SB_APPROXIMATE(sb_approximate_recip32, "rcp", native_recip)
#endif
