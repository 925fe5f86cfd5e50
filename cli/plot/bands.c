#include "plot/bands.h"

#include "plot/quantiles.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define CROWDING 1.6    /* the power by which quantiles crowd toward the best end */
#define LEAST_RISE 0.01 /* from one level to the next, as a part of its height above the best */
#define ROUNDING (256 * DBL_EPSILON)
#define KEY_DIGITS 6

/* In pixels. */
#define KEY_GAP 16.0
#define KEY_BAR_WIDTH 14.0

/* Each band then covers a fair share of the picture, however wide the range of the values. */
static void take_quantiles(struct bands *bands, const double *sorted, size_t count)
{
    double marks[MAX_LEVELS + 2] = { sorted[0] };
    size_t kept = 1;
    for (int k = 1; k <= MAX_LEVELS; k++) {
        double value = quantile(sorted, count, pow((double)k / (MAX_LEVELS + 1), CROWDING));
        double least = fmax(LEAST_RISE * (value - sorted[0]), ROUNDING * fabs(value));
        if (value - marks[kept - 1] > least && value < sorted[count - 1])
            marks[kept++] = value;
    }
    marks[kept] = sorted[count - 1];
    for (size_t k = 1; k < kept; k++) {
        double room = fmin(fmin(marks[k] - marks[k - 1], marks[k + 1] - marks[k]), fabs(marks[k]));
        double unit = pow(10, floor(log10(fmax(0.8 * room, DBL_MIN))));
        bands->levels[bands->count++] = unit * round(marks[k] / unit);
    }
}

static void take_even_steps(struct bands *bands, double low, double high)
{
    double step = round_step((high - low) / MAX_LEVELS);
    double first = floor(low / step + 0.1) + 1;
    bands->count = 0;
    for (int k = 0; k < MAX_LEVELS && (first + k + 0.1) * step < high; k++)
        bands->levels[bands->count++] = (first + k) * step;
}

static void take_levels(struct bands *bands, const double *sorted, size_t count)
{
    double low = sorted[0];
    double high = sorted[count - 1];
    if (high - low <= fmax(ROUNDING * fabs(low), 1 / PLOT_LIMIT))
        return;
    take_quantiles(bands, sorted, count);
    /* Most of the picture is one plateau, which is all that the quantiles saw. */
    if (bands->count < MAX_LEVELS / 2)
        take_even_steps(bands, low, high);
}

bool choose_bands(struct bands *bands, struct grid grid, bool high_is_best)
{
    *bands = (struct bands){ .high_is_best = high_is_best };
    size_t count = (size_t)grid.side * (size_t)grid.side;
    double *sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return false;
    double sign = high_is_best ? -1 : 1;
    for (size_t i = 0; i < count; i++)
        sorted[i] = sign * grid.values[i];
    count = sort_numbers(sorted, count);
    if (count)
        take_levels(bands, sorted, count);
    for (size_t k = 0; k < bands->count; k++)
        bands->levels[k] *= sign;
    bands->count = sort_numbers(bands->levels, bands->count);
    free(sorted);
    return true;
}

/* Band 0 is below every level. */
static struct cell band_attributes(const struct bands *bands, size_t band)
{
    static const double ramp[][3] = {
        { 38, 62, 128 }, { 48, 126, 176 }, { 98, 186, 190 }, { 186, 226, 192 }, { 252, 250, 220 }
    };
    const size_t last = sizeof ramp / sizeof *ramp - 1;
    size_t rank = bands->high_is_best ? bands->count - band : band;
    double place = (double)last * (bands->count ? (double)rank / (double)bands->count : 0.75);
    size_t stop = at_most((size_t)place, last - 1);
    unsigned colour = 0;
    for (int channel = 0; channel < 3; channel++) {
        struct range between = { ramp[stop][channel], ramp[stop + 1][channel] };
        colour = colour << 8 | (unsigned)lround(range_at(between, place - (double)stop));
    }
    return format_cell("class=\"band\" fill=\"#%06x\"", colour);
}

void draw_bands(struct svg *svg, const struct panel *panel, struct grid grid,
                const struct bands *bands)
{
    svg_printf(svg, "<g stroke=\"#123\" stroke-opacity=\"0.25\" stroke-width=\"0.5\">\n");
    for (size_t band = 0; band <= bands->count; band++)
        fill_above(svg, panel, grid, band ? bands->levels[band - 1] : -INFINITY,
                   band_attributes(bands, band).text);
    svg_printf(svg, "</g>\n");
}

/* Levels that differ only far down are labelled by their distance from a round number. */
static double key_offset(const struct bands *bands)
{
    const double *levels = bands->levels;
    for (size_t k = 1; k < bands->count; k++) {
        if (levels[k] - levels[k - 1] < pow(10, 1 - KEY_DIGITS) * fabs(levels[k])) {
            double unit = pow(10, floor(log10(levels[bands->count - 1] - levels[0])));
            return unit * round(levels[0] / unit);
        }
    }
    return 0;
}

void draw_band_key(struct svg *svg, const struct panel *panel, const struct bands *bands)
{
    if (bands->count == 0)
        return;
    struct rectangle box = panel->box;
    struct rectangle bar = { box.left + box.width + KEY_GAP, box.top, KEY_BAR_WIDTH, box.height };
    double step = bar.height / (double)(bands->count + 1);
    double offset = key_offset(bands);
    svg_printf(svg, "<g class=\"key\" font-size=\"11\">\n");
    for (size_t band = 0; band <= bands->count; band++) {
        struct rectangle rest = bar;
        rest.height -= step * (double)band;
        svg_rectangle(svg, rest, band_attributes(bands, band).text);
        if (band)
            svg_text(svg, (struct point){ bar.left + bar.width + 5, bar.top + rest.height + 4 },
                     "class=\"level\"",
                     number_label(bands->levels[band - 1] - offset, KEY_DIGITS).text);
    }
    svg_rectangle(svg, bar, "fill=\"none\" stroke=\"#444\"");
    if (offset == 0)
        svg_text(svg, (struct point){ bar.left, bar.top - 10 }, "", "value");
    else
        svg_text(svg, (struct point){ bar.left + BAND_KEY_WIDTH - KEY_GAP, bar.top - 10 },
                 "text-anchor=\"end\"", offset_title("value", offset).text);
    svg_printf(svg, "</g>\n");
}
