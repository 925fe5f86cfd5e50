/* The kernel skeletons and the standard library, compiled into the library. */
#ifndef SCREE_SUPPORT_EMBEDDED_H
#define SCREE_SUPPORT_EMBEDDED_H

struct embedded_file {
    const char *path; /* from the repository's root; NULL ends the table */
    const char *text;
};

extern const struct embedded_file embedded_files[];

/* NULL if there is no such file. */
const char *embedded_text(const char *path);

#endif
