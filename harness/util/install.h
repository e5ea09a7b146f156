/* gpusweep's own files, found from where the program is, so that the installed tree can be moved. */
#ifndef UTIL_INSTALL_H
#define UTIL_INSTALL_H

/* These give new strings, whether or not the file is there. */
char *install_path(const char *relative);
char *install_data(const char *name);
char *install_runner(const char *backend);

#endif
