#include "syntax/source.h"

#include "support/encoding.h"
#include "support/limits.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define REPLACEMENT_CHARACTER 0xFFFD
#define BYTE_ORDER_MARK 0xFEFF
#define NOT_A_CHARACTER (-1)

struct reader {
    const uint8_t *at, *end;
    enum encoding encoding;
};

static int32_t read_utf16_unit(struct reader *reader)
{
    if (reader->end - reader->at < 2)
        return NOT_A_CHARACTER;
    const uint8_t *pair = reader->at;
    reader->at += 2;
    return reader->encoding == UTF16_LITTLE ? pair[0] | pair[1] << 8 : pair[0] << 8 | pair[1];
}

static int32_t read_character(struct reader *reader)
{
    if (reader->encoding == UTF8) {
        int32_t character = *reader->at;
        utf8proc_ssize_t size = 1;
        if (character >= 0x80)
            size = utf8proc_iterate(reader->at, reader->end - reader->at, &character);
        if (size < 0)
            return NOT_A_CHARACTER;
        reader->at += size;
        return character;
    }
    int32_t high = read_utf16_unit(reader);
    if (high < 0xD800 || high > 0xDFFF)
        return high;
    int32_t low = read_utf16_unit(reader);
    if (high > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
        return NOT_A_CHARACTER;
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

/* Besides CR, editors break a line at NEL and at the line and paragraph separators. */
static bool breaks_line(int32_t character)
{
    return character == '\r' || character == 0x85 || character == 0x2028 || character == 0x2029;
}

static void append(struct source *source, int32_t character)
{
    uint8_t *end = (uint8_t *)source->text + source->length;
    source->length += (uint32_t)utf8proc_encode_char(character, end);
}

static bool fail_character(struct source *source, int32_t character, enum encoding encoding,
                           struct error *error)
{
    struct span span = { source->length, 0 };
    append(source, REPLACEMENT_CHARACTER);
    span.end = source->length;
    if (character == 0)
        return fail_at(error, span, "this is not a text file: it holds a zero byte");
    error_set(error, ERROR_INPUT, span, "the text is not valid %s",
              encoding == UTF8 ? "UTF-8" : "UTF-16");
    error_hint(error, "save the file as UTF-8");
    return false;
}

bool source_decode(struct source *source, const char *name, const void *bytes, size_t length,
                   struct error *error)
{
    *source = (struct source){ .name = strdup(name) };
    if (length > MAX_SOURCE_BYTES)
        return fail_input(error, "the source is longer than %d MiB", MAX_SOURCE_MIB);
    /* Two bytes of UTF-16 become at most three. */
    source->text = ALLOCATE(char, length + length / 2 + 8);
    if (!source->name || !source->text)
        return fail_memory(error);
    if (length == 0)
        return true;

    struct reader reader = { bytes, (const uint8_t *)bytes + length,
                             detect_encoding(bytes, length) };
    int32_t previous = 0;
    while (reader.at < reader.end) {
        int32_t character = read_character(&reader);
        if (character == 0 || character == NOT_A_CHARACTER)
            return fail_character(source, character, reader.encoding, error);
        bool skipped = (character == BYTE_ORDER_MARK && source->length == 0) ||
                       (character == '\n' && previous == '\r');
        if (!skipped)
            append(source, breaks_line(character) ? '\n' : character);
        previous = character;
    }
    return true;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    free(source->name);
    free(source->text);
    *source = (struct source){ 0 };
}
