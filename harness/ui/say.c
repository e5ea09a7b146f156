#include "ui/say.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/mem.h"
#include "util/text.h"

static void PRINTF_LIKE(2, 0) write_line(FILE *file, const char *format, va_list arguments)
{
    AUTO_FREE char *line = NULL;
    if (vasprintf(&line, format, arguments) < 0)
        abort();
    AUTO_TEXT safe = {0};
    text_add_printable(&safe, line, true);
    fprintf(file, "%s\n", text_get(&safe));
}

void say(const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    write_line(stderr, format, arguments);
    va_end(arguments);
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(stdout, format, arguments);
    va_end(arguments);
}
