#include "io/json.h"

#include <errno.h>

/* An allocation that succeeds may set errno too, as the heap grows; it need not grow again. */
enum { ATTEMPTS = 2 };

struct feed {
    const char *at, *end;
    bool has_run_out;
};

/* A byte at a time, since each number that Jansson reads clears errno. */
static size_t feed_byte(void *to, size_t room, void *context)
{
    (void)room;
    struct feed *feed = context;
    feed->has_run_out |= errno == ENOMEM;
    if (feed->has_run_out || feed->at == feed->end)
        return 0;
    *(char *)to = *feed->at++;
    return 1;
}

bool read_json(json_t **out, const char *bytes, size_t count, size_t flags, json_error_t *cause)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct feed feed = { bytes, bytes + count, false };
        errno = 0;
        *out = json_load_callback(feed_byte, &feed, flags, cause);
        if (!feed.has_run_out && errno != ENOMEM && (*out || cause->text[0]))
            return true;
        json_decref(*out);
    }
    *out = NULL;
    return false;
}

static int add_piece(const char *bytes, size_t count, void *text)
{
    text_add_bytes(text, bytes, count);
    return 0;
}

char *spell_json(const json_t *value, size_t flags)
{
    struct text text = { 0 };
    if (json_dump_callback(value, add_piece, &text, flags) != 0 || text.failed)
        text_free(&text);
    return text.bytes;
}
