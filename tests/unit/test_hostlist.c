#include "planning.h"
#include "util/hostlist.h"

static void expands(const char *list, const char *expected)
{
    struct error error;
    AUTO_WORDS names = {0};
    AUTO_TEXT joined = {0};
    assert_int_equal(hostlist_expand(list, &names, &error), 0);
    for (size_t i = 0; i < names.count; i++)
        text_add_item(&joined, " ", names.items[i]);
    assert_string_equal(text_get(&joined), expected);
}

static void lists_expand_as_in_slurm(void **state)
{
    (void)state;
    expands("gpu[08-10,7],login", "gpu08 gpu09 gpu10 gpu7 login");
    expands("r[1-2]n[9-10].ib", "r1n9.ib r1n10.ib r2n9.ib r2n10.ib");
    expands("a, b a[1,1]  a", "a b a1");
    expands("", "");
}

static void what_is_no_list_is_refused(void **state)
{
    (void)state;
    static const char *const wrong[] = {"a[",    "a[]", "a]",   "a[2-1]",     "a[x]",
                                        "a[1-]", "a;b", "$(a)", "a[1-99999]", "a[1-200]b[1-200]"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct error error;
        AUTO_WORDS names = {0};
        assert_int_equal(hostlist_expand(wrong[i], &names, &error), -1);
        assert_contains(error.text, "is not a host list");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_expand_as_in_slurm),
        cmocka_unit_test(what_is_no_list_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
