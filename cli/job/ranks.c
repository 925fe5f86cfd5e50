#include "job/ranks.h"

#include "job/command.h"
#include "job/interrupt.h"
#include "job/messages.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHARED_COMMANDS (FOR_SEARCHES | FOR_TRAIN)
#define INPUT_PIECE (1 << 20)

static bool is_alone(const struct job *job)
{
    return !job->cluster || scree_cluster_size(job->cluster) == 1;
}

bool job_leads(const struct job *job)
{
    return !job->cluster || scree_cluster_rank(job->cluster) == 0;
}

bool ranks_join(struct job *job)
{
    if (!job_check(job, scree_cluster_join(&job->cluster, NULL, &job->error)))
        return false;
    if (!is_alone(job))
        take_termination_as_interrupt();
    return job_leads(job) || (hold_messages() && freopen("/dev/null", "w", stdout)) ||
           fail_with(job, EXIT_SYSTEM, "cannot silence this rank: %s", strerror(errno));
}

void ranks_note(struct job *job, scree_status status)
{
    job->has_parted |= status != SCREE_OK;
}

bool ranks_agree(struct job *job)
{
    if (is_alone(job) || job->has_parted)
        return !job->has_parted;
    scree_status own = job->exit_code == EXIT_BAD_INPUT ? SCREE_BAD_INPUT
                       : job->exit_code == EXIT_SYSTEM  ? SCREE_SYSTEM_FAILURE
                                                        : SCREE_OK;
    size_t culprit = 0;
    scree_error *error = NULL;
    scree_status status = scree_cluster_agree(&culprit, job->cluster, own, held_messages(), &error);
    if (status == SCREE_OK)
        return true;
    const char *said = scree_error_message(error);
    size_t rank = scree_cluster_rank(job->cluster);
    if (culprit == rank && own == SCREE_OK)
        print_error("%s", said); /* MPI itself has failed */
    else if (culprit > 0 && rank == 0)
        print_from_rank(culprit, said);
    scree_error_free(error);
    job->has_parted = true;
    return set_failure(job, status == SCREE_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_SYSTEM);
}

static bool broadcast(struct job *job, void *bytes, size_t count)
{
    if (!ranks_agree(job))
        return false;
    scree_status status = scree_cluster_broadcast(job->cluster, bytes, count, &job->error);
    ranks_note(job, status);
    return job_check(job, status);
}

static uint64_t add_word(uint64_t hash, const char *word)
{
    do
        hash = (hash ^ (unsigned char)*word) * 0x100000001b3;
    while (*word++);
    return hash;
}

/* The library compares the jobs that it shares, in which a rank may name its own device or files.
 * Rank 0 alone runs any other, so a different one would be silently lost. */
static bool check_same_command(struct job *job, char *const *arguments)
{
    uint64_t own = add_word(1, job->command->name);
    while (!(job->command->bit & SHARED_COMMANDS) && *arguments)
        own = add_word(own, *arguments++);
    uint64_t leaders = own;
    if (!broadcast(job, &leaders, sizeof leaders))
        return false;
    if (own != leaders) {
        (void)fail_usage(job, "the command is not the same as on rank 0");
        print_hint("the ranks share one job; for separate jobs, set SCREE_MPI=0");
    }
    return ranks_agree(job);
}

static bool copy_input(struct job *job, char *piece, FILE *copy)
{
    for (size_t count = INPUT_PIECE; count == INPUT_PIECE;) {
        count = job_leads(job) ? fread(piece, 1, INPUT_PIECE, stdin) : 0;
        if (ferror(stdin))
            return fail_with(job, EXIT_SYSTEM, "cannot read standard input: %s", strerror(errno));
        if (!broadcast(job, &count, sizeof count) || !broadcast(job, piece, count))
            return false;
        if (fwrite(piece, 1, count, copy) != count || fflush(copy) != 0)
            return fail_with(job, EXIT_SYSTEM, "cannot copy standard input: %s", strerror(errno));
    }
    clearerr(stdin);
    return (fseek(copy, 0, SEEK_SET) == 0 && dup2(fileno(copy), STDIN_FILENO) >= 0) ||
           fail_with(job, EXIT_SYSTEM, "cannot copy standard input: %s", strerror(errno));
}

/* mpirun gives it to rank 0 alone. */
static bool share_standard_input(struct job *job)
{
    bool is_read = job->reads_standard_input;
    if (!broadcast(job, &is_read, sizeof is_read) || !is_read)
        return !job->has_parted;
    char *piece = malloc(INPUT_PIECE);
    FILE *copy = piece ? tmpfile() : NULL;
    bool ok = copy ? copy_input(job, piece, copy)
                   : fail_with(job, EXIT_SYSTEM, "cannot copy standard input: %s", strerror(errno));
    if (copy)
        (void)fclose(copy);
    free(piece);
    return ok;
}

bool ranks_begin(struct job *job, char *const *arguments)
{
    if (is_alone(job))
        return true;
    job->quiet |= !job_leads(job);
    return check_same_command(job, arguments) &&
           (job->command->bit & SHARED_COMMANDS ? share_standard_input(job) : job_leads(job));
}

void ranks_leave(struct job *job)
{
    if (!is_alone(job))
        (void)broadcast(job, &job->exit_code, sizeof job->exit_code);
}
