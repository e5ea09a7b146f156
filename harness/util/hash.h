/* 64-bit hashes. Point ids are made of them and are stored, so the functions must never change. */
#ifndef UTIL_HASH_H
#define UTIL_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"
#include "util/units.h"

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* Each folds one value into `hash`; "ab", "c" and "a", "bc" end differently. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
uint64_t hash_text(uint64_t hash, const char *text);
uint64_t hash_number(uint64_t hash, uint64_t number);
int hash_file(const char *path, uint64_t *hash, struct error *error);

/* Sixteen hexadecimal digits, and back. */
struct label label_hash(uint64_t hash);
bool parse_hash(const char *text, uint64_t *hash);

/* Differs between calls, processes and hosts. */
uint64_t unique_number(void);

#endif
