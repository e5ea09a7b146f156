/* Quantities as people write and read them. No parser rounds a whole number or lets one wrap. */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* "42", "-7", "0x10", "2.5e6". */
int parse_integer(const char *text, int64_t *value, struct error *error);
/* A finite decimal number and nothing else. */
int parse_real(const char *text, double *value, struct error *error);
/* "4096", "3 MiB", "1.5gb"; "4G" is binary, as in SLURM. Rounds down to whole bytes. */
int parse_bytes(const char *text, int64_t *bytes, struct error *error);
/* "150%" gives 1.5. */
int parse_share(const char *text, double *share, struct error *error);
bool looks_like_share(const char *text);
/* "2s", "500 ms", "1.5min"; a bare number is seconds. */
int parse_seconds(const char *text, double *seconds, struct error *error);
/* M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. "UNLIMITED" and "infinite" give 0. */
int parse_slurm_time(const char *text, int64_t *seconds, struct error *error);

/* Returned by value, so that several can stand in one printf. */
struct label {
    char text[40];
};

struct label label_bytes(double bytes);
/* Three significant digits in the unit that suits: "12.3 us". */
struct label label_seconds(double seconds);
/* A rough span: "45 s", "3 min", "2 h 5 min". */
struct label label_span(double seconds);
/* "19:59", "1:00:00", "2-00:00:00". */
struct label label_slurm_time(int64_t seconds);
/* The shortest text that reads back as the same double. */
struct label label_real(double value);
struct label label_share(double share);
/* At least three significant digits, with no exponent in the everyday range. */
struct label label_rounded(double value);

#endif
