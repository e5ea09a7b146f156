#ifndef SWEEP_ELF_H
#define SWEEP_ELF_H

#include <stdbool.h>

/* False also for a file that is not a 64-bit ELF file. */
bool elf_has_section(const char *path, const char *name);

#endif
