#include "util/hostlist.h"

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
