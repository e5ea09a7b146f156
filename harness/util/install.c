#include "util/install.h"

#include <stdlib.h>

#include "util/fs.h"
#include "util/mem.h"

static char *prefix(void)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *bin = path_folder(program ? program : "./gpusweep");
    return path_folder(bin);
}

char *install_path(const char *relative)
{
    AUTO_FREE char *root = prefix();
    return xformat("%s/%s", root, relative);
}

char *install_data(const char *name)
{
    AUTO_FREE char *root = prefix();
    return xformat("%s/share/gpusweep/%s", root, name);
}

char *install_runner(const char *backend)
{
    AUTO_FREE char *root = prefix();
    return xformat("%s/libexec/gpusweep/runner-%s", root, backend);
}
