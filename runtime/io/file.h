/* Reading a file whole, and writing one so that a failure never harms the old one. */
#ifndef SCREE_IO_FILE_H
#define SCREE_IO_FILE_H

#include "support/error.h"
#include "support/text.h"

#include <stddef.h>

/* `cause` is an errno. A wrong path is the user's to mend; a full or failing disk is the system's.
 */
bool fail_file(struct error *error, const char *action, const char *path, int cause);

bool has_extension(const char *path, const char *extension);

/* Through any links, and whether or not the file exists yet. */
bool is_same_file(const char *path, const char *other);

/* Appends the file, which may be a pipe, to `contents`. Free `contents` even after a failure. */
bool file_read_all(struct text *contents, const char *path, struct error *error);

/* The same, but it stops soon after `limit` bytes, so that an endless file can be refused. */
bool file_read_up_to(struct text *contents, const char *path, size_t limit, struct error *error);

/* A file's bytes: mapped, so that it may be larger than memory; or read, if it is a pipe. */
struct file_view {
    const char *bytes;
    size_t size;
    struct text copy;
};

/* False if the file cannot be mapped. Without `read_ahead`, no page is read until it is touched. */
bool file_view_map(struct file_view *view, const char *path, bool read_ahead);
void file_view_free(struct file_view *view);

/* Gives back the memory of any bytes that are in the view's mapping. They can still be read. */
void file_view_drop_pages(const struct file_view *view, const char *bytes, size_t count);

/* Opens, writes and commits an output file. */
bool file_write_all(const char *path, const void *bytes, size_t count, struct error *error);

struct output_file;

/* Writes beside the target, which a symbolic link may name, and keeps the target's permissions.
 * A device, a pipe or an open descriptor such as /dev/stdout is written directly. */
bool output_file_open(struct output_file **out, const char *path, struct error *error);
bool output_file_write(struct output_file *file, const void *bytes, size_t count,
                       struct error *error);

/* False for a file that is written directly, whose bytes cannot be taken back. */
bool output_file_can_rewrite(const struct output_file *file);
bool output_file_rewrite_start(struct output_file *file, const void *bytes, size_t count,
                               struct error *error);

/* Puts the file in place. Freeing it without a commit discards it. */
bool output_file_commit(struct output_file *file, struct error *error);
void output_file_free(struct output_file *file);

#endif
