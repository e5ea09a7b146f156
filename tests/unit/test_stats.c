#include "scratch_run.h"

#include <math.h>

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

/* Simulated noise, skewed as timings are, around a median of 1. Stopping early costs a little coverage. */
static void the_interval_at_the_stop_holds_the_true_median(void **state)
{
    (void)state;
    enum { TRIALS = 2000, MOST = 1536 };
    size_t held = 0;
    uint64_t draws = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[MOST];
        size_t count = 0;
        do {
            const double uniform = ((double)(hash_number(HASH_START, draws++) >> 11) + 0.5) * 0x1p-53;
            values[count++] = 1 + 0.05 * (-log(uniform) - M_LN2);
        } while (count < MOST && !stats_may_stop(values, count, 0.01));
        const struct summary summary = stats_summarise(values, count);
        held += summary.low <= 1 && 1 <= summary.high;
    }
    assert_in_range(held, TRIALS * 93 / 100, TRIALS - 1);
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
