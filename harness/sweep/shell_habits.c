#include "sweep/shell_habits.h"

#include <ctype.h>
#include <string.h>

#include "util/mem.h"

static bool is_operator(const char *word)
{
    const char *sign = word + (*word == '1' || *word == '2' || *word == '&');
    return name_listed("| || & &&", word) || (*sign == '>' && sign[1] != '=') ||
           (*word == '<' && !strpbrk(word, ">="));
}

/* Only where a path may start, and in capitals: the programs of awk and Perl have dollars too. */
static bool wants_expanding(const char *word)
{
    for (const char *at = word; *at; at++) {
        if (at > word && !strchr("=:/", at[-1]) && !(at == word + 2 && *word == '-'))
            continue;
        const char *name = at + 1 + strspn(at + 1, "{");
        if (starts_with(at, "~/") ||
            (*at == '$' && isupper((unsigned char)*name) && !starts_with(name, "ORIGIN")))
            return true;
    }
    return false;
}

static bool is_assignment(const char *word)
{
    const size_t name = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return name && word[name] == '=';
}

/* As -c, -lc or -e, which a script follows. */
static bool brings_script(const char *word)
{
    return word[0] == '-' && word[1] && word[1] != '-' && strchr("ce", word[strlen(word) - 1]);
}

static void warn_of_words(const struct node *list, struct words *warnings)
{
    size_t count;
    const struct node *words = node_items(list, &count);
    if (count && is_assignment(words->text))
        warn_at(warnings, words->place,
                "%s is taken for the program, since there is no shell; set variables in env = { ... }",
                words->text);
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i].text;
        const bool is_script = i && brings_script(words[i - 1].text);
        if (!is_script && (is_operator(word) || wants_expanding(word))) {
            warn_at(warnings, words[i].place, "%s is run without a shell, so it gets \"%s\" as it is; %s",
                    list->name, word,
                    *word == '<' ? "name the file in stdin"
                                 : "for a shell, write [ \"sh\", \"-c\", \"...\" ]");
            return;
        }
    }
}

void shell_habits_warn(const struct node *sweep, struct words *warnings)
{
    static const char *const lists[] = {"command", "build", "prepare", "launcher"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (node_find(sweep, lists[i]))
            warn_of_words(node_find(sweep, lists[i]), warnings);
    const struct node *env = node_find(sweep, "env");
    for (size_t i = 0; env && i < env->count; i++) {
        const struct node *variable = &env->children[i];
        if (wants_expanding(variable->text))
            warn_at(warnings, variable->place,
                    "%s is set to \"%s\" as it is, since no shell reads env; write it out in full, or export "
                    "it in slurm.setup",
                    variable->name, variable->text);
    }
}
