#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "planning.h"
#include "util/units.h"

enum { TRIALS = 20000 };

static void integers_are_exact_or_refused(void **state)
{
    (void)state;
    struct error error;
    int64_t value;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        const int64_t most = INT64_MAX >> draw(&seed, 0, 62),
                      number = draw(&seed, 0, most) * (trial % 2 ? 1 : -1);
        AUTO_FREE char *plain = xformat("%" PRId64, number), *shifted = xformat("%" PRId64 "00e-2", number);
        assert_int_equal(parse_integer(plain, &value, &error), 0);
        assert_int_equal(value, number);
        assert_int_equal(parse_integer(shifted, &value, &error), 0);
        assert_int_equal(value, number);
        AUTO_FREE char *fraction = xformat("%" PRId64 ".5", number);
        assert_int_equal(parse_integer(fraction, &value, &error), -1);
        AUTO_FREE char *huge = xformat("%" PRIu64, (uint64_t)INT64_MAX + 1 + (uint64_t)llabs(number));
        assert_int_equal(parse_integer(huge, &value, &error), -1);
    }
    static const char *const wrong[] = {"",      "-",   "1e",   "1 2", "0x", "0x8000000000000000",
                                        "1,000", "nan", "1e999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(parse_integer(wrong[i], &value, &error), -1);
}

static void sizes_are_exact_or_refused(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int64_t bytes;
    } units[] = {{"kB", 1000},     {"mb", 1000000},  {" GB", 1000000000}, {"TB", 1000000000000},
                 {"KiB", 1 << 10}, {"mib", 1 << 20}, {" G", 1 << 30},     {"TiB", INT64_C(1) << 40}};
    struct error error;
    int64_t bytes;
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        const int64_t whole = draw(&seed, 0, INT64_MAX >> draw(&seed, 5, 62)),
                      thousandths = draw(&seed, 0, 999);
        const size_t unit = (size_t)draw(&seed, 0, COUNT_OF(units) - 1);
        int64_t expected;
        const bool overflows =
            __builtin_mul_overflow(whole, units[unit].bytes, &expected) ||
            __builtin_add_overflow(expected, units[unit].bytes * thousandths / 1000, &expected);
        AUTO_FREE char *text = xformat("%" PRId64 ".%03" PRId64 "%s", whole, thousandths, units[unit].name);
        assert_int_equal(parse_bytes(text, &bytes, &error), overflows ? -1 : 0);
        assert_true(overflows || bytes == expected);
    }
    static const char *const wrong[] = {"", "GiB", "-1MiB", "1.5", "1,5GiB", "1 GiBs", "1GiB 2", "50%"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(parse_bytes(wrong[i], &bytes, &error), -1);
}

static void slurm_times_read_back(void **state)
{
    (void)state;
    struct error error;
    int64_t seconds;
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS; trial++) {
        const int64_t expected = draw(&seed, 0, INT64_C(1) << draw(&seed, 0, 26));
        assert_int_equal(parse_slurm_time(label_slurm_time(expected).text, &seconds, &error), 0);
        assert_int_equal(seconds, expected);
    }
    static const struct {
        const char *text;
        int64_t seconds;
    } forms[] = {{"90", 5400},   {"2:03", 123},     {"1:02:03", 3723},
                 {"1-2", 93600}, {"1-2:03", 93780}, {"0-0:19:59", 1199}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_int_equal(parse_slurm_time(forms[i].text, &seconds, &error), 0);
        assert_int_equal(seconds, forms[i].seconds);
    }
    static const char *const wrong[] = {"", "1:", "-1", "1.5", "1:2-3", "1:2:3:4", "1-2:3:4:5", "9999999999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(parse_slurm_time(wrong[i], &seconds, &error), -1);
}

static void spans_shares_and_reals_read_back(void **state)
{
    (void)state;
    struct error error;
    double value;
    uint64_t seed = 4;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double real = ldexp((double)draw(&seed, 1, INT64_C(1) << 53), (int)draw(&seed, -80, -30));
        assert_int_equal(parse_real(label_real(real).text, &value, &error), 0);
        assert_true(value == real);
        assert_int_equal(parse_seconds(label_seconds(real).text, &value, &error), 0);
        assert_true(fabs(value - real) <= 0.0051 * real || real < 1e-9);

        AUTO_FREE char *percent = xformat("%g%%", (double)draw(&seed, 1, 99999) / 100);
        assert_int_equal(parse_share(percent, &value, &error), 0);
        assert_string_equal(label_share(value).text, percent);
    }
    assert_int_equal(parse_seconds("1.5min", &value, &error), 0);
    assert_true(value == 90);
    assert_int_equal(parse_seconds("-1s", &value, &error), -1);
    assert_int_equal(parse_seconds("2 days", &value, &error), -1);
    assert_int_equal(parse_share("0%", &value, &error), -1);
    assert_int_equal(parse_real("0x10", &value, &error), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_exact_or_refused),
        cmocka_unit_test(sizes_are_exact_or_refused),
        cmocka_unit_test(slurm_times_read_back),
        cmocka_unit_test(spans_shares_and_reals_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
