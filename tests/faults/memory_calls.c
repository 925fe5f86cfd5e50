/* Calls that fail for want of memory: scree's own, and those of the libraries that allocate for it.
 */
#include "injector.h"

#include <glob.h>
#include <iconv.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <utf8proc.h>
#include <zlib.h>

static void *counted(void *memory)
{
    hold(HELD_MEMORY, memory != NULL);
    return memory;
}

WRAP(malloc, void *, size_t size)
{
    return RUNS_OUT() ? NULL : counted(__real_malloc(size));
}

WRAP(calloc, void *, size_t count, size_t size)
{
    return RUNS_OUT() ? NULL : counted(__real_calloc(count, size));
}

WRAP(realloc, void *, void *old, size_t size)
{
    if (RUNS_OUT())
        return NULL;
    return old ? __real_realloc(old, size) : counted(__real_realloc(NULL, size));
}

WRAP(strdup, char *, const char *text)
{
    return RUNS_OUT() ? NULL : counted(__real_strdup(text));
}

WRAP(strndup, char *, const char *text, size_t most)
{
    return RUNS_OUT() ? NULL : counted(__real_strndup(text, most));
}

WRAP(free, void, void *memory)
{
    hold(HELD_MEMORY, -(memory != NULL));
    __real_free(memory);
}

/* These two seldom reach malloc in a small job, but in a larger one any call of them may. */
WRAP(reserve, bool, void *items, size_t *capacity, size_t needed, size_t size)
{
    return !(needed > 0 && RUNS_OUT()) && __real_reserve(items, capacity, needed, size);
}

WRAP(arena_allocate, void *, void *arena, size_t count, size_t size)
{
    return RUNS_OUT() ? NULL : __real_arena_allocate(arena, count, size);
}

WRAP(mmap, void *, void *at, size_t size, int access, int flags, int descriptor, off_t offset)
{
    void *memory =
        RUNS_OUT() ? MAP_FAILED : __real_mmap(at, size, access, flags, descriptor, offset);
    hold(HELD_MAPPINGS, memory != MAP_FAILED);
    return memory;
}

WRAP(munmap, int, void *at, size_t size)
{
    hold(HELD_MAPPINGS, -1);
    return __real_munmap(at, size);
}

struct thread_start {
    void *(*work)(void *);
    void *context;
};

static void *enter_thread(void *address)
{
    struct thread_start start = *(struct thread_start *)address;
    __real_free(address);
    return injector_enter(start.work, start.context);
}

WRAP(pthread_create, int, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*work)(void *), void *context)
{
    if (RUNS_OUT())
        return EAGAIN;
    struct thread_start *start = __real_malloc(sizeof *start);
    if (!start)
        abort();
    *start = (struct thread_start){ work, context };
    hold(HELD_THREADS, 1);
    return __real_pthread_create(thread, attributes, enter_thread, start);
}

WRAP(pthread_join, int, pthread_t thread, void **result)
{
    hold(HELD_THREADS, -1);
    return __real_pthread_join(thread, result);
}

WRAP(pthread_mutex_init, int, pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    return RUNS_OUT() ? ENOMEM : __real_pthread_mutex_init(mutex, attributes);
}

WRAP(glob, int, const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *paths)
{
    return RUNS_OUT() ? GLOB_NOSPACE : __real_glob(pattern, flags, on_error, paths);
}

WRAP(iconv_open, iconv_t, const char *to, const char *from)
{
    iconv_t none = (iconv_t)-1; // NOLINT(performance-no-int-to-ptr)
    iconv_t state = RUNS_OUT() ? none : __real_iconv_open(to, from);
    hold(HELD_MEMORY, state != none);
    return state;
}

WRAP(iconv_close, int, iconv_t state)
{
    hold(HELD_MEMORY, -1);
    return __real_iconv_close(state);
}

static void *allocate_for_zlib(void *context, unsigned count, unsigned size)
{
    (void)context;
    return __wrap_calloc(count, size);
}

static void free_for_zlib(void *context, void *memory)
{
    (void)context;
    __wrap_free(memory);
}

WRAP(inflateInit2_, int, z_stream *stream, int window, const char *version, int size)
{
    stream->zalloc = allocate_for_zlib;
    stream->zfree = free_for_zlib;
    return __real_inflateInit2_(stream, window, version, size);
}

WRAP(utf8proc_NFC, void *, const uint8_t *text)
{
    return RUNS_OUT() ? NULL : counted(__real_utf8proc_NFC(text));
}

static ptrdiff_t count_mapped(ptrdiff_t length)
{
    hold(HELD_MEMORY, length >= 0);
    return length;
}

WRAP(utf8proc_map, ptrdiff_t, const uint8_t *text, ptrdiff_t length, uint8_t **out, int options)
{
    *out = NULL;
    return RUNS_OUT() ? UTF8PROC_ERROR_NOMEM
                      : count_mapped(__real_utf8proc_map(text, length, out, options));
}

WRAP(utf8proc_map_custom, ptrdiff_t, const uint8_t *text, ptrdiff_t length, uint8_t **out,
     int options, utf8proc_custom_func map, void *context)
{
    *out = NULL;
    if (RUNS_OUT())
        return UTF8PROC_ERROR_NOMEM;
    return count_mapped(__real_utf8proc_map_custom(text, length, out, options, map, context));
}
