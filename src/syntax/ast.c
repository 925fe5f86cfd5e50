#include "syntax/ast.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define EXCERPT_HALF 44

static void add_to_bucket(struct syntax *syntax, struct name *name)
{
    struct name **bucket = &syntax->buckets[name->hash & (syntax->bucket_count - 1)];
    name->next_in_bucket = *bucket;
    *bucket = name;
}

static bool grow_buckets(struct syntax *syntax)
{
    struct name **old = syntax->buckets;
    size_t old_count = syntax->bucket_count;
    size_t count = old_count ? old_count * 4 : 64;
    struct name **buckets = ALLOCATE(struct name *, count);
    if (!buckets)
        return false;
    syntax->buckets = buckets;
    syntax->bucket_count = count;
    for (size_t k = 0; k < old_count; k++) {
        for (struct name *name = old[k], *next = NULL; name; name = next) {
            next = name->next_in_bucket;
            add_to_bucket(syntax, name);
        }
    }
    free((void *)old);
    return true;
}

static struct name *find_hashed(const struct syntax *syntax, const char *text, size_t length,
                                uint32_t hash)
{
    struct name *name =
        syntax->bucket_count ? syntax->buckets[hash & (syntax->bucket_count - 1)] : NULL;
    while (name &&
           (name->hash != hash || name->length != length || memcmp(name->text, text, length) != 0))
        name = name->next_in_bucket;
    return name;
}

struct name *syntax_find_name(const struct syntax *syntax, const char *text, size_t length)
{
    return find_hashed(syntax, text, length, (uint32_t)XXH3_64bits(text, length));
}

struct name *syntax_intern_name(struct syntax *syntax, const char *text, size_t length)
{
    uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    struct name *name = find_hashed(syntax, text, length, hash);
    if (name)
        return name;
    if (syntax->name_count == syntax->bucket_count && !grow_buckets(syntax))
        return NULL;
    name = ARENA_NEW(&syntax->arena, struct name, 1);
    char *copy = ARENA_NEW(&syntax->arena, char, length + 1);
    if (!name || !copy)
        return NULL;
    name->spelling = name->text = memcpy(copy, text, length);
    name->length = (uint32_t)length;
    name->hash = hash;
    add_to_bucket(syntax, name);
    syntax->name_count++;
    return name;
}

void syntax_free(struct syntax *syntax)
{
    if (!syntax)
        return;
    arena_free(&syntax->arena);
    free((void *)syntax->buckets);
    *syntax = (struct syntax){ 0 };
}

static uint32_t start_of_character(const char *text, uint32_t at)
{
    while (((unsigned char)text[at] & 0xC0) == 0x80)
        at--;
    return at;
}

static char *copy_on_one_line(char *out, const char *text, uint32_t begin, uint32_t end)
{
    for (uint32_t k = begin; k < end && text[k]; k++)
        *out++ = (char)((unsigned char)text[k] < ' ' ? ' ' : text[k]);
    return out;
}

struct excerpt excerpt_of(const char *text, struct span span)
{
    struct excerpt excerpt = { "" };
    char *out = excerpt.text;
    if (span.end - span.begin > 2 * EXCERPT_HALF) {
        uint32_t cut = start_of_character(text, span.begin + EXCERPT_HALF);
        out = stpcpy(copy_on_one_line(out, text, span.begin, cut), " ... ");
        span.begin = start_of_character(text, span.end - EXCERPT_HALF);
    }
    copy_on_one_line(out, text, span.begin, span.end);
    return excerpt;
}

char character_before(const char *text, struct span span)
{
    for (uint32_t at = span.begin; at > 0; at--) {
        if (text[at - 1] != ' ')
            return text[at - 1];
    }
    return 0;
}
