#include "planning.h"
#include "util/hostlist.h"
#include "util/mem.h"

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

static void a_folded_list_expands_to_the_same_names(void **state)
{
    (void)state;
    static const struct {
        const char *names, *folded;
    } cases[] = {
        {"", ""},
        {"n7", "n7"},
        {"n10,n9,n8,n1", "n[1,8-10]"},
        {"g099,g100,g098,g7", "g[7,098-100]"},
        {"n9,n010", "n[9,010]"},
        {"login,login1,login2,r2n1-ib,r2n2-ib,r10n1-ib,r2n3", "login,login[1-2],r2n3,r2n[1-2]-ib,r10n1-ib"},
        {"a12345678901,a12345678902", "a12345678901,a12345678902"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_WORDS names = {0}, back = {0};
        struct error error;
        words_split(&names, cases[i].names, ",");
        AUTO_FREE char *folded = hostlist_fold(&names);
        assert_string_equal(folded, cases[i].folded);
        assert_int_equal(hostlist_expand(folded, &back, &error), 0);
        assert_int_equal(back.count, names.count);
        for (size_t j = 0; j < names.count; j++)
            assert_true(words_find(&back, names.items[j]) >= 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folded_list_expands_to_the_same_names),
        cmocka_unit_test(lists_expand_as_in_slurm),
        cmocka_unit_test(what_is_no_list_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
