#include "util/hostlist.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/hash.h"
#include "util/map.h"
#include "util/mem.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.-" DIGITS

struct expansion {
    struct words *names;
    size_t made; /* with the repeated ones, which cost time too */
    struct map *seen;
    struct error *error;
};

static int expand_name(struct expansion *expansion, const char *head, const char *rest);

static int expand_range(struct expansion *expansion, const char *head, const char *range, const char *rest)
{
    size_t width = strspn(range, DIGITS);
    const char *upper = range[width] == '-' ? range + width + 1 : range;
    size_t upper_width = strspn(upper, DIGITS);
    long first = strtol(range, NULL, 10), last = strtol(upper, NULL, 10);
    if (!width || width > 9 || !upper_width || upper_width > 9 || upper[upper_width] || last < first)
        return fail(expansion->error, "\"%s\" is not a rising range of numbers", range);
    for (long number = first; number <= last; number++) {
        AUTO_FREE char *longer = xformat("%s%0*ld", head, (int)width, number);
        if (expand_name(expansion, longer, rest) < 0)
            return -1;
    }
    return 0;
}

static int expand_name(struct expansion *expansion, const char *head, const char *rest)
{
    size_t plain = strspn(rest, NAME_CHARACTERS);
    AUTO_FREE char *name = xformat("%s%.*s", head, (int)plain, rest);
    rest += plain;
    if (strlen(name) > 255)
        return fail(expansion->error, "a name is longer than 255 characters");
    if (!*rest) {
        if (++expansion->made > HOSTLIST_LIMIT)
            return fail(expansion->error, "it names more than %d nodes", HOSTLIST_LIMIT);
        if (map_add(expansion->seen, hash_text(HASH_START, name), 0))
            words_add(expansion->names, name);
        return 0;
    }
    const char *close = strchr(rest, ']');
    if (*rest != '[' || !close)
        return fail(expansion->error, "cannot read it from \"%s\" on", rest);
    AUTO_FREE char *inside = xstrndup(rest + 1, (size_t)(close - rest - 1));
    AUTO_WORDS ranges = {0};
    words_split(&ranges, inside, ", ");
    if (!ranges.count)
        return fail(expansion->error, "its brackets are empty");
    for (size_t i = 0; i < ranges.count; i++)
        if (expand_range(expansion, name, ranges.items[i], close + 1) < 0)
            return -1;
    return 0;
}

int hostlist_expand(const char *list, struct words *names, struct error *error)
{
    AUTO_MAP seen = {0};
    for (size_t i = 0; i < names->count; i++)
        map_add(&seen, hash_text(HASH_START, names->items[i]), 0);
    struct expansion expansion = {names, 0, &seen, error};
    for (const char *at = list; *(at += strspn(at, ", "));) {
        size_t length = 0;
        for (bool inside = false; at[length] && (inside || !strchr(", ", at[length])); length++)
            inside = at[length] == '[' || (inside && at[length] != ']');
        AUTO_FREE char *pattern = xstrndup(at, length);
        if (expand_name(&expansion, "", pattern) < 0)
            return fail_within(error, "\"%s\" is not a host list such as \"node[1-4]\": ", list);
        at += length;
    }
    return 0;
}

/* A name, cut around its last number. */
struct host {
    const char *name, *tail;
    int head, width; /* lengths; no width if it has no number that a list could hold */
    long number;
};

static struct host cut(const char *name)
{
    size_t end = strlen(name);
    while (end && !strchr(DIGITS, name[end - 1]))
        end--;
    size_t head = end;
    while (head && strchr(DIGITS, name[head - 1]))
        head--;
    if (head == end || end - head > 9)
        return (struct host){.name = name, .tail = "", .head = (int)strlen(name)};
    return (struct host){name, name + end, (int)head, (int)(end - head), strtol(name + head, NULL, 10)};
}

static int compare_families(const struct host *a, const struct host *b)
{
    AUTO_FREE char *head_a = xstrndup(a->name, (size_t)a->head);
    AUTO_FREE char *head_b = xstrndup(b->name, (size_t)b->head);
    const int heads = strverscmp(head_a, head_b), tails = strcmp(a->tail, b->tail);
    return heads ? heads : tails ? tails : !b->width - !a->width;
}

static int compare_hosts(const void *left, const void *right)
{
    const struct host *a = left, *b = right;
    const int families = compare_families(a, b);
    return families               ? families
           : a->width != b->width ? a->width - b->width
                                  : (a->number > b->number) - (a->number < b->number);
}

/* Whether a range that starts at `first` would spell `host` as it is. */
static bool continues(const struct host *first, const struct host *host)
{
    return host->number == host[-1].number + 1 &&
           snprintf(NULL, 0, "%0*ld", first->width, host->number) == host->width;
}

static void add_ranges(struct text *list, const struct host *first, const struct host *end)
{
    for (const struct host *next; first < end; first = next) {
        for (next = first + 1; next < end && continues(first, next);)
            next++;
        text_addf(list, "%0*ld", first->width, first->number);
        if (next - first > 1)
            text_addf(list, "-%0*ld", first->width, next[-1].number);
        text_add(list, next < end ? "," : "");
    }
}

char *hostlist_fold(const struct words *names)
{
    AUTO_FREE struct host *hosts = xcalloc(names->count, sizeof *hosts);
    for (size_t i = 0; i < names->count; i++)
        hosts[i] = cut(names->items[i]);
    qsort(hosts, names->count, sizeof *hosts, compare_hosts);
    struct text list = {0};
    for (const struct host *first = hosts, *end = hosts + names->count, *next; first < end; first = next) {
        for (next = first + 1; next < end && first->width && compare_families(first, next) == 0;)
            next++;
        if (next - first == 1) {
            text_add_item(&list, ",", first->name);
            continue;
        }
        text_addf(&list, "%s%.*s[", list.length ? "," : "", first->head, first->name);
        add_ranges(&list, first, next);
        text_addf(&list, "]%s", first->tail);
    }
    text_add(&list, "");
    return text_take(&list);
}
