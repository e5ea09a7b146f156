#include "util/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *present(void *pointer)
{
    if (!pointer) {
        fputs("gpusweep: out of memory\n", stderr);
        abort();
    }
    return pointer;
}

void *xcalloc(size_t count, size_t size)
{
    return present(calloc(count ? count : 1, size));
}

void *xrealloc(void *pointer, size_t size)
{
    return present(realloc(pointer, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return present(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return present(strndup(text, length));
}

char *xformat(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return present(length < 0 ? NULL : text);
}

/* The capacity is never stored: it is the count, rounded up to a power of two. */
void *grow_by_one(void *array, size_t count, size_t item_size)
{
    if ((count & (count - 1)) == 0)
        array = xrealloc(array, (count ? 2 * count : 1) * item_size);
    memset((char *)array + count * item_size, 0, item_size);
    return array;
}

void free_pointee(void *address_of_pointer)
{
    free(*(void **)address_of_pointer);
}
