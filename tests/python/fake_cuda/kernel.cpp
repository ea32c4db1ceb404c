// Enough of OpenCL C to run one of our kernels.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
#define __kernel static
#define __global
#define __constant const
#define restrict
#define get_group_id(axis) (axis == 1 ? line : 0)
#define get_num_groups(axis) 1
#define get_global_id(axis) element
#define convert_int(x) int(x)
#define TYPE(T) \
    template <class S> T as_##T(S x) { return __builtin_bit_cast(T, x); } \
    struct T##2 { T s0, s1; }; \
    struct T##4 { T s0, s1, s2, s3; };
TYPE(float) TYPE(double) TYPE(int) TYPE(uint) TYPE(long) TYPE(ulong)
#define MATH(name) \
    template <class... T> static float name(float x, T... y) { return __builtin_##name##f(x, y...); } \
    template <class... T> static double name(double x, T... y) { return __builtin_##name(x, y...); }
MATH(fabs) MATH(sqrt) MATH(floor) MATH(ceil) MATH(trunc) MATH(rint) MATH(fma)
template <class T> T min(T a, T b) { return a < b ? a : b; }
template <class T> T max(T a, T b) { return a < b ? b : a; }

static uint line, element;
#include "k.inc"

template <class... T> static void keep(void (*)(T...), void **from, ulong *to) {
    ((*(T *)to++ = *(T *)*from++), ...);
}

template <class... T> struct Call {
    Call(T... values) { ENTRY(values...); }
};

// Braces evaluate their arguments in order.
template <class... T> static void run(void (*)(T...), ulong *values) {
    for (line = 0; line < (uint)values[0]; line++)
        for (element = 0; element < (uint)values[1]; element++) {
            ulong *next = values;
            Call<T...>{*(T *)next++...};
        }
}

struct Kernel { void (*run)(ulong *); void (*keep)(void **, ulong *); };
Kernel kernel = {[](ulong *values) { run(ENTRY, values); },
                 [](void **from, ulong *to) { keep(ENTRY, from, to); }};
