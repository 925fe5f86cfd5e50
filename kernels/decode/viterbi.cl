/* The work that follows a sequence through time. `sequences` has each one's first kept event and
 * its length, the longest first.
 *
 * Folding the scores' four quarters onto one another gives the best predecessor by a step, and
 * folding again that by a skip. Further folds lead to the best of all, which a slip comes from. */

/* A back-pointer is a move, plus the first two letters of the state that it comes from. */
enum { BY_STAY = 0, BY_SLIP = 16, BY_STEP = 32, BY_SKIP = 48, LETTERS = 15 };

#define FOLDED (MAX_STATES / 3 + 2 * LANES)

#if LANES == 1
typedef ushort state_number; /* so that f64 fits in 48 KB */
#define TO_BYTES(x) (uchar)(x)
#else
typedef MASK_NAME state_number;
#define TO_BYTES(x) JOIN(convert_uchar, LANES)(x)
#endif

INLINE void fold_scores(ON_CHIP const real *scores, ON_CHIP real *best,
                        ON_CHIP state_number *origins, uint quarter)
{
    FOR_SHARE(i, quarter, SEQUENCE_TEAM) {
        vreal top = LOAD(scores + i);
        vmask offset = 0;
#pragma unroll
        for (uint m = 1; m < 4; m++) {
            vreal score = LOAD(scores + i + m * quarter);
            offset = score > top ? (vmask)(m * quarter) : offset;
            top = score > top ? score : top;
        }
        STORE(top, best + i);
        STORE(offset + TO_VMASK(i + LANE_NUMBERS), origins + i);
    }
}

/* The result follows the four quarters. */
INLINE void fold_again(ON_CHIP real *best, ON_CHIP state_number *origins, uint quarter)
{
    FOR_SHARE(i, quarter, SEQUENCE_TEAM) {
        vreal top = LOAD(best + i);
        vmask origin = LOAD(origins + i);
#pragma unroll
        for (uint m = 1; m < 4; m++) {
            vreal score = LOAD(best + i + m * quarter);
            vmask other = LOAD(origins + i + m * quarter);
            vmask wins = (score > top) | ((score == top) & (other < origin));
            origin = wins ? other : origin;
            top = wins ? score : top;
        }
        STORE(top, best + 4 * quarter + i);
        STORE(origin, origins + 4 * quarter + i);
    }
}

/* Makes every fold, and gives the best score and its state. */
INLINE real fold(ON_CHIP const real *scores, ON_CHIP real *best, ON_CHIP state_number *origins,
                 uint states, uint *leader)
{
    uint count = states / 4;
    fold_scores(scores, best, origins, count);
    MEET;
    do {
        fold_again(best, origins, count / 4);
        MEET;
        best += count;
        origins += count;
        count /= 4;
    } while (count > 4);
    real top = best[0];
    *leader = origins[0];
    for (uint i = 1; i < count; i++) {
        bool wins = best[i] > top || (best[i] == top && origins[i] < *leader);
        *leader = wins ? origins[i] : *leader;
        top = wins ? best[i] : top;
    }
    return top;
}

/* Four states in a row share their best way in by a step, a skip or a slip. That way's score, less
 * `top`, and its back-pointer replace the first fold. */
INLINE void choose_entries(ON_CHIP real *best, ON_CHIP state_number *origins, uint k, real top,
                           real4 weight, real slip)
{
    uint quarter = 1u << (2 * k - 2);
    FOR_SHARE(i, quarter, SEQUENCE_TEAM) {
        vreal step = (LOAD(best + i) - top) + weight.y;
        vreal skip = (SPREAD(vreal, best + quarter, i) - top) + weight.z;
        vmask steps = step > skip;
        vreal entry = steps ? step : skip;
        vmask origin = steps ? (vmask)LOAD(origins + i) : SPREAD(vmask, origins + quarter, i);
        vmask pointer = origin >> (2 * k - 4) | (steps ? (vmask)BY_STEP : (vmask)BY_SKIP);
        STORE(slip > entry ? (vmask)BY_SLIP : pointer, origins + i);
        STORE(slip > entry ? (vreal)slip : entry, best + i);
    }
}

INLINE void enter_states(ON_CHIP real *scores, ON_CHIP const real *best,
                         ON_CHIP const state_number *origins, global uchar *pointers, uint j,
                         real top, real stay_weight, vreal emission)
{
    vreal stay = (LOAD(scores + j) - top) + stay_weight, entry = SPREAD(vreal, best, j);
    STORE((stay > entry ? stay : entry) + emission, scores + j);
    STORE(TO_BYTES(stay > entry ? (vmask)BY_STAY : SPREAD(vmask, origins, j)), pointers + j);
}

/* A member's share of the states, in a loop that unrolls, so that `ahead` stays in registers. */
#define OWN_STATES (MAX_STATES / SEQUENCE_TEAM)
#define FOR_OWN(n, j)                               \
    _Pragma("unroll") for (uint n = 0; n < OWN_STATES; n++) \
        for (uint j = MEMBER + n * SEQUENCE_TEAM, once = j < STATES; once; once = 0)

/* Takes each sequence through a slice. An event's best score is taken off its scores, to keep them
 * small, and goes to `gains`; its best state goes to `path`. */
TEAM_KERNEL(SEQUENCE_TEAM) advance(global const uint2 *sequences, global const real4 *weights,
                                   global const real *emissions, global real *saved,
                                   global uchar *pointers, global real *gains, global uint *path,
                                   decode_job job, real slip)
{
    ON_CHIP real scores[MAX_STATES + LANES], best[FOLDED];
    ON_CHIP state_number origins[FOLDED];
    uint2 sequence = sequences[get_group_id(0)];
    uint end = job.begin + min(job.slice, sequence.y - job.begin);
    emissions += get_group_id(0) * job.slice * STATES;
    saved += get_group_id(0) * STATES;

#if LANES > 1
    STORE((vreal)0, scores + STATES);
    FOR_SHARE(i, STATES / 3 + LANES, 1) {
        STORE((vreal)0, best + i);
        STORE((vmask)0, origins + i);
    }
#endif
    global const real *start = job.begin ? saved : emissions;
    FOR_SHARE(j, STATES, SEQUENCE_TEAM)
        STORE(LOAD(start + j), scores + j);
    MEET;
    for (uint t = max(job.begin, 1u);; t++) {
        uint last = sequence.x + t - 1, leader;
        global const real *emitted = emissions + (size_t)(t - job.begin) * STATES;
        real4 weight = t < end ? weights[last] : (real4)0;
#if SEQUENCE_TEAM > 1
        /* These arrive while the team folds. */
        real ahead[OWN_STATES];
        FOR_OWN(n, j)
            ahead[n] = t < end ? emitted[j] : 0;
#endif
        real top = fold(scores, best, origins, STATES, &leader);
        if (MEMBER == 0) {
            gains[last] = top;
            path[last] = leader;
        }
        if (t == end)
            break;
        choose_entries(best, origins, job.k, top, weight, slip);
        MEET;
        global uchar *row = pointers + ((size_t)last + 1) * STATES;
#if SEQUENCE_TEAM > 1
        FOR_OWN(n, j)
            enter_states(scores, best, origins, row, j, top, weight.x, ahead[n]);
#else
        FOR_SHARE(j, STATES, 1)
            enter_states(scores, best, origins, row, j, top, weight.x, LOAD(emitted + j));
#endif
        MEET;
    }
    FOR_SHARE(j, STATES, SEQUENCE_TEAM)
        STORE(LOAD(scores + j), saved + j);
}

/* Follows the back-pointers of a slice. A slip leaves the event's best state in the path. */
TEAM_KERNEL(1) trace(global const uint2 *sequences, global const uchar *pointers, global uint *path,
                     decode_job job)
{
    uint2 sequence = sequences[get_group_id(0)];
    uint t = job.begin + min(job.slice, sequence.y - 1 - job.begin), shift = 2 * job.k - 4;
    pointers += (size_t)sequence.x * STATES;
    path += sequence.x;
    for (uint state = path[t]; t > job.begin; t--) {
        uint pointer = pointers[(size_t)t * STATES + state], letters = pointer & LETTERS;
        if (pointer >= BY_SKIP)
            state = letters << shift | state >> 4;
        else if (pointer >= BY_STEP)
            state = (letters & ~3u) << shift | state >> 2;
        else if (pointer == BY_SLIP)
            state = path[t - 1];
        path[t - 1] = state;
    }
}
