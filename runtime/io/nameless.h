/* A file with no name goes when its process does, however that ends. */
#ifndef SCREE_IO_NAMELESS_H
#define SCREE_IO_NAMELESS_H

#include <sys/types.h>

/* A descriptor to write to, or -1 where the system has no such files or cannot name them. */
int nameless_open(const char *folder, mode_t mode);

/* Returns the descriptor, or -1 with errno set: to EEXIST if the name is taken. */
int nameless_link(int descriptor, const char *path);

#endif
