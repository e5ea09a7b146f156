#include "results/h5.h"

#include <stdlib.h>
#include <string.h>

#include "util/mem.h"

#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
#define HAVE_FILE_LOCKING_PROPERTY
#endif

/* The library's own state is global too, and its next call clears the stack that holds the cause. */
static char first_cause[256];

static herr_t note_innermost(unsigned depth, const H5E_error2_t *entry, void *context)
{
    (void)context;
    static const char marker[] = "errno = ";
    if (depth || !entry->desc || !*entry->desc)
        return 0;
    const char *number = strstr(entry->desc, marker);
    snprintf(first_cause, sizeof first_cause, "%s",
             number ? strerror((int)strtol(number + strlen(marker), NULL, 10)) : entry->desc);
    return 0;
}

static herr_t note_failure(hid_t stack, void *context)
{
    if (h5_failed())
        return 0;
    snprintf(first_cause, sizeof first_cause, "HDF5 gave no reason");
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_innermost, context);
}

bool h5_failed(void)
{
    return *first_cause;
}

const char *h5_cause(void)
{
    return *first_cause ? first_cause : "its contents are not as expected";
}

/* No file is ever changed in place, so locks protect nothing, and many cluster file systems refuse them. */
hid_t h5_begin(void)
{
    static bool ready;
    if (!ready) {
        /* After a failed write the library crashes in its own exit handler. */
        H5dont_atexit();
#ifndef HAVE_FILE_LOCKING_PROPERTY
        setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
#endif
        ready = true;
    }
    H5Eset_auto2(H5E_DEFAULT, note_failure, NULL);
    first_cause[0] = '\0';
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#ifdef HAVE_FILE_LOCKING_PROPERTY
    H5Pset_file_locking(access, false, true);
#endif
    return access;
}

void h5_release(hid_t *id)
{
    if (*id >= 0)
        H5Idec_ref(*id);
    *id = NO_HID;
}

hid_t h5_type(enum value_type type)
{
    if (type != VALUE_TEXT)
        return H5Tcopy(type == VALUE_REAL ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    return text;
}

hid_t h5_range(hid_t dataset, hsize_t start, hsize_t count)
{
    hid_t space = H5Dget_space(dataset);
    if (H5Sget_simple_extent_ndims(space) != 1 ||
        H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL) < 0)
        h5_release(&space);
    return space;
}

int h5_write_attribute(hid_t object, const char *name, enum value_type type, union cell cell)
{
    AUTO_HID stored = h5_type(type);
    AUTO_HID space = H5Screate(H5S_SCALAR);
    AUTO_HID attribute = H5Acreate2(object, name, stored, space, H5P_DEFAULT, H5P_DEFAULT);
    return H5Awrite(attribute, stored, &cell) < 0 ? -1 : 0;
}

static bool read_attribute(hid_t object, const char *name, enum value_type type, void *value)
{
    if (H5Aexists(object, name) <= 0)
        return false;
    AUTO_HID attribute = H5Aopen(object, name, H5P_DEFAULT);
    AUTO_HID space = H5Aget_space(attribute);
    AUTO_HID stored = H5Aget_type(attribute);
    AUTO_HID wanted = h5_type(type);
    bool suits = type == VALUE_TEXT ? H5Tis_variable_str(stored) > 0 : H5Tget_class(stored) == H5T_INTEGER;
    return suits && H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, wanted, value) >= 0;
}

char *h5_read_text(hid_t object, const char *name)
{
    char *text = NULL;
    return read_attribute(object, name, VALUE_TEXT, (void *)&text) && text ? text : xstrdup("");
}

int64_t h5_read_integer(hid_t object, const char *name)
{
    int64_t integer;
    return read_attribute(object, name, VALUE_INTEGER, &integer) ? integer : NO_INTEGER;
}
