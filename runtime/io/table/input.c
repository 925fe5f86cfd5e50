#include "io/table/input.h"

#include "io/foreign.h"
#include "io/limits.h"
#include "io/npy.h"
#include "support/encoding.h"

#include <errno.h>
#include <string.h>
#include <utf8proc.h>

static void drop_start(struct text *text, size_t count)
{
    if (count == 0)
        return;
    text->length -= count;
    memmove(text->bytes, text->bytes + count, text->length + 1);
}

static bool open_decoder(struct decoder *decoder, const char *encoding, struct error *error)
{
    if (!decoder->is_open) {
        decoder->state = iconv_open("UTF-8", encoding);
        decoder->is_open = (intptr_t)decoder->state != -1;
    }
    if (!decoder->is_open && errno == ENOMEM)
        return fail_memory(error);
    return decoder->is_open || fail_system(error, "this system's iconv cannot read %s", encoding);
}

/* Leaves in `count` the bytes of a last, unfinished character. False at one that is invalid. */
static bool decode(struct decoder *decoder, struct text *text, char *bytes, size_t *count)
{
    int cause = E2BIG;
    while (cause == E2BIG) {
        char piece[4096];
        char *to = piece;
        size_t room = sizeof piece;
        cause = iconv(decoder->state, &bytes, count, &to, &room) == (size_t)-1 ? errno : 0;
        text_add_bytes(text, piece, sizeof piece - room);
    }
    return cause != EILSEQ;
}

bool input_start(struct input *input, const char *path, struct error *error)
{
    *input = (struct input){ .path = path };
    return stream_open(&input->stream, path, error) &&
           stream_read_piece(&input->stream, &input->raw, error);
}

bool input_begin_table(struct input *input, struct error *error)
{
    input->is_npy = npy_has_magic(&input->raw);
    if (input->is_npy)
        return true;
    enum encoding encoding = detect_encoding((const uint8_t *)input->raw.bytes, input->raw.length);
    return check_not_foreign(&input->raw, input->path, error) &&
           (encoding == UTF8 ||
            open_decoder(&input->utf16, encoding == UTF16_BIG ? "UTF-16BE" : "UTF-16LE", error));
}

bool input_open(struct input *input, const char *path, struct error *error)
{
    return input_start(input, path, error) && input_begin_table(input, error);
}

void input_close(struct input *input)
{
    stream_close(&input->stream);
    if (input->utf16.is_open)
        (void)iconv_close(input->utf16.state);
    if (input->windows.is_open)
        (void)iconv_close(input->windows.state);
    text_free(&input->lines);
    text_free(&input->raw);
    text_free(&input->widened);
}

bool input_read_npy(struct input *input, struct matrix *matrix, struct error *error)
{
    bool ok = stream_read_rest(&input->stream, &input->raw, npy_measure, error) &&
              npy_parse(matrix, &input->raw, input->path, error);
    text_free(&input->raw);
    return ok;
}

static bool is_ascii(const char *bytes, size_t count)
{
    uint8_t all = 0;
    for (size_t i = 0; i < count; i++)
        all |= (uint8_t)bytes[i];
    return all < 0x80;
}

static bool is_utf8(const char *bytes, size_t count)
{
    for (size_t i = 0; i < count;) {
        int32_t character = 0;
        const uint8_t *at = (const uint8_t *)bytes + i;
        ptrdiff_t size = *at < 0x80 ? 1 : utf8proc_iterate(at, (ptrdiff_t)(count - i), &character);
        if (size < 0)
            return false;
        i += (size_t)size;
    }
    return true;
}

/* Line by line, so that one stray byte does not garble the names in the rest of a UTF-8 file. */
static bool add_line(struct input *input, char *bytes, size_t count, struct error *error)
{
    if (is_utf8(bytes, count))
        text_add_bytes(&input->lines, bytes, count);
    else if (!open_decoder(&input->windows, "WINDOWS-1252", error))
        return false;
    else if (!decode(&input->windows, &input->lines, bytes, &count))
        return fail_input(error, "%s is not UTF-8, UTF-16 or Windows-1252: save it as UTF-8",
                          input->path);
    return true;
}

static bool fail_long_row(const struct input *input, struct error *error)
{
    return fail_input(error, "%s has a row of more than %d MiB", input->path, MAX_ROW_BYTES >> 20);
}

/* Moves the finished lines of `from`. Its first `input->searched` bytes hold no line's end. */
static bool add_lines(struct input *input, struct text *from, struct error *error)
{
    size_t searched = input->searched;
    if (memchr(from->bytes + searched, '\0', from->length - searched))
        return fail_input(error, "%s is neither a .npy file nor CSV text: it holds a zero byte",
                          input->path);
    /* A last CR may be half of a CRLF. */
    size_t end = from->length - (from->length > 0 && from->bytes[from->length - 1] == '\r');
    size_t count = end;
    while (count > searched && from->bytes[count - 1] != '\n' && from->bytes[count - 1] != '\r')
        count--;
    count = count > searched ? count : 0;
    input->searched = end - count;
    if (searched + strcspn(from->bytes + searched, "\r\n") > MAX_ROW_BYTES)
        return fail_long_row(input, error);

    bool ascii = is_ascii(from->bytes, count);
    bool is_ready = ascii && !memchr(from->bytes, '\r', count);
    if (is_ready)
        text_add_bytes(&input->lines, from->bytes, count);
    for (char *at = from->bytes; !is_ready && at < from->bytes + count;) {
        size_t length = strcspn(at, "\r\n") + 1;
        bool is_pair = at[length - 1] == '\r' && at[length] == '\n';
        at[length - 1] = '\n';
        if (ascii)
            text_add_bytes(&input->lines, at, length);
        else if (!add_line(input, at, length, error))
            return false;
        at += length + is_pair;
    }
    drop_start(from, count);
    return !input->lines.failed || fail_memory(error);
}

static bool decode_piece(struct input *input, struct error *error)
{
    struct text *text = &input->raw;
    input->ended = input->stream.ended;
    if (input->utf16.is_open) {
        size_t left = input->raw.length;
        text = &input->widened;
        if (!decode(&input->utf16, text, input->raw.bytes, &left) || (input->ended && left > 0))
            return fail_input(error, "%s is not valid UTF-16: save it as UTF-8", input->path);
        drop_start(&input->raw, input->raw.length - left);
    }
    text_add(text, input->ended ? "\n" : "");
    return text->failed ? fail_memory(error) : add_lines(input, text, error);
}

bool input_advance(struct input *input, size_t done, struct error *error)
{
    drop_start(&input->lines, done);
    size_t kept = input->lines.length;
    if (kept > MAX_ROW_BYTES)
        return fail_long_row(input, error);
    /* What is kept gets scanned again, so it must double for the time to stay in proportion. */
    while (!input->ended && input->lines.length <= 2 * kept)
        if (!stream_read_piece(&input->stream, &input->raw, error) || !decode_piece(input, error))
            return false;
    return true;
}
