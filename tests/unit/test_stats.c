#include "scratch_run.h"

#include <math.h>

#include "record/measure.h"
#include "record/stats.h"
#include "util/hash.h"
#include "util/mem.h"

static void summary_of_known_values(void **state)
{
    (void)state;
    const double values[] = {9, 2, 4, NAN, 4, 4, 5, 5, 7};
    const struct summary summary = stats_summarise(values, COUNT_OF(values));
    assert_true(summary.median == 4.5 && summary.mean == 5 && summary.min == 2 && summary.max == 9);
    assert_true(fabs(summary.stddev - sqrt(32.0 / 7)) < 1e-15);
    assert_true(stats_summarise(values, 3).median == 4);
}

static void too_few_values_give_nan(void **state)
{
    (void)state;
    const double values[] = {1, 1, 1, 1, 1};
    assert_true(isnan(stats_summarise(NULL, 0).median));
    assert_true(isnan(stats_summarise(values, 1).stddev));
    const struct summary five = stats_summarise(values, 5);
    assert_true(isnan(five.low) && isnan(five.high));
    assert_false(stats_precise(&five, 1));
}

/* The ranks were worked out from the binomial distribution in exact integers. */
static void the_interval_has_the_binomial_ranks(void **state)
{
    (void)state;
    static const size_t ranks[][2] = {{6, 1},  {8, 1},    {9, 2},      {12, 3},
                                      {20, 6}, {100, 40}, {1000, 469}, {5000, 2431}};
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        const size_t count = ranks[i][0];
        AUTO_FREE double *values = xcalloc(count, sizeof *values);
        for (size_t j = 0; j < count; j++)
            values[j] = (double)(count - j);
        const struct summary summary = stats_summarise(values, count);
        assert_int_equal(summary.low, ranks[i][1]);
        assert_int_equal(summary.high, count + 1 - ranks[i][1]);
    }
}

static void sampling_stops_only_when_the_count_has_doubled(void **state)
{
    (void)state;
    double steady[30];
    for (size_t count = 1; count <= COUNT_OF(steady); count++) {
        steady[count - 1] = 1;
        assert_int_equal(stats_may_stop(steady, count, 0.01), count == 6 || count == 12 || count == 24);
    }
    steady[0] = 1.02;
    assert_false(stats_may_stop(steady, 6, 0.01));
    assert_true(stats_may_stop(steady, 12, 0.01));
}

/* Noise that is skewed as timings are, with a median of 0, from a uniform number. */
static double exponential(double uniform)
{
    return -log(uniform) - M_LN2;
}

static double heavy_tail(double uniform)
{
    return pow(2 * uniform, -1 / 1.5) - 1;
}

static double with_stalls(double uniform)
{
    return uniform > 0.9 ? 100 * uniform : uniform - 0.5;
}

enum { TRIALS = 2000 };

/* In how many trials the interval holds the true median, 1, at the moment that the runner would stop. */
static size_t coverage(double (*noise)(double), double spread)
{
    const struct measure measure = {.precision = 0.01, .max_time = 400};
    size_t held = 0;
    uint64_t draws = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        AUTO_SAMPLES samples = {0};
        for (double spent = 0; !measure_enough(&measure, &samples, spent);) {
            const double uniform = ((double)(hash_number(HASH_START, draws++) >> 11) + 0.5) * 0x1p-53;
            const double values[SERIES_COUNT] = {[SERIES_TIME] = 1 + spread * noise(uniform)};
            samples_add(&samples, values);
            spent += values[SERIES_TIME];
        }
        const struct summary summary = stats_summarise(samples.series[SERIES_TIME], samples.count);
        held += summary.low <= 1 && 1 <= summary.high;
    }
    return held;
}

/* Stopping early costs a little coverage. The spreads make it stop at once, after a few looks, and on time.
 */
static void the_interval_at_the_stop_holds_the_true_median(void **state)
{
    (void)state;
    double (*const noises[])(double) = {exponential, heavy_tail, with_stalls};
    const double spreads[] = {0.005, 0.02, 0.05, 0.2};
    for (size_t n = 0; n < COUNT_OF(noises); n++) {
        for (size_t s = 0; s < COUNT_OF(spreads); s++) {
            const size_t held = coverage(noises[n], spreads[s]);
            print_message("# noise %zu, spread %g: %.2f%%\n", n, spreads[s], 100.0 * (double)held / TRIALS);
            assert_in_range(held, TRIALS * 93 / 100, TRIALS - 1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summary_of_known_values),
        cmocka_unit_test(too_few_values_give_nan),
        cmocka_unit_test(the_interval_has_the_binomial_ranks),
        cmocka_unit_test(sampling_stops_only_when_the_count_has_doubled),
        cmocka_unit_test(the_interval_at_the_stop_holds_the_true_median),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
