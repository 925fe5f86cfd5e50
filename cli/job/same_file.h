/* Whether two paths lead to one place. */
#ifndef SCREE_CLI_JOB_SAME_FILE_H
#define SCREE_CLI_JOB_SAME_FILE_H

#include <stdbool.h>

/* Through any links, and whether or not the file exists yet. */
bool is_same_file(const char *path, const char *other);

#endif
