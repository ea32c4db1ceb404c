// The MEX gateway to samebits_backproject_profiles. samebits_backproject.m is its help.

#include "arguments.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROFILES, F0, R0, X, Y, Z, NX, NY, DF, LEFT, RIGHT, BOTTOM, TOP, FIRST_BIN, TOTAL_BINS };

// The library's limits. Checking them here names the argument, and counts its elements from 1.
#define MOST_METRES 1e10
#define MOST_HERTZ 1e16
#define MOST_A_SIDE 0x1p20
#define MOST_PIXELS 0x1p33
#define MOST_VALUE 1e36f
// Beyond this, a double cannot count bins.
#define MOST_BINS 0x1p53

typedef struct {
    char name[TEXT_SIZE];
    size_t threads;
} device_choice;

// Raises the library's last error.
static void fail_with(samebits_status status) {
    const char *name = status == SAMEBITS_ERROR_DEVICE     ? "Device"
                       : status == SAMEBITS_ERROR_MEMORY   ? "memory"
                       : status == SAMEBITS_ERROR_ARGUMENT ? "limit"
                                                           : "internal";
    fail(name, "%s", samebits_message());
}

// Starting a GPU and compiling its kernels is slow, so the last few devices stay open.
static const samebits_device *cached_device(const device_choice *choice) {
    enum { KEPT = 8 };
    static struct {
        device_choice choice;
        samebits_device *device;
    } kept[KEPT];
    static size_t oldest;

    for (size_t k = 0; k < KEPT; k++)
        if (kept[k].device && kept[k].choice.threads == choice->threads && !strcmp(kept[k].choice.name, choice->name))
            return kept[k].device;
    // `clear mex` must not unload the code that the library's threads are running.
    if (!mexIsLocked())
        mexLock();
    samebits_device *device;
    if (samebits_device_open(choice->name, choice->threads, &device) != SAMEBITS_OK)
        fail("Device", "`Device`: %s", samebits_message());
    samebits_device_close(kept[oldest].device);
    kept[oldest].choice = *choice;
    kept[oldest].device = device;
    oldest = (oldest + 1) % KEPT;
    return device;
}

static void read_options(int count, const mxArray *pairs[], device_choice *device, samebits_phase_reference *phase) {
    const char *usual = getenv("SAMEBITS_DEVICE");
    snprintf(device->name, TEXT_SIZE, "%s", usual && *usual ? usual : "auto");
    for (int k = 0; k < count; k += 2) {
        char name[TEXT_SIZE], value[TEXT_SIZE];
        read_text(pairs[k], "option", name);
        if (k + 1 == count)
            fail("option", "the option '%s' has no value", name);
        if (!strcmp(name, "device")) {
            read_text(pairs[k + 1], "Device", device->name);
        } else if (!strcmp(name, "threads")) {
            device->threads = whole_number(pairs[k + 1], "Threads", 1, 1024);
        } else if (!strcmp(name, "phasereference")) {
            read_text(pairs[k + 1], "PhaseReference", value);
            if (strcmp(value, "absolute") && strcmp(value, "r0"))
                fail("PhaseReference", "`PhaseReference` must be 'absolute' or 'r0', but is '%s'", value);
            *phase = strcmp(value, "r0") ? SAMEBITS_PHASE_REFERENCE_ABSOLUTE : SAMEBITS_PHASE_REFERENCE_R0;
        } else {
            fail("option", "'%s' is not an option; use 'Device', 'Threads' or 'PhaseReference'", name);
        }
    }
}

static samebits_pulses read_pulses(const mxArray *in[], size_t count) {
    double *f0 = each_pulse(in[F0], "f0", count, 1, 0, MOST_HERTZ);
    double *r0 = each_pulse(in[R0], "r0", count, 1, -2 * MOST_METRES, 2 * MOST_METRES);
    double *x = each_pulse(in[X], "x", count, 0, -MOST_METRES, MOST_METRES);
    double *y = each_pulse(in[Y], "y", count, 0, -MOST_METRES, MOST_METRES);
    double *z = each_pulse(in[Z], "z", count, 0, -MOST_METRES, MOST_METRES);
    double step = real_number(in[DF], "df", 0, MOST_HERTZ);
    if (step == 0)
        fail("df", "`df` must be positive, but is 0");
    double *df = mxMalloc(count * sizeof *df), *tx = mxMalloc(3 * count * sizeof *tx);
    for (size_t k = 0; k < count; k++) {
        df[k] = step;
        tx[3 * k] = x[k], tx[3 * k + 1] = y[k], tx[3 * k + 2] = z[k];
    }
    samebits_pulses pulses = {.struct_size = sizeof pulses, .count = count, .f0 = f0, .df = df, .tx = tx, .r0 = r0};
    return pulses;
}

// The library has refused something. If it is a value of the profiles, this says which, counting from 1.
static void blame_profiles(const samebits_complexf *profiles, size_t bins, size_t pulses) {
    for (size_t k = 0; k < bins * pulses; k++)
        if (!(fabsf(profiles[k].re) <= MOST_VALUE && fabsf(profiles[k].im) <= MOST_VALUE))
            fail("profiles", "`profiles` must be finite and within %g, but its element (%zu, %zu) is %g%+gi",
                 MOST_VALUE, k % bins + 1, k / bins + 1, profiles[k].re, profiles[k].im);
}

// From C's rows to MATLAB's columns.
static mxArray *to_matrix(const samebits_complexf *image, size_t nx, size_t ny) {
    // Rows are taken a few at a time, so that reads and writes both stay in the cache.
    enum { BAND = 32 };
    // Octave 7 would give an interleaved matrix half the memory that it needs, so this one gets its own.
    mxArray *matrix = mxCreateNumericMatrix(0, 0, mxSINGLE_CLASS, mxCOMPLEX);
#if MX_HAS_INTERLEAVED_COMPLEX
    float *re = mxMalloc(2 * nx * ny * sizeof *re), *im = re + 1;
    size_t step = 2;
    mxSetComplexSingles(matrix, (mxComplexSingle *)re);
#else
    float *re = mxMalloc(nx * ny * sizeof *re), *im = mxMalloc(nx * ny * sizeof *im);
    size_t step = 1;
    mxSetData(matrix, re);
    mxSetImagData(matrix, im);
#endif
    mxSetM(matrix, (mwSize)ny);
    mxSetN(matrix, (mwSize)nx);
    for (size_t top = 0; top < ny; top += BAND)
        for (size_t column = 0; column < nx; column++)
            for (size_t row = top; row < ny && row < top + BAND; row++) {
                re[step * (column * ny + row)] = image[row * nx + column].re;
                im[step * (column * ny + row)] = image[row * nx + column].im;
            }
    return matrix;
}

void mexFunction(int outputs, mxArray *out[], int inputs, const mxArray *in[]) {
    int positional = inputs < FIRST_BIN ? inputs : FIRST_BIN;
    while (positional < inputs && !is_text(in[positional]))
        positional++;
    if (positional != FIRST_BIN && positional != TOTAL_BINS + 1)
        fail("nargin", "needs 13 or 15 arguments before any options, but was given %d: (profiles, f0, r0, x, y, z, "
                       "Nx, Ny, df, left, right, bottom, top), and then both or neither of first_bin and total_bins",
             positional);
    if (outputs > 1)
        fail("nargout", "gives one output, but was asked for %d", outputs);

    const samebits_complexf *profiles = read_profiles(in[PROFILES]);
    size_t bins = mxGetM(in[PROFILES]), count = mxGetN(in[PROFILES]);
    // The profile of a lone pulse may be a row.
    if (bins == 1 && mxGetNumberOfElements(in[X]) == 1)
        bins = count, count = 1;
    samebits_pulses pulses = read_pulses(in, count);
    size_t nx = whole_number(in[NX], "Nx", 1, MOST_A_SIDE);
    size_t ny = whole_number(in[NY], "Ny", 1, fmin(MOST_A_SIDE, floor(MOST_PIXELS / (double)nx)));
    const char *sides[] = {"left", "right", "bottom", "top"};
    double extent[4];
    for (int k = 0; k < 4; k++)
        extent[k] = real_number(in[LEFT + k], sides[k], -MOST_METRES, MOST_METRES);

    samebits_profile_options options = {.struct_size = sizeof options};
    if (positional > FIRST_BIN) {
        options.total_bins = whole_number(in[TOTAL_BINS], "total_bins", (double)bins, MOST_BINS);
        options.first_bin = whole_number(in[FIRST_BIN], "first_bin", 0, (double)(options.total_bins - bins));
    }
    device_choice choice = {.threads = 0};
    read_options(inputs - positional, in + positional, &choice, &options.phase_reference);

    const samebits_device *device = cached_device(&choice);
    samebits_complexf *image = mxMalloc(nx * ny * sizeof *image);
    samebits_status status =
        samebits_backproject_profiles(device, &pulses, bins, profiles, extent, nx, ny, &options, image);
    if (status == SAMEBITS_ERROR_ARGUMENT)
        blame_profiles(profiles, bins, count);
    if (status != SAMEBITS_OK)
        fail_with(status);
    out[0] = to_matrix(image, nx, ny);
    // Octave copies the result before it frees what is left.
    mxFree(image);
}
