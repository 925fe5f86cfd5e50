#include "plot/axis.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TICK_DIGITS 7
#define OFFSET_BEYOND 1e5 /* steps from 0, where labels would grow too long */
#define ROUNDING (64 * DBL_EPSILON)
#define SLACK 1e-9 /* of a step, so that a tick at an end is not lost to rounding */

double within_plot_limit(double value)
{
    return fabs(value) > PLOT_LIMIT ? copysign(PLOT_LIMIT, value) : value;
}

void range_include(struct range *range, double value)
{
    range->low = fmin(range->low, within_plot_limit(value));
    range->high = fmax(range->high, within_plot_limit(value));
}

struct range range_padded(struct range range, double fraction)
{
    if (range.low > range.high)
        return (struct range){ -1, 1 };
    double size = fmax(fabs(range.low), fabs(range.high));
    double margin = fraction * range_width(range);
    if (range_width(range) <= fmax(ROUNDING * size, 1 / PLOT_LIMIT))
        margin = size > 1 / PLOT_LIMIT ? size / 2 : 1;
    return (struct range){ within_plot_limit(range.low - margin),
                           within_plot_limit(range.high + margin) };
}

double range_width(struct range range)
{
    return range.high - range.low;
}

double range_at(struct range range, double fraction)
{
    return fraction == 1 ? range.high : range.low + fraction * range_width(range);
}

struct axis logarithmic_axis(struct range range, bool has_zero, const char *title)
{
    double low = floor(log10(fmax(range.low, 1 / PLOT_LIMIT)) - 0.01);
    double high = fmax(ceil(log10(range.high) + 0.01), low + 1);
    if (has_zero)
        low -= ceil((high - low) / 10);
    return (struct axis){ { pow(10, fmax(low, -307)), pow(10, high) }, title, true, has_zero };
}

double axis_fraction(const struct axis *axis, double value)
{
    struct range range = axis->range;
    value = within_plot_limit(value);
    if (!axis->logarithmic)
        return (value - range.low) / range_width(range);
    return (log(fmax(value, range.low)) - log(range.low)) / (log(range.high) - log(range.low));
}

double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    double leading = least / power - SLACK;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

struct cell number_label(double value, int digits)
{
    struct cell label = rounded_cell(value == 0 ? 0 : value, digits);
    char *exponent = strchr(label.text, 'e');
    if (!exponent)
        return label;
    *exponent = '\0';
    return format_cell("%se%ld", label.text, strtol(exponent + 1, NULL, 10));
}

struct cell offset_title(const char *title, double offset)
{
    return format_cell("%s %s %s", title, offset > 0 ? "-" : "+",
                       number_label(fabs(offset), DBL_DIG).text);
}

static void add_tick(struct ticks *ticks, double value, struct cell label)
{
    if (ticks->count == MAX_TICKS)
        return;
    ticks->values[ticks->count] = value;
    ticks->labels[ticks->count++] = label;
}

static bool needs_exponent(double least, double greatest)
{
    return least < 1e-4 * (1 - SLACK) || greatest >= 1e6 * (1 - SLACK);
}

/* The ticks of one axis all have an exponent, or all do without. */
static struct cell tick_label(double value, bool with_exponent)
{
    if (value == 0 || !with_exponent)
        return number_label(value, TICK_DIGITS);
    int exponent = (int)floor(log10(fabs(value)) + SLACK);
    struct cell leading = number_label(value / pow(10, exponent), TICK_DIGITS);
    return exponent ? format_cell("%se%d", leading.text, exponent) : leading;
}

static void linear_ticks(struct ticks *ticks, const struct axis *axis, int intervals)
{
    struct range range = axis->range;
    double step = round_step(range_width(range) / intervals);
    double offset = 0;
    if (fabs(range.low) > OFFSET_BEYOND * step) {
        offset = 10 * step * floor(range.low / (10 * step) + SLACK);
        ticks->title = offset_title(axis->title, offset);
    }
    double first = ceil((range.low - offset) / step - SLACK);
    double last = floor((range.high - offset) / step + SLACK);
    bool with_exponent = needs_exponent(step, fmax(-first, last) * step);
    for (int k = 0; k < MAX_TICKS && first + k <= last; k++)
        add_tick(ticks, offset + (first + k) * step, tick_label((first + k) * step, with_exponent));
}

static void logarithmic_ticks(struct ticks *ticks, const struct axis *axis, int intervals)
{
    int first = (int)ceil(log10(axis->range.low) - SLACK);
    int last = (int)floor(log10(axis->range.high) + SLACK);
    int step = (int)round_step(fmax((double)(last - first) / intervals, 1));
    if (axis->zero_at_low) {
        add_tick(ticks, axis->range.low, text_cell("0"));
        first += (step + 1) / 2;
    }
    bool with_exponent = needs_exponent(pow(10, first), pow(10, last));
    for (int power = first; power <= last; power++)
        if (power % step == 0)
            add_tick(ticks, pow(10, power), tick_label(pow(10, power), with_exponent));
}

void axis_ticks(struct ticks *ticks, const struct axis *axis, int intervals)
{
    ticks->count = 0;
    ticks->title = text_cell(axis->title);
    if (axis->logarithmic)
        logarithmic_ticks(ticks, axis, intervals);
    else
        linear_ticks(ticks, axis, intervals);
}
