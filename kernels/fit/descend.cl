/* Levenberg-Marquardt within bounds: a lane takes one job, a start on a data set, to its end.
 * No lane sees another, so an end does not depend on where its job ran. */

#define FIRST_DAMPING REAL(0.01)
#define FORGETTING REAL(0.7) /* of the steepest that a variable has been, at each move */
#define LEAST_DISTINCTNESS REAL(1e-8) /* at which the normal equations still give the errors */

#define JOB_WIDTH (VARIABLES + FIT_FIELD_COUNT)
#define END_WIDTH (2 * VARIABLES + END_FIELD_COUNT)

struct descent {
    vreal x[VARIABLES], trial[VARIABLES], steepest[VARIABLES];
    struct sums sums; /* at x */
    vreal damping, growth, expected, steps, outcome;
    vreal floor; /* the sum of squares that rounding alone would give */
};

/* Spare lanes repeat the last job. */
INLINE vreal read_field(global const real *jobs, int job, int last_listed, int field)
{
    lanes values;
    ALWAYS_EACH(lane, LANES)
        values.of[lane] = jobs[min(job + lane, last_listed) * JOB_WIDTH + field];
    return values.all;
}

INLINE void find_sets(struct sets *sets, global const real *jobs, int job, int last_listed,
                      int job_count)
{
    lanes first, rows;
    first.all = read_field(jobs, job, last_listed, VARIABLES + FIT_FIRST);
    rows.all = sets->all_rows = read_field(jobs, job, last_listed, VARIABLES + FIT_ROWS);
    sets->longest = 0;
    ALWAYS_EACH(lane, LANES) {
        int later = max(min(job + lane, job_count - 1) - last_listed, 0);
        sets->rows[lane] = (int)rows.of[lane];
        sets->first[lane] = (int)first.of[lane] + later * sets->rows[lane] * OWN_COLUMNS;
        sets->longest = max(sets->longest, sets->rows[lane]);
    }
}

/* Moves to the trial if it is better, and returns where it was. */
INLINE vmask judge_trial(struct descent *d, const struct sums *tried, vmask first, vmask fresh)
{
    vreal total = tried->squares;
    EACH(i, 0, VARIABLES)
        total += tried->normal[AT(i, i)];
    vmask running = d->outcome == OUTCOME_RUNNING;
    vreal gain = d->sums.squares - tried->squares;
    vmask move = running && (first || (IS_FINITE(total) && gain > 0));
    SET_IF(first && !IS_FINITE(total), d->outcome, OUTCOME_UNDEFINED);
    d->steps += ONE_IF(running);

    vreal easing = gain > REAL(0.75) * d->expected   ? (vreal)REAL(0.1)
                   : gain > REAL(0.25) * d->expected ? (vreal)REAL(0.5)
                                                     : (vreal)2;
    d->damping = fresh ? (vreal)FIRST_DAMPING : AT_LEAST(d->damping * (move ? easing : d->growth), RIDGE);
    d->growth = move ? (vreal)3 : 2 * d->growth;

    SET_IF(move, d->sums.squares, tried->squares);
    SET_IF(move, d->sums.roughness, tried->roughness);
    SET_IF(move, d->sums.size, tried->size);
    SET_IF(move, d->sums.rows, tried->rows);
    SET_IF(move, d->sums.terms, tried->terms);
    EACH(i, 0, PAIRS)
        SET_IF(move, d->sums.normal[i], tried->normal[i]);
    vreal size = d->sums.size;
    EACH(i, 0, VARIABLES) {
        vreal square = d->sums.normal[AT(i, i)];
        SET_IF(move, d->x[i], d->trial[i]);
        SET_IF(move, d->sums.gradient[i], tried->gradient[i]);
        SET_IF(move, d->steepest[i], fresh ? square : AT_LEAST(FORGETTING * d->steepest[i], square));
        size = FMA(d->x[i] * d->x[i], square, size);
    }
    d->floor = (16 * REAL_EPSILON * REAL_EPSILON) * size;
    return move;
}

/* Tests for an end with the undamped step, and then makes the next trial. Where `opening`, that is
 * the best of the linear variables, with the others held. */
INLINE void plan_trial(struct descent *d, global const real *box, real tolerance, vmask moved,
                       vmask opening)
{
    vreal squares = d->sums.squares, full_gain = 0, gain = 0, trial[VARIABLES];
    vmask running = d->outcome == OUTCOME_RUNNING, tests = running && (vreal)tolerance > 0;
    UNROLL_BY(1) for (int damped = 0; damped < 2; damped++) {
        vreal damping[VARIABLES], share = damped ? d->damping : (vreal)0;
        vmask opens = opening && (vreal)damped > 0;
        EACH(i, 0, VARIABLES) {
            damping[i] = (opens ? (vreal)(IS_LINEAR(i) ? 1024 * RIDGE : INFINITY) : share) * d->steepest[i];
            SET_IF(BLOCKED(i, d->x[i], d->sums.gradient[i]) || damping[i] != damping[i], damping[i], INFINITY);
        }
        gain = propose(trial, d->x, &d->sums, damping, box);
        EACH(i, 0, VARIABLES)
            SET_IF(running, d->trial[i], trial[i]);
        if (damped)
            break;
        full_gain = gain;
        SET_IF(tests && gain <= FMA(tolerance, squares, d->floor), d->outcome, OUTCOME_CONVERGED);
        running = d->outcome == OUTCOME_RUNNING;
    }
    d->expected = expected_gain(d->trial, d->x, &d->sums);

    /* No step is left that rounding would not hide: at the minimum, or at a kink or an edge. */
    vreal noise = FMA(16 * REAL_EPSILON, squares, sqrt(squares) * sqrt(d->floor)) + d->floor;
    vmask stuck = tests && running && !moved && !(gain > noise);
    SET_IF(stuck, d->outcome, full_gain <= 1024 * noise ? (vreal)OUTCOME_CONVERGED : (vreal)OUTCOME_HALTED);
    EACH(i, 0, VARIABLES)
        SET_IF(stuck, d->trial[i], d->x[i]);
}

INLINE void write_end(const struct descent *d, global const real *box, real tolerance,
                      global real *ends, int job, int job_count)
{
    lanes end[END_WIDTH];
    vreal variances[VARIABLES], distinctness = invert(variances, d->sums.normal, box);
    /* The last step is so short, where the fit is well posed, that it needs no trial. */
    vmask steps_on = d->outcome == OUTCOME_CONVERGED && distinctness > (1 << 20) * REAL_EPSILON &&
                     (vreal)tolerance <= 0x10000 * REAL_EPSILON;
    vmask well_posed = distinctness >= LEAST_DISTINCTNESS;
    vreal deviation = sqrt(d->sums.squares / (d->sums.terms - FREE_VARIABLES));
    EACH(i, 0, VARIABLES) {
        end[i].all = steps_on ? d->trial[i] : d->x[i];
        end[VARIABLES + i].all = sqrt(variances[i]);
        well_posed = well_posed && !(deviation * end[VARIABLES + i].all >
                                     VAGUE_ERROR * AT_LEAST(fabs(d->x[i]), BOX(BOX_SCALE, i)));
    }
    lanes *fields = end + 2 * VARIABLES;
    fields[END_SQUARES].all = d->sums.squares;
    fields[END_OUTCOME].all = d->outcome;
    fields[END_STEPS].all = d->steps;
    fields[END_ROWS].all = d->sums.rows;
    fields[END_TERMS].all = d->sums.terms;
    fields[END_FLOOR].all = d->floor;
    fields[END_ROUGHNESS].all = d->sums.roughness;
    fields[END_WELL_POSED].all = ONE_IF(well_posed);
    UNROLL_BY(1) for (int lane = 0; lane < LANES && job + lane < job_count; lane++)
        EACH(k, 0, END_WIDTH)
            ends[(job + lane) * END_WIDTH + k] = end[k].of[lane];
}

/* The jobs after `last_listed` are like it, but each on the next data set. A `tolerance` of 0 takes
 * every step. */
kernel void descend(global const stored *restrict data, global const real *restrict jobs,
                    global real *restrict ends, global const real *restrict shared,
                    global const real *restrict params, global const real *restrict box,
                    int last_listed, int job_count, int max_steps, float tolerance)
{
    int job = get_global_id(0) * LANES;
    if (job >= job_count)
        return;
    struct sets sets;
    struct descent d = { .outcome = OUTCOME_RUNNING };
    find_sets(&sets, jobs, job, last_listed, job_count);
    EACH(i, 0, VARIABLES)
        d.trial[i] = AT_MOST(AT_LEAST(read_field(jobs, job, last_listed, i), LOWER(i)), UPPER(i));
    vmask opens = read_field(jobs, job, last_listed, VARIABLES + FIT_OPENS) != 0;

    UNROLL_BY(1) for (int step = 0; step <= max_steps && ANY(d.outcome == OUTCOME_RUNNING); step++) {
        struct sums tried;
        add_up(&tried, d.trial, params, data, shared, &sets);
        vmask first = (vreal)step == 0, fresh = first || (opens && (vreal)step == 1);
        vmask moved = judge_trial(&d, &tried, first, fresh);
        plan_trial(&d, box, tolerance, moved || fresh, opens && first);
    }
    write_end(&d, box, tolerance, ends, job, job_count);
}
