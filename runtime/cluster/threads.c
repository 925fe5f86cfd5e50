#include "cluster/threads.h"

#include "support/memory.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct letter {
    struct letter *next;
    struct envelope envelope;
    void *bytes;
};

struct member {
    struct transport transport;
    struct thread_ranks *all;
    struct cluster *cluster;
    struct letter *letters; /* oldest first */
    pthread_t thread;
    bool is_started;
};

struct thread_ranks {
    pthread_mutex_t lock; /* of every member's letters, and of is_closed */
    bool is_closed;
    rank_work *work;
    void *context;
    size_t size;
    struct member members[];
};

static bool refuse(struct transport *self, const char *why)
{
    (void)snprintf(self->fault, sizeof self->fault, "%s", why);
    return false;
}

/* Where the first such letter is linked, or else the end of the list. */
static struct letter **find(struct member *member, int from, int tag)
{
    struct letter **link = &member->letters;
    while (*link && ((from != ANY && (*link)->envelope.from != from) ||
                     (tag != ANY && (*link)->envelope.tag != tag)))
        link = &(*link)->next;
    return link;
}

static bool post(struct transport *self, int to, int tag, void *bytes, size_t count)
{
    struct thread_ranks *all = ((struct member *)self)->all;
    struct letter *letter = ALLOCATE(struct letter, 1);
    if (!letter) {
        free(bytes);
        return refuse(self, "out of memory");
    }
    *letter = (struct letter){ NULL, { true, (int)self->rank, tag, count }, bytes };
    (void)pthread_mutex_lock(&all->lock);
    struct letter **end = &all->members[to].letters;
    while (*end)
        end = &(*end)->next;
    *end = letter;
    (void)pthread_mutex_unlock(&all->lock);
    return true;
}

static bool count_undelivered(struct transport *self, size_t *count)
{
    (void)self;
    *count = 0;
    return true;
}

static bool peek(struct transport *self, int from, int tag, struct envelope *found)
{
    struct member *member = (struct member *)self;
    (void)pthread_mutex_lock(&member->all->lock);
    const struct letter *letter = *find(member, from, tag);
    *found = letter ? letter->envelope : (struct envelope){ 0 };
    bool is_hopeless = member->all->is_closed && !letter;
    (void)pthread_mutex_unlock(&member->all->lock);
    return !is_hopeless || refuse(self, "another thread ran out of memory");
}

static bool take(struct transport *self, const struct envelope *envelope, void *into)
{
    struct member *member = (struct member *)self;
    (void)pthread_mutex_lock(&member->all->lock);
    struct letter **link = find(member, envelope->from, envelope->tag);
    struct letter *letter = *link;
    if (letter)
        *link = letter->next;
    (void)pthread_mutex_unlock(&member->all->lock);
    if (!letter)
        return refuse(self, "there is no such message");
    if (letter->envelope.bytes)
        memcpy(into, letter->bytes, letter->envelope.bytes);
    free(letter->bytes);
    free(letter);
    return true;
}

/* The others must not wait for one that has broken down, which only a want of memory causes. */
static void close_member(struct transport *self, bool is_sound)
{
    struct thread_ranks *all = ((struct member *)self)->all;
    (void)pthread_mutex_lock(&all->lock);
    all->is_closed |= !is_sound;
    (void)pthread_mutex_unlock(&all->lock);
}

static void *run_member(void *context)
{
    struct member *member = context;
    member->all->work(member->cluster, member->all->context);
    cluster_free(member->cluster);
    return NULL;
}

static bool start_member(struct thread_ranks *all, size_t rank, struct error *error)
{
    struct member *member = &all->members[rank];
    member->all = all;
    member->transport = (struct transport){ .rank = rank,
                                            .size = all->size,
                                            .local_rank = rank,
                                            .post = post,
                                            .count_undelivered = count_undelivered,
                                            .peek = peek,
                                            .take = take,
                                            .close = close_member };
    if (!cluster_create(&member->cluster, &member->transport, error))
        return false;
    member->is_started = rank > 0 && pthread_create(&member->thread, NULL, run_member, member) == 0;
    return rank == 0 || member->is_started || fail_system(error, "cannot start a thread");
}

bool thread_ranks_start(struct thread_ranks **out, size_t size, rank_work *work, void *context,
                        struct error *error)
{
    struct thread_ranks *all = allocate(1, sizeof *all + size * sizeof *all->members);
    *out = NULL;
    if (!all || pthread_mutex_init(&all->lock, NULL) != 0) {
        free(all);
        return fail_memory(error);
    }
    all->work = work;
    all->context = context;
    all->size = size;
    for (size_t rank = 0; rank < size; rank++)
        if (!start_member(all, rank, error)) {
            thread_ranks_free(all);
            return false;
        }
    *out = all;
    return true;
}

struct cluster *thread_ranks_cluster(struct thread_ranks *ranks)
{
    return ranks->members[0].cluster;
}

void thread_ranks_free(struct thread_ranks *ranks)
{
    if (!ranks)
        return;
    close_member(&ranks->members[0].transport, false);
    for (struct member *member = ranks->members; member < ranks->members + ranks->size; member++)
        if (member->is_started)
            (void)pthread_join(member->thread, NULL);
        else
            cluster_free(member->cluster);
    for (struct member *member = ranks->members; member < ranks->members + ranks->size; member++)
        while (member->letters) {
            struct letter *letter = member->letters;
            member->letters = letter->next;
            free(letter->bytes);
            free(letter);
        }
    (void)pthread_mutex_destroy(&ranks->lock);
    free(ranks);
}
