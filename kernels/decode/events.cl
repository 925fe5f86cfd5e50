/* The work that is parallel over events. `places` has each event's buffer and row, and `kept` the
 * numbers of the events that are decoded. */

#define STATES (1u << 2 * job.k)
#define NORMALISES (job.drop_junk || job.logits)
#define ROW_OF(event) \
    (SOURCE(places[event].x) + (size_t)places[event].y * (STATES + job.drop_junk))

/* How an event's numbers become probabilities, all divided by exp(level) to stay in range. */
typedef struct {
    real top, scale, level;
} reading;

INLINE vreal probability(decode_job job, reading how, vreal x)
{
    if (job.log)
        x = scree_exp(x - how.top);
    return FMA(x, how.scale, job.drop_junk ? JUNK_FLOOR : 0);
}

/* A NaN shows in the sum. */
INLINE uchar judge(decode_job job, real least, real top, real sum, real junk)
{
    if (sum != sum || !(junk <= GREATEST_INPUT) || top > GREATEST_INPUT ||
        (!job.log && (least < 0 || junk < 0)))
        return EVENT_OUT_OF_RANGE;
    if (job.drop_junk && junk > top)
        return EVENT_JUNK;
    if (job.log ? top == -INFINITY : job.drop_junk && top < REAL_MIN)
        return EVENT_IMPOSSIBLE;
    if (job.log && !job.logits && least >= 0 && fabs(sum + junk - 1) < REAL(0.01))
        return EVENT_UNLIKE_LOGARITHMS;
    return !NORMALISES && top > (job.log ? 0 : 1) + REAL(0.01) ? EVENT_ABOVE_CERTAINTY : EVENT_KEPT;
}

TEAM_KERNEL(EVENT_TEAM) survey(SOURCES, global const uint2 *places, global reading *readings,
                               global uchar *verdicts, decode_job job)
{
    ON_CHIP real scratch[EVENT_TEAM * LANES];
    uint event = get_group_id(0);
    global const real *row = ROW_OF(event);
    vreal lows = INFINITY, highs = -INFINITY, sums = 0;
    FOR_SHARE(j, STATES, EVENT_TEAM) {
        vreal x = LOAD(row + j);
        lows = x < lows ? x : lows;
        highs = x > highs ? x : highs;
        sums += x;
    }
    real least = team_least(scratch, lows), top = team_greatest(scratch, highs);
    real sum = team_sum(scratch, sums);
    uchar verdict = judge(job, least, top, sum, job.drop_junk ? row[STATES] : 0);

    if (job.log && NORMALISES) {
        sums = 0;
        FOR_SHARE(j, STATES, EVENT_TEAM)
            sums += scree_exp(LOAD(row + j) - top);
        sum = team_sum(scratch, sums);
    }
    if (MEMBER != 0)
        return;
    reading how = { top, 1, top };
    if (NORMALISES) {
        how.scale = (job.drop_junk ? 1 - JUNK_FLOOR : 1) / sum;
        how.level = 0;
    } else if (!job.log) {
        how.scale = top < REAL_MIN ? 0 : 1 / top;
        how.level = log_of(top + REAL_MIN);
    }
    readings[event] = how;
    verdicts[event] = verdict;
}

/* For a kept event and the next: the sums of the products that stay, step and skip allow, and the
 * level of those sums. */
TEAM_KERNEL(EVENT_TEAM) relate(SOURCES, global const uint2 *places, global const reading *readings,
                               global const uint *kept, global real4 *weights, decode_job job)
{
    ON_CHIP real scratch[EVENT_TEAM * LANES];
    ON_CHIP real by_step[MAX_STATES / 4 + LANES], by_skip[MAX_STATES / 16];
    uint number = get_group_id(0), quarter = STATES / 4, sixteenth = STATES / 16;
    uint event = kept[number], next = kept[number + 1];
    global const real *from = ROW_OF(event), *to = ROW_OF(next);
    reading from_how = readings[event], to_how = readings[next];

#if LANES > 1
    STORE((vreal)0, by_step + max(quarter, (uint)LANES));
#endif
    /* With fewer than LANES states in a quarter, a vector would run off the row. */
    if (quarter < LANES) {
        FOR_SHARE(j, STATES, EVENT_TEAM)
            STORE(probability(job, from_how, LOAD(from + j)), by_step + j);
        for (uint j = quarter; j < STATES; j++)
            by_step[j & (quarter - 1)] += by_step[j];
    } else {
        FOR_SHARE(i, quarter, EVENT_TEAM) {
            vreal sum = 0;
            for (uint m = 0; m < 4; m++)
                sum += probability(job, from_how, LOAD(from + i + m * quarter));
            STORE(sum, by_step + i);
        }
    }
    MEET;
    FOR_SHARE(i, sixteenth, EVENT_TEAM) {
        vreal sum = 0;
        for (uint m = 0; m < 4; m++)
            sum += LOAD(by_step + i + m * sixteenth);
        STORE(sum, by_skip + i);
    }
    MEET;

    vreal stays = 0, steps = 0, skips = 0;
    FOR_SHARE(j, STATES, EVENT_TEAM) {
        vreal p = probability(job, to_how, LOAD(to + j));
        stays += p * probability(job, from_how, LOAD(from + j));
        steps += p * SPREAD(vreal, by_step, j);
        skips += p * by_skip[j / 16];
    }
    real stay = team_sum(scratch, stays), step = team_sum(scratch, steps);
    real skip = team_sum(scratch, skips);
    if (MEMBER == 0)
        weights[number] = (real4)(stay, step / 4, skip / 16, from_how.level + to_how.level);
}

/* Each move's share of a whole sequence's sums. */
TEAM_KERNEL(EVENT_TEAM) total(global const uint2 *sequences, global const real4 *weights,
                              global real4 *shares)
{
    ON_CHIP real scratch[EVENT_TEAM * LANES];
    uint2 sequence = sequences[get_group_id(0)];
    weights += sequence.x;
    real level = -INFINITY;
    for (uint t = MEMBER; t + 1 < sequence.y; t += EVENT_TEAM)
        level = weights[t].w > level ? weights[t].w : level;
    level = team_greatest(scratch, (vreal)level);

    real4 sum = 0, lost = 0; /* Kahan's, for long sequences */
    for (uint t = MEMBER; t + 1 < sequence.y; t += EVENT_TEAM) {
        real4 term = weights[t] * (weights[t].w < level ? exp_of(weights[t].w - level) : 1) - lost;
        real4 next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    /* Every lane holds the same, which leaves the shares as they are. */
    real stay = team_sum(scratch, (vreal)sum.x) + EPSILON;
    real step = team_sum(scratch, (vreal)sum.y) + EPSILON;
    real skip = team_sum(scratch, (vreal)sum.z) + EPSILON;
    if (MEMBER == 0)
        shares[get_group_id(0)] = (real4)(stay, step, skip, 0) / (stay + step + skip);
}

/* Where no move joins two events, the sequence's shares alone decide. */
INLINE real4 weigh(real4 sums, real4 shares)
{
    real greatest = fmax(sums.x, fmax(sums.y, sums.z));
    real4 r = greatest < REAL_MIN ? shares : sums / greatest * (shares + EPSILON);
    r = r / (r.x + r.y + r.z) + EPSILON;
    return (real4)(log_of(r.x), log_of(r.y) - 2 * SCREE_LN2, log_of(r.z) - 4 * SCREE_LN2, 0);
}

/* Writes a slice's emissions, and turns its sums into weights. */
TEAM_KERNEL(EVENT_TEAM) emit(SOURCES, global const uint2 *places, global const reading *readings,
                             global const uint *kept, global const uint2 *sequences,
                             global const real4 *shares, global real4 *weights,
                             global real *emissions, decode_job job)
{
    uint slot = get_group_id(0), number = slot / job.slice, t = job.begin + slot % job.slice;
    uint2 sequence = sequences[number];
    if (t >= sequence.y)
        return;
    uint event = kept[sequence.x + t];
    global const real *row = ROW_OF(event);
    reading how = readings[event];
    emissions += (size_t)slot * STATES;
    FOR_SHARE(j, STATES, EVENT_TEAM) {
        vreal x = LOAD(row + j);
        if (NORMALISES || !job.log)
            x = scree_log((NORMALISES ? probability(job, how, x) : x) + EPSILON);
        STORE(x, emissions + j);
    }
    if (job.auto_transitions && MEMBER == 0 && t + 1 < sequence.y)
        weights[sequence.x + t] = weigh(weights[sequence.x + t], shares[number]);
}
