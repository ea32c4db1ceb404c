// Simulates the echoes of one target with the array functions, images them, and writes target.png.

#include <libsamebits.h>
#include <stdio.h>
#include <stdlib.h>

enum { PULSES = 128, SAMPLES = 128 };

static void check(samebits_status status) {
    if (status != SAMEBITS_OK) {
        fprintf(stderr, "error: %s\n", samebits_message());
        exit(1);
    }
}

int main(int argc, char **argv) {
    samebits_device *device;
    check(samebits_device_open(argc > 1 ? argv[1] : NULL, 0, &device));
    printf("samebits %s on %s\n", samebits_version(), samebits_device_name(device));

    // A straight track, and the range from each of its points to a target at (2, -3, 0).
    static double f0[PULSES], df[PULSES], r0[PULSES], tx[PULSES][3], range[PULSES];
    for (int p = 0; p < PULSES; p++) {
        f0[p] = 9.6e9, df[p] = 4e6, r0[p] = 5000;
        tx[p][0] = 2.0 * (p - PULSES / 2), tx[p][1] = -4000, tx[p][2] = 3000;
        double dx = tx[p][0] - 2, dy = tx[p][1] + 3, dz = tx[p][2];
        range[p] = dx * dx + dy * dy + dz * dz;
    }
    check(samebits_sqrt(device, SAMEBITS_PRECISE, PULSES, range, range));

    static float turns[PULSES * SAMPLES];
    static samebits_complexf signal[PULSES * SAMPLES];
    for (int p = 0; p < PULSES; p++)
        for (int k = 0; k < SAMPLES; k++)
            turns[p * SAMPLES + k] = (float)(-2 * (f0[p] + k * df[p]) * (range[p] - r0[p]) / 299792458);
    check(samebits_phasorf(device, SAMEBITS_FAST, PULSES * SAMPLES, turns, signal));

    samebits_pulses pulses = {.struct_size = sizeof pulses, .count = PULSES, .f0 = f0, .df = df, .tx = tx[0], .r0 = r0};
    double extent[] = {-8, 8, -8, 8};
    samebits_form_options options = {.struct_size = sizeof options, .extent = extent, .spacing = 0.1};
    samebits_image *image;
    check(samebits_form(device, &pulses, SAMPLES, signal, -1, &options, &image));
    fputs(image->remarks, stderr);

    samebits_complexf target = image->pixels[50 * image->nx + 100];
    printf("%zu x %zu pixels; the target is %.3f\n", image->nx, image->ny, target.re);
    check(samebits_image_save(image, "target.png"));

    samebits_image_free(image);
    samebits_device_close(device);
    return 0;
}
