/* Not gzread, which passes in silence over whatever follows a member, even a damaged one. */
#include "io/stream.h"

#include "io/file.h"
#include "io/limits.h"
#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

/* With the method, since the first two bytes alone may be the length of a safetensors header. */
#define GZIP_MAGIC "\x1f\x8b\x08"
enum { PIECE_BYTES = 1 << 16, GZIP_ONLY = 16 };

struct inflater {
    z_stream state;
    bool member_ended;
    uint64_t file_bytes; /* 0 for a pipe */
    uint64_t bytes_in, bytes_out;
    unsigned char packed[PIECE_BYTES];
};

bool stream_open(struct stream *stream, const char *path, struct error *error)
{
    *stream = (struct stream){ .path = path, .file = fopen(path, "rbe") };
    return stream->file || fail_file(error, "read", path, errno);
}

void stream_close(struct stream *stream)
{
    if (stream->file)
        (void)fclose(stream->file);
    if (stream->inflater)
        (void)inflateEnd(&stream->inflater->state);
    free(stream->inflater);
    *stream = (struct stream){ 0 };
}

static bool read_plain(struct stream *stream, void *piece, size_t *count, struct error *error)
{
    *count = feof(stream->file) ? 0 : fread(piece, 1, PIECE_BYTES, stream->file);
    return !ferror(stream->file) || fail_file(error, "read", stream->path, errno);
}

static bool begin_inflating(struct stream *stream, const char *piece, size_t count,
                            struct error *error)
{
    struct inflater *inflater = ALLOCATE(struct inflater, 1);
    if (!inflater || inflateInit2(&inflater->state, MAX_WBITS + GZIP_ONLY) != Z_OK) {
        free(inflater);
        return fail_memory(error);
    }
    memcpy(inflater->packed, piece, count);
    inflater->state.next_in = inflater->packed;
    inflater->state.avail_in = (uInt)count;
    inflater->bytes_in = count;
    struct stat status;
    if (fstat(fileno(stream->file), &status) == 0 && S_ISREG(status.st_mode))
        inflater->file_bytes = (uint64_t)status.st_size;
    stream->inflater = inflater;
    return true;
}

/* Gzipped files may be joined, so another member may follow the end of one. */
static bool inflate_some(struct stream *stream, struct error *error)
{
    struct inflater *inflater = stream->inflater;
    z_stream *state = &inflater->state;
    if (state->avail_in == 0) {
        size_t count = 0;
        if (!read_plain(stream, inflater->packed, &count, error))
            return false;
        state->next_in = inflater->packed;
        state->avail_in = (uInt)count;
        inflater->bytes_in += count;
    }
    stream->ended = inflater->member_ended && state->avail_in == 0;
    if (stream->ended)
        return true;

    int status = inflater->member_ended ? inflateReset(state) : Z_OK;
    if (status == Z_OK)
        status = inflate(state, Z_NO_FLUSH);
    inflater->member_ended = status == Z_STREAM_END;
    if (status == Z_MEM_ERROR)
        return fail_memory(error);
    if (status == Z_BUF_ERROR)
        return fail_input(error, "%s is cut short: its gzip stream has no end", stream->path);
    return status == Z_OK || status == Z_STREAM_END ||
           fail_input(error, "%s has a damaged gzip stream: %s", stream->path,
                      state->msg ? state->msg : zError(status));
}

static bool check_unpacked_size(const struct stream *stream, uint64_t bytes, struct error *error)
{
    const struct inflater *inflater = stream->inflater;
    uint64_t packed = inflater->file_bytes ? inflater->file_bytes : inflater->bytes_in;
    if (bytes <= FREE_UNPACKED_BYTES || bytes / MAX_UNPACKED_RATIO <= packed)
        return true;
    (void)fail_input(error, "%s would unpack to more than %d GiB, and more than %d times its size",
                     stream->path, FREE_UNPACKED_BYTES >> 30, MAX_UNPACKED_RATIO);
    error_hint(error, "it may be cut short or damaged; if it is sound, unpack it first");
    return false;
}

static bool read_inflated(struct stream *stream, void *piece, size_t *count, struct error *error)
{
    z_stream *state = &stream->inflater->state;
    state->next_out = piece;
    state->avail_out = PIECE_BYTES;
    while (state->avail_out > 0 && !stream->ended)
        if (!inflate_some(stream, error))
            return false;
    *count = PIECE_BYTES - state->avail_out;
    stream->inflater->bytes_out += *count;
    return check_unpacked_size(stream, stream->inflater->bytes_out, error);
}

static bool read_into(struct stream *stream, char *piece, size_t *count, struct error *error)
{
    if (stream->inflater)
        return read_inflated(stream, piece, count, error);
    if (!read_plain(stream, piece, count, error))
        return false;
    bool is_gzipped = !stream->began && *count >= strlen(GZIP_MAGIC) &&
                      memcmp(piece, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0;
    stream->began = true;
    if (is_gzipped)
        return begin_inflating(stream, piece, *count, error) &&
               read_inflated(stream, piece, count, error);
    stream->ended = feof(stream->file);
    return true;
}

bool stream_read_piece(struct stream *stream, struct text *text, struct error *error)
{
    size_t count = 0;
    if (stream->watch.go_on && !stream->watch.go_on(stream->watch.context))
        return fail_system(error, "the reading of %s was interrupted", stream->path);
    if (!reserve(&text->bytes, &text->capacity, text->length + PIECE_BYTES + 1, 1))
        return fail_memory(error);
    if (!read_into(stream, text->bytes + text->length, &count, error))
        return false;
    text->length += count;
    text->bytes[text->length] = '\0';
    return true;
}

/* Doubles the room, but not past what `size` bytes and one more piece need. */
static bool make_room(struct text *text, size_t size)
{
    if (text->length + PIECE_BYTES < text->capacity)
        return true;
    size_t capacity = (text->length < size / 2 ? 2 * text->length : size) + PIECE_BYTES + 1;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes)
        return false;
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

static bool check_claim(const struct stream *stream, size_t size, struct error *error)
{
    bool knows_packed_size = stream->inflater && stream->inflater->file_bytes;
    return (!knows_packed_size || check_unpacked_size(stream, size, error)) &&
           check_can_hold(size, stream->path, error);
}

bool stream_read_rest(struct stream *stream, struct text *text, file_measure *measure,
                      struct error *error)
{
    while (!stream->ended) {
        size_t size = 0;
        if (!measure(&size, text, stream->path, error))
            return false;
        if (text->length > size)
            return fail_input(error, "%s has more bytes than the %zu that its header accounts for",
                              stream->path, size);
        if (!check_claim(stream, size, error))
            return false;
        while (!stream->ended && text->length <= size)
            if (!(make_room(text, size) || fail_memory(error)) ||
                !stream_read_piece(stream, text, error))
                return false;
    }
    return true;
}
