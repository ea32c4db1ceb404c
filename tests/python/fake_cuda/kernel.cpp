// Enough of OpenCL C to run one of our kernels.
#include <ucontext.h>
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
#define __kernel static
#define __global
#define __constant const
#define restrict
#define __local
#define get_group_id(axis) (axis == !IN_BLOCKS ? line : 0)
#define get_local_id(axis) element
#define barrier(fences) swapcontext(&threads[element], &block)
#define upsample(high, low) (ulong(high) << 32 | (low))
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
// A block's threads take turns, each from one barrier to the next.
static ucontext_t block, threads[1024];
#include "k.inc"

template <class... T> static void keep(void (*)(T...), void **from, ulong *to) {
    ((*(T *)to++ = *(T *)*from++), ...);
}

template <class... T> struct Call {
    Call(T... values) { ENTRY(values...); }
};

// Braces evaluate their arguments in order.
template <class... T> static void call(void (*)(T...), ulong *next) { Call<T...>{*(T *)next++...}; }

static ulong *arguments;
static uint finished;
static void thread() { call(ENTRY, arguments), finished++; }

static void run_block(uint count) {
    static char stacks[1024][1 << 17];
    for (element = 0; element < count; element++) {
        getcontext(&threads[element]);
        threads[element].uc_stack = {.ss_sp = stacks[element], .ss_size = sizeof *stacks};
        threads[element].uc_link = &block;
        makecontext(&threads[element], thread, 0);
    }
    for (finished = 0; finished < count;)
        for (element = 0; element < count; element++) swapcontext(&block, &threads[element]);
}

static void run(ulong *values) {
    for (arguments = values, line = 0; line < (uint)values[0]; line++)
        if (IN_BLOCKS) run_block(values[1]);
        else for (element = 0; element < (uint)values[1]; element++) thread();
}

struct Kernel { void (*run)(ulong *); void (*keep)(void **, ulong *); };
Kernel kernel = {run, [](void **from, ulong *to) { keep(ENTRY, from, to); }};
