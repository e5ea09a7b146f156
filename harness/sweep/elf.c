#include "sweep/elf.h"

#include <elf.h>
#include <string.h>

#include "util/fs.h"
#include "util/mem.h"

static bool read_at(FILE *file, uint64_t offset, void *bytes, size_t length)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0 && fread(bytes, length, 1, file) == 1;
}

static bool read_section(FILE *file, const Elf64_Ehdr *header, uint64_t index, Elf64_Shdr *section)
{
    return read_at(file, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

bool elf_has_section(const char *path, const char *name)
{
    AUTO_CLOSE FILE *file = fopen(path, "rbe");
    Elf64_Ehdr header;
    Elf64_Shdr first, names, section;
    if (!file || !read_at(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || !header.e_shoff || !read_section(file, &header, 0, &first))
        return false;
    /* Numbers too large for the file's header are kept in its first section. */
    const uint64_t count = header.e_shnum ? header.e_shnum : first.sh_size;
    if (!read_section(file, &header, header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx,
                      &names))
        return false;
    const size_t length = strlen(name) + 1;
    AUTO_FREE char *found = xcalloc(length, 1);
    for (uint64_t i = 0; i < count && read_section(file, &header, i, &section); i++)
        if (read_at(file, names.sh_offset + section.sh_name, found, length) &&
            memcmp(found, name, length) == 0)
            return true;
    return false;
}
